import numpy as np
import pytest
from sensing.recordings import scene

from sgg_ros.sensing.camera import Camera
from sgg_ros.sensing.compression import COLOR_FORMAT, DEPTH_FORMAT, Budget, compress
from sgg_ros.sensing.frame import Frame
from sgg_ros.sensing.images import read_color, read_depth
from sgg_ros.sensing.lens import Lens
from sgg_ros.sensing.rgbd import frame_from_msgs


def received(small, camera):
    head, lens = scene.header(1, "eye"), Lens(camera)
    color = scene.compressed(head, COLOR_FORMAT, small.color)
    return frame_from_msgs("eye", color, lens, scene.compressed(head, DEPTH_FORMAT, small.depth), lens, None)


def test_the_real_kitchen_passes_at_five_frames_a_second_with_exact_depth(public_data):
    budget, camera = Budget(10, 5), Camera.from_fov(640, 480, 1)
    for path in sorted((public_data / "kitchen").glob("*.color.jpg"))[::25]:
        depth_m = read_depth(path.with_name(path.name.replace("color.jpg", "depth.png")))
        frame = Frame(0, "eye", camera, read_color(path), depth_m)
        small = compress(frame, budget.frame_bytes)
        assert budget.round_s(len(small)) == 0.2
        assert 5 * 8 * len(small) < 9e6
        np.testing.assert_array_equal(received(small, camera).depth_m, depth_m)
        assert np.abs(received(small, camera).color.astype(int) - frame.color).mean() < 3


@pytest.mark.parametrize(
    ("size", "mbit_s", "rate_hz", "cameras"),
    [((640, 480), 10, 5, 1), ((1281, 721), 10, 30, 3), ((848, 480), 1, 5, 1)],
)
def test_noise_stays_within_the_limit(size, mbit_s, rate_hz, cameras):
    random, camera, budget = (
        np.random.default_rng(0),
        Camera.from_fov(*size, 1),
        Budget(mbit_s, rate_hz, cameras),
    )
    color, depth_m = random.integers(0, 256, (*size[::-1], 3), np.uint8), random.uniform(1, 60, size[::-1])
    small = compress(Frame(0, "eye", camera, color, depth_m.astype(np.float32)), budget.frame_bytes)
    assert len(small) <= budget.frame_bytes
    assert 8 * cameras * len(small) / budget.round_s(cameras * len(small)) < 0.9e6 * mbit_s
    assert np.isfinite(received(small, camera).depth_m).all()
