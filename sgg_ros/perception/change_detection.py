"""Change detection: while a camera shows what it showed before, its detections are reused."""

from collections.abc import Sequence

import cv2

from sgg_ros.arrays import Floats, Pixels
from sgg_ros.perception.detectors import Detect
from sgg_ros.perception.detectors.canvas import resized
from sgg_ros.sensing.frame import Frame

_BLOCK_PX = 8  # averages away sensor noise, yet is smaller than anything a detector finds
_MAX_CHANGE = 8  # of 255, in any one block


class DetectionCache:
    """The last image that the detector saw of each camera, as a thumbnail, and the detector's output."""

    def __init__(self) -> None:
        self._last: dict[str, tuple[Pixels, Floats]] = {}

    def clear(self) -> None:
        self._last.clear()

    def detect_changed(self, detect: Detect, frames: Sequence[Frame]) -> list[Floats]:
        """Detect the frames that differ from the last detected one, so that slow change adds up."""
        thumbnails = [_thumbnail(frame.color) for frame in frames]
        outputs = {}
        for index, frame in enumerate(frames):
            last = self._last.get(frame.frame_id)
            if last and _looks_the_same(last[0], thumbnails[index]):
                outputs[index] = last[1]
        changed = [index for index in range(len(frames)) if index not in outputs]
        for index, output in zip(changed, detect([frames[i].color for i in changed]), strict=True):
            outputs[index] = output
            self._last[frames[index].frame_id] = thumbnails[index], output
        return [outputs[index] for index in range(len(frames))]


def _thumbnail(color: Pixels) -> Pixels:
    return resized(color, (max(1, color.shape[0] // _BLOCK_PX), max(1, color.shape[1] // _BLOCK_PX)))


def _looks_the_same(before: Pixels, now: Pixels) -> bool:
    return before.shape == now.shape and cv2.norm(before, now, cv2.NORM_INF) <= _MAX_CHANGE
