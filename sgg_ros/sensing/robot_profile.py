"""The robot's body and camera, shared by simulation and planning."""

import math

import numpy as np
from pydantic import Field

from sgg_ros.arrays import Floats
from sgg_ros.sensing.camera import Camera
from sgg_ros.settings import Settings


class RobotProfile(Settings):
    """The size, speeds and camera of a round robot: the settings under `robot`."""

    radius_m: float = Field(0.2, ge=0.05, le=1.5, description="Radius of the robot's footprint.")
    speed_m_s: float = Field(0.5, ge=0.01, le=5, description="Driving speed.")
    turn_rad_s: float = Field(1.0, ge=0.01, le=10, description="Turning speed.")
    camera_height_m: float = Field(1.2, ge=0.05, le=2.2, description="Height of the camera above the floor.")
    camera_tilt_deg: float = Field(15.0, ge=-60, le=60, description="How far the camera looks down.")
    camera_fov_deg: float = Field(69.0, ge=20, le=130, description="Horizontal field of view.")
    image_width: int = Field(1280, ge=80, le=4096, description="Width of the camera's image in pixels.")
    image_height: int = Field(960, ge=60, le=4096, description="Height of the camera's image in pixels.")

    @property
    def camera(self) -> Camera:
        return Camera.from_fov(self.image_width, self.image_height, math.radians(self.camera_fov_deg))

    @property
    def base_from_camera(self) -> Floats:
        """The camera's (4, 4) pose on the base, which is on the floor with x forward and z up."""
        cos, sin = math.cos(math.radians(self.camera_tilt_deg)), math.sin(math.radians(self.camera_tilt_deg))
        height_m = self.camera_height_m
        return np.array([[0, -sin, cos, 0], [-1, 0, 0, 0], [0, -cos, -sin, height_m], [0, 0, 0, 1]])
