"""What lies in the face of an appliance is dropped, and what has a body of its own is not."""

import numpy as np
import pytest

from sgg_ros.perception import build_local_graph
from sgg_ros.perception.detections import Detections
from sgg_ros.perception.relations import Relater
from sgg_ros.sensing.camera import Camera
from sgg_ros.sensing.frame import Frame
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.simulator import Simulator
from sgg_ros.simulation.world import load_world

CAMERA = Camera(640, 480, 500, 500, 319.5, 239.5)
MICROWAVE = (250, 290, 380, 365)
LEFT_END, MIDDLE, RIGHT_END = (250, 298, 268, 355), (310, 298, 328, 355), (362, 298, 380, 355)


def counter():
    """A level camera 0.5 m over a counter, a wall at 2.4 m, and the microwave's face at 2 m."""
    depth_m = np.minimum(0.5 / np.maximum(CAMERA.rays()[..., 1], 1e-6), 2.4).astype(np.float32)
    depth_m[290:365, 250:380] = 2
    return depth_m


def stand_a_can(depth_m, column, front_m):
    """It is 8 cm wide. Gives its box."""
    foot = round(CAMERA.cy + CAMERA.fy * 0.5 / front_m)
    across = (np.arange(20) - 9.5) / 10
    depth_m[foot - 55 : foot, column : column + 20] = front_m + 0.04 * (1 - np.sqrt(1 - across**2))
    return column, foot - 55, column + 20, foot


def labels_kept(depth_m, boxes, camera=CAMERA):
    frame = Frame(0.0, "camera", camera, np.zeros((480, 640, 3), np.uint8), depth_m)
    found = Detections(np.array(list(boxes.values()), float), np.eye(len(boxes)), tuple(boxes))
    return [thing.label for thing in build_local_graph(frame, found, Relater()).objects]


@pytest.mark.parametrize("label", ["bottle", "cup", "vase", "mug"])
@pytest.mark.parametrize("box", [LEFT_END, MIDDLE, RIGHT_END])
def test_a_patch_of_a_face_is_no_thing_with_a_body(label, box):
    assert labels_kept(counter(), {label: box, "microwave": MICROWAVE}) == ["microwave"]


@pytest.mark.parametrize("box", [LEFT_END, RIGHT_END])
def test_the_end_of_a_face_is_dropped_though_the_whole_is_not_detected(box):
    assert labels_kept(counter(), {"bottle": box}) == []


@pytest.mark.parametrize(
    "label", ["clock", "book", "remote", "cell phone", "tv", "laptop", "oven", "sticker"]
)
def test_flat_built_in_and_unknown_things_may_lie_in_a_face(label):
    assert label in labels_kept(counter(), {label: RIGHT_END, "microwave": MICROWAVE})


@pytest.mark.parametrize(
    ("column", "front_m"), [(310, 1.92), (362, 1.92), (380, 2.0), (380, 1.98), (230, 2.0)]
)
def test_a_bottle_that_touches_the_face_or_is_flush_beside_it_is_kept(column, front_m):
    depth_m = counter()
    box = stand_a_can(depth_m, column, front_m)
    assert "bottle" in labels_kept(depth_m, {"bottle": box, "microwave": MICROWAVE})


def test_a_bottle_in_an_open_refrigerator_is_kept():
    depth_m = counter()
    depth_m[298:355, 310:328] = 1.92
    assert "bottle" in labels_kept(depth_m, {"bottle": MIDDLE, "refrigerator": (200, 50, 450, 470)})


@pytest.mark.parametrize("box", [(310, 310, 330, 372), (450, 290, 468, 346), (450, 200, 468, 256)])
def test_glass_that_depth_sees_through_is_kept_before_a_face_or_a_wall(box):
    assert "bottle" in labels_kept(counter(), {"bottle": box, "microwave": MICROWAVE})


@pytest.mark.parametrize("hole", [np.nan, 0, np.inf])
def test_a_bottle_without_depth_is_kept(hole):
    depth_m = counter()
    depth_m[298:355, 366:380] = hole
    assert "bottle" in labels_kept(depth_m, {"bottle": RIGHT_END, "microwave": MICROWAVE})


def test_depth_that_is_noisy_far_or_missing_drops_nothing():
    noise_m = np.random.default_rng(0).normal(0, 0.02, (480, 640))
    for depth_m in (counter() + noise_m, counter() * 2.5, None):
        assert "bottle" in labels_kept(depth_m, {"bottle": RIGHT_END, "microwave": MICROWAVE})


def test_a_level_surface_is_no_face():
    assert "cup" in labels_kept(counter(), {"cup": (310, 400, 330, 430), "oven": (200, 380, 450, 470)})


def test_the_panel_of_the_apartments_microwave_is_dropped_and_its_bottle_is_kept():
    simulator = Simulator(load_world(None), RobotProfile())

    def kept(pose, box):
        simulator.pose = pose
        return labels_kept(simulator.frame().depth_m, {"bottle": box}, simulator.profile.camera)

    # The default detector calls both of these a bottle.
    assert kept(Pose2D(7.479, 3.217, -1.309), (142, 127, 152, 157)) == []
    assert kept(Pose2D(7.767, 2.155, 0.267), (237, 133, 257, 202)) == ["bottle"]
