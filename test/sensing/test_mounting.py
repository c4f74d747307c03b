import pytest

from sgg_ros.errors import InputError
from sgg_ros.sensing.mounting import measured_profile
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile

TRUE = RobotProfile(camera_height_m=0.7, camera_tilt_deg=20, camera_fov_deg=80)
BASE = Pose2D(1, 2, 0.5)


def test_the_mount_is_measured_from_the_cameras_pose_and_calibration():
    found = measured_profile(RobotProfile(), "eye", TRUE.camera, BASE.matrix() @ TRUE.base_from_camera, BASE)
    assert found.model_dump() == pytest.approx(TRUE.model_dump())


def test_a_camera_that_looks_sideways_is_refused():
    with pytest.raises(InputError, match="29 degrees askew"):
        measured_profile(RobotProfile(), "eye", TRUE.camera, TRUE.base_from_camera, BASE)
