"""Compressing frames for a slow link, in the formats of image_transport."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from sgg_ros.arrays import Floats, Pixels
from sgg_ros.errors import InputError
from sgg_ros.sensing.frame import Frame
from sgg_ros.sensing.image_decoding import DEPTH_HEADER

COLOR_FORMAT = "rgb8; jpeg compressed bgr8"
DEPTH_FORMAT = "16UC1; compressedDepth png"
_IMAGES_SHARE = 0.85  # of the link; the rest is for CameraInfo, packet headers and repairs; estimate
_MIN_FRAME_BYTES = 40_000  # on a slower link, fewer frames are sent and not worse ones; chosen
_JPEG_QUALITIES = (90, 75, 50)  # tried in turn before the image is made smaller


@dataclass(frozen=True)
class CompressedFrame:
    """The encoded images of a frame. Either may have fewer pixels than the camera, with the same view."""

    color: bytes
    depth: bytes | None

    def __len__(self) -> int:
        return len(self.color) + len(self.depth or b"")


class Budget:
    """Shares a link between cameras. In each round, every camera may send one frame."""

    def __init__(self, max_mbit_s: float, rate_hz: float, cameras: int = 1) -> None:
        self._bytes_s, self._period_s = _IMAGES_SHARE * max_mbit_s * 1e6 / 8, 1 / rate_hz
        # A slow frame rate does not allow larger frames, which would block the link.
        self.frame_bytes = max(_MIN_FRAME_BYTES, int(self._bytes_s * min(self._period_s, 0.2) / cameras))

    def round_s(self, sent_bytes: int) -> float:
        """From the start of the round that sent so much to the start of the next."""
        return max(self._period_s, sent_bytes / self._bytes_s)


def compress(frame: Frame, max_bytes: int) -> CompressedFrame:
    """Fit a frame into `max_bytes`. Depth gets up to two thirds, and may lose pixels but not precision."""
    depth = None if frame.depth_m is None else _depth(frame.depth_m, 2 * max_bytes // 3)
    return CompressedFrame(_color(frame.color, max_bytes - len(depth or b"")), depth)


def _color(color: Pixels, max_bytes: int) -> bytes:
    pixels = cv2.cvtColor(color, cv2.COLOR_RGB2BGR)
    while True:
        for quality in _JPEG_QUALITIES:
            is_encoded, data = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])
            if not is_encoded:
                raise InputError(f"JPEG cannot hold a {color.shape[1]}x{color.shape[0]} image")
            if len(data) <= max_bytes:
                return data.tobytes()
        pixels = _halved(pixels, cv2.INTER_AREA)


def _depth(depth_m: Floats, max_bytes: int) -> bytes:
    depth_mm = np.rint(np.where(depth_m < 65.5, depth_m, 0) * 1000).astype(np.uint16)
    while len(data := DEPTH_HEADER.pack(0, 0, 0) + cv2.imencode(".png", depth_mm)[1].tobytes()) > max_bytes:
        depth_mm = _halved(depth_mm, cv2.INTER_NEAREST_EXACT)
    return data


def _halved(image: Any, interpolation: int) -> Any:
    size = (image.shape[1] + 1) // 2, (image.shape[0] + 1) // 2
    return cv2.resize(image, size, interpolation=interpolation)
