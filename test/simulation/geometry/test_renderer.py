import math

import numpy as np
import pytest

from sgg_ros.sensing.poses import transform
from sgg_ros.sensing.robot_profile import RobotProfile

LEVEL = RobotProfile(camera_tilt_deg=0, image_width=640, image_height=480)


def test_depth_is_along_the_optical_axis_so_a_facing_wall_is_flat(hall):
    frame = hall(LEVEL).frame()
    assert (frame.depth_m.dtype, frame.frame_id) == (np.float32, "camera_optical")
    np.testing.assert_allclose(frame.depth_m[180:300, 180:460], 6 - 0.05 - 1, atol=1e-4)


def test_a_tilted_camera_puts_the_floor_at_height_zero(hall):
    simulator = hall()
    frame = simulator.frame()
    points_m = transform(simulator.map_from_camera, frame.camera.rays() * frame.depth_m[..., None])
    np.testing.assert_allclose(points_m[400:, :, 2], 0, atol=1e-4)


def test_a_red_box_on_the_left_appears_where_the_pinhole_model_says(hall):
    box = {"size_m": [0.01, 0.4, 0.4], "position_m": [3, 2.5], "elevation_m": 1.2, "color": "red"}
    color = hall(LEVEL, things=[box]).frame().color
    rows, columns = np.nonzero((color[..., 0] > 150) & (color[..., 1] < 100))
    pixels_per_m = 320 / math.tan(math.radians(69 / 2)) / 2
    expected = (320 - 0.7 * pixels_per_m, 240 - 0.4 * pixels_per_m, 320 - 0.3 * pixels_per_m, 240)
    assert (columns.min(), rows.min(), columns.max(), rows.max()) == pytest.approx(expected, abs=1.5)


def test_a_door_to_the_outside_has_no_depth_but_its_lintel_has(hall):
    depth_m = hall(LEVEL, doors=[{"position_m": [6, 2]}]).frame().depth_m
    assert np.isnan(depth_m[240, 320])
    assert depth_m[140, 320] == pytest.approx(4.95)  # 2.26 m up


def test_the_banana_is_drawn_with_its_yellow_texture(hall):
    banana = {"model": "Scopia#bowlWithFruits", "parts": ["banana"], "position_m": [1.5, 2], "elevation_m": 1}
    frame = hall(things=[banana]).frame()
    red, green, blue = np.median(frame.color[frame.depth_m < 0.8], axis=0)
    assert min(red, green) > 150 > 100 > blue
