"""Colour frames from a video file or a USB camera."""

from pathlib import Path

import cv2
import numpy as np

from sgg_ros.errors import InputError, naming
from sgg_ros.files import reading
from sgg_ros.sensing.camera import GUESSED_FOV_RAD, Camera
from sgg_ros.sensing.frame import Frame
from sgg_ros.sensing.lens import Lens


class Video:
    """A video file or a camera device. Read `rate_hz` times a second, a file plays at its own speed."""

    def __init__(self, path: Path, lens: Lens | None, rate_hz: float, frame_id: str) -> None:
        self._path, self._lens, self._frame_id = path, lens, frame_id
        with reading(path):
            self._is_live = path.is_char_device()
        self._capture = cv2.VideoCapture()
        if self._is_live:
            self._open_camera()
        else:
            self._open_file()
        self._step = max(1.0, self._capture.get(cv2.CAP_PROP_FPS) / rate_hz)
        self._reads = self._grabs = 0
        # The first frame is read here, so that a calibration of another camera is refused at the start.
        self._first = self._next()
        if self._first is None:
            raise InputError(f"{path}: it has no frames")

    def read(self) -> Frame | None:
        """The next frame, or None at the end of a file. An unplugged camera raises InputError."""
        first, self._first = self._first, None
        return first if first and not self._is_live else self._next()

    def _open_file(self) -> None:
        # By its descriptor, since OpenCV crashes on a name that is not UTF-8.
        with reading(self._path), self._path.open("rb") as file:
            if not self._capture.open(f"/dev/fd/{file.fileno()}", cv2.CAP_FFMPEG):
                raise ValueError("not a readable video")

    def _open_camera(self) -> None:
        if not self._capture.open(str(self._path.resolve()), cv2.CAP_V4L2):
            cause = "cannot open the camera: is it plugged in, free, and are you in the group video?"
            raise InputError(f"{self._path}: {cause}")
        self._capture.set(cv2.CAP_PROP_BUFFERSIZE, 1)
        if self._lens:
            self._capture.set(cv2.CAP_PROP_FRAME_WIDTH, self._lens.camera.width)
            self._capture.set(cv2.CAP_PROP_FRAME_HEIGHT, self._lens.camera.height)

    def _next(self) -> Frame | None:
        if self._is_live and not self._capture.isOpened():
            self._open_camera()
        # A camera's buffer holds a frame from just after the last read, which is stale by now.
        skipped = 1 if self._is_live else round(self._reads * self._step) - self._grabs
        self._reads, self._grabs = self._reads + 1, self._grabs + skipped + 1
        has_skipped = all(self._capture.grab() for _ in range(skipped))
        is_read, bgr = self._capture.read() if has_skipped else (False, None)
        if not is_read or bgr is None:
            self._capture.release()
            if self._is_live:
                raise InputError(f"{self._path}: the camera gives no image")
            return None
        with naming(self._path):
            lens = self._lens or Lens(Camera.from_fov(bgr.shape[1], bgr.shape[0], GUESSED_FOV_RAD))
            camera, color = lens.straighten_color(np.asarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), np.uint8))
        return Frame(0.0, self._frame_id, camera, color)
