"""How a real robot's camera is mounted, from its pose and calibration."""

import math

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.sensing.camera import Camera
from sgg_ros.sensing.poses import Pose2D, turn_rad
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.settings import validate

_ASKEW_RAD = math.radians(15)  # the limit on the pan and roll of a camera that looks ahead


def askew_rad(map_from_camera: Floats, base: Pose2D) -> float:
    """How far the camera is from looking ahead with a level horizon, by its x axis, which points right."""
    right = map_from_camera[:3, 0]
    pan_rad = float(turn_rad(base.yaw_rad - math.pi / 2, math.atan2(right[1], right[0])))
    return max(abs(pan_rad), abs(math.atan2(right[2], math.hypot(*right[:2]))))


def measured_profile(
    body: RobotProfile, frame_id: str, camera: Camera, map_from_camera: Floats, base: Pose2D
) -> RobotProfile:
    """`body` with the camera's part replaced. The floor is at z = 0 of the map."""
    if (off_rad := askew_rad(map_from_camera, base)) > _ASKEW_RAD or map_from_camera[2, 1] > 0:
        raise InputError(
            f"{frame_id!r} is {math.degrees(off_rad):.0f} degrees askew or upside down: a search needs "
            "a camera that looks ahead, and images stamped in its optical frame (z forward, y down)"
        )
    ahead = map_from_camera[:3, 2]
    measured = {
        "camera_height_m": float(map_from_camera[2, 3]),
        "camera_tilt_deg": -math.degrees(math.atan2(ahead[2], math.hypot(*ahead[:2]))),
        "camera_fov_deg": math.degrees(2 * math.atan(camera.width / 2 / camera.fx)),
        "image_width": camera.width,
        "image_height": camera.height,
    }
    return validate(RobotProfile, body.model_dump() | measured, f"tf and CameraInfo of {frame_id!r}")
