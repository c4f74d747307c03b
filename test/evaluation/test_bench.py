import sys

import numpy as np
import pytest

from sgg_ros.evaluation.bench.clip import read_clip, write_clip
from sgg_ros.evaluation.bench.measure import Row, Timing, time_command
from sgg_ros.sensing.camera import Camera
from sgg_ros.sensing.frame import Frame


def test_a_row_holds_medians_percentiles_and_their_ratio():
    ours = Timing.of(np.arange(101) / 1000)
    assert (ours.median_ms, ours.p95_ms) == (50, 95)
    assert Row("case", ours, Timing.of([0.2])).speedup == 4


def test_a_commands_memory_is_its_own_and_its_failure_is_no_timing():
    ballast = np.ones(40_000_000)
    program = "import time; held = b'x' * 100 * 2**20; time.sleep(0.3)"
    assert 100 < time_command([sys.executable, "-c", program], 1).peak_mb < ballast.nbytes / 2**20 / 2
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        time_command([sys.executable, "-c", "1 / 0"], 1)


def test_a_clip_of_another_shape_keeps_its_geometry(tmp_path):
    camera, depth_m = Camera.from_fov(640, 480, 1.2), np.full((480, 640), 2, np.float32)
    depth_m[200, 100] = 1
    frame = Frame(0, "camera", camera, np.zeros((480, 640, 3), np.uint8), depth_m)
    (wide,) = read_clip(write_clip([frame], 1280, 720, tmp_path))
    assert wide.color.shape == (720, 1280, 3)
    assert wide.camera.rays()[wide.depth_m == 1].mean(axis=0) == pytest.approx(
        camera.rays()[200, 100], abs=1e-4
    )
