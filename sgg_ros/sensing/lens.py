"""A real camera's calibration, and its images as a pinhole camera would have taken them."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from sgg_ros.arrays import Floats, Pixels
from sgg_ros.errors import InputError
from sgg_ros.sensing.camera import Camera

_COEFFICIENTS = {"plumb_bob": (4, 5, 8), "rational_polynomial": (5, 8, 12, 14), "equidistant": (4,)}


@dataclass(frozen=True)
class Lens:
    """`distortion` is OpenCV's coefficients, or none."""

    camera: Camera
    distortion: tuple[float, ...] = ()
    is_fisheye: bool = False

    @classmethod
    def from_msg(cls, info: Any, rectified: bool) -> "Lens":
        """From a CameraInfo, which describes both the raw and the rectified images."""
        fx, cx, fy, cy = np.take(info.p, [0, 2, 5, 6]) if rectified and info.p[0] else info.k[[0, 2, 4, 5]]
        window = info.roi if info.roi.width else info
        cx, cy = cx - info.roi.x_offset, cy - info.roi.y_offset
        camera = Camera(window.width, window.height, *map(float, (fx, fy, cx, cy)))
        if rectified or not any(info.d):
            return cls(camera)
        if len(info.d) not in _COEFFICIENTS.get(info.distortion_model, ()) or not np.isfinite(info.d).all():
            raise InputError(f"cannot undo distortion {info.distortion_model!r} of {len(info.d)} numbers")
        return cls(camera, tuple(map(float, info.d)), info.distortion_model == "equidistant")

    def straighten_color(self, color: Pixels) -> tuple[Camera, Pixels]:
        return self._straighten(color, cv2.INTER_LINEAR, 0)

    def straighten_depth(self, depth_m: Floats) -> tuple[Camera, Floats]:
        # Blending depths would put points in the air between an object and the wall.
        return self._straighten(depth_m, cv2.INTER_NEAREST, np.nan)

    def _straighten(self, image: Any, interpolation: int, outside: float) -> tuple[Camera, Any]:
        (height, width), camera = image.shape[:2], self.camera
        if abs(width * camera.height / (height * camera.width) - 1) > 0.01:
            raise InputError(
                f"a {width}x{height} image does not fit a calibration for {camera.width}x{camera.height}"
            )
        camera = camera.resized(width, height)
        if self.distortion:
            x, y = _sources(replace(self, camera=camera))
            image = cv2.remap(image, x, y, interpolation, borderValue=(outside,))
        return camera, image


@lru_cache(maxsize=8)
def _sources(lens: Lens) -> Any:
    camera = lens.camera
    matrix = np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]])
    model: Any = cv2.fisheye if lens.is_fisheye else cv2
    return model.initUndistortRectifyMap(
        matrix, np.array(lens.distortion), np.eye(3), matrix, (camera.width, camera.height), cv2.CV_32FC1
    )
