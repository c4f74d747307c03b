"""A real camera's calibration, and its images as a pinhole camera would have taken them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from sgg_ros.arrays import Floats, Pixels
from sgg_ros.errors import InputError
from sgg_ros.sensing.camera import Camera

# The lengths that each distortion model of ROS may have.
_COEFFICIENT_COUNTS = {"plumb_bob": (4, 5, 8), "rational_polynomial": (5, 8, 12, 14), "equidistant": (4,)}


def is_rectified(topic: str) -> bool:
    """Whether the images are rectified. Only the topic's name tells that."""
    return bool(re.search(r"(^|[/_])rect(ified)?($|[/_])", topic))


def info_topic_beside(topic: str) -> str:
    """Where image_transport puts the CameraInfo of these images."""
    return re.sub(r"[^/]*(/compressed(Depth)?)?$", "camera_info", topic, count=1)


@dataclass(frozen=True)
class Lens:
    """A camera with its `distortion`, which is OpenCV's coefficients or empty."""

    camera: Camera
    distortion: tuple[float, ...] = ()
    is_fisheye: bool = False

    @classmethod
    def from_msg(cls, info: Any, rectified: bool) -> "Lens":
        """From a CameraInfo, which describes both the raw and the rectified images."""
        fx, cx, fy, cy = np.take(info.p, [0, 2, 5, 6]) if rectified and info.p[0] else info.k[[0, 2, 4, 5]]
        if not fx:
            raise InputError("the camera is not calibrated: its focal length is 0")
        window = info.roi if info.roi.width else info
        if info.roi.x_offset + window.width > info.width or info.roi.y_offset + window.height > info.height:
            raise InputError(f"its roi is not inside its image of {info.width}x{info.height}")
        cx, cy = cx - info.roi.x_offset, cy - info.roi.y_offset
        camera = Camera(window.width, window.height, *map(float, (fx, fy, cx, cy)))
        binning_x, binning_y = info.binning_x or 1, info.binning_y or 1
        if binning_x != binning_y:  # any other binning is only another size, which the image itself tells
            camera = camera.resized(camera.width // binning_x, camera.height // binning_y)
        return cls(camera) if rectified else cls.of(camera, info.distortion_model, info.d)

    @classmethod
    def of(cls, camera: Camera, model: str, distortion: Sequence[float]) -> "Lens":
        """Make a lens, given ROS's name for its distortion `model`."""
        if not any(distortion):
            return cls(camera)
        if len(distortion) not in _COEFFICIENT_COUNTS.get(model, ()) or not np.isfinite(distortion).all():
            raise InputError(f"cannot undo distortion {model!r} of {len(distortion)} numbers")
        return cls(camera, tuple(map(float, distortion)), model == "equidistant")

    def straighten_color(self, color: Pixels) -> tuple[Camera, Pixels]:
        return self._straighten(color, cv2.INTER_LINEAR, 0)

    def straighten_depth(self, depth_m: Floats) -> tuple[Camera, Floats]:
        # Blending depths would put points in the air between an object and the wall.
        return self._straighten(depth_m, cv2.INTER_NEAREST, np.nan)

    def _straighten(self, image: Any, interpolation: int, outside: float) -> tuple[Camera, Any]:
        (height, width), camera = image.shape[:2], self.camera
        if abs(width * camera.height / camera.width - height) > max(1.5, 0.01 * height):
            raise InputError(
                f"a {width}x{height} image does not fit a calibration for {camera.width}x{camera.height}"
            )
        if (width, height) != (camera.width, camera.height):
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
