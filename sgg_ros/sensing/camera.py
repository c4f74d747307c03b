"""The pinhole camera. Its frame is ROS's optical one: x right, y down, z forward."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError

MAX_PIXELS = 89_478_485  # Pillow's own limit
MAX_SIDE_PX = 32_000  # a limit on input
TOO_LARGE = f"larger than the limit of {MAX_PIXELS:,} pixels, and {MAX_SIDE_PX:,} a side"
GUESSED_FOV_RAD = 1.2  # of a camera without a calibration; estimate


def is_too_large(width: int, height: int) -> bool:
    return width * height > MAX_PIXELS or max(width, height) > MAX_SIDE_PX


@dataclass(frozen=True)
class Camera:
    """A camera's intrinsics in pixels. Whole numbers are pixel centres, as in OpenCV and CameraInfo."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float

    def __post_init__(self) -> None:
        finite = math.isfinite(self.fx + self.fy + self.cx + self.cy)
        if not finite or min(self.width, self.height, self.fx, self.fy) <= 0:
            raise InputError(f"the camera needs a positive size and focal length: {self}")
        if is_too_large(self.width, self.height):
            raise InputError(f"the camera's image of {self.width}x{self.height} is {TOO_LARGE}")

    @classmethod
    def from_fov(cls, width: int, height: int, horizontal_fov_rad: float) -> "Camera":
        focal = width / 2 / math.tan(horizontal_fov_rad / 2)
        return cls(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)

    def resized(self, width: int, height: int) -> "Camera":
        """The same view at another resolution."""
        sx, sy = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * sx - 0.5, (self.cy + 0.5) * sy - 0.5
        return Camera(width, height, self.fx * sx, self.fy * sy, cx, cy)

    def project(self, points_m: Floats) -> Floats:
        """(N, 3) points in the camera frame to (N, 2) pixels; NaN behind the camera."""
        depth_m = np.where(points_m[:, 2:] > 1e-6, points_m[:, 2:], np.nan)
        pixels: Floats = points_m[:, :2] / depth_m * (self.fx, self.fy) + (self.cx, self.cy)
        return pixels

    def rays(self) -> Floats:
        """(height, width, 3) directions with z = 1, so that ray times depth is the point."""
        return _rays(self)


@lru_cache(maxsize=8)
def _rays(camera: Camera) -> Floats:
    rays = np.ones((camera.height, camera.width, 3), np.float32)
    rays[..., 0] = (np.arange(camera.width) - camera.cx) / camera.fx
    rays[..., 1] = (np.arange(camera.height)[:, None] - camera.cy) / camera.fy
    rays.flags.writeable = False
    return rays
