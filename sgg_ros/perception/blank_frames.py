"""Colour images that can show nothing: from a dark room, a covered lens or a broken sensor."""

import cv2
import numpy as np

from sgg_ros.arrays import Floats, Pixels

_PATCHES = 20, 15  # across and down; their means are free of sensor noise
_SAMPLES = 80, 60  # the pixels that are read, 16 for each patch
_DARK = 20  # of 255; the brightest patch of a dim room is far above it
_EVEN = 6  # of 255, from the darkest patch to the brightest
_DEEP_SCENE_M = 1.5  # a range of depths that one bare wall does not fill


def is_blank(color: Pixels, depth_m: Floats | None) -> bool:
    """Whether the image is black, or of one colour although depth shows a scene."""
    samples = cv2.resize(color, _SAMPLES, interpolation=cv2.INTER_NEAREST)
    patches = cv2.resize(samples, _PATCHES, interpolation=cv2.INTER_AREA).reshape(-1, 3)
    if patches.max() < _DARK:
        return True
    if depth_m is None or np.ptp(patches, axis=0).max() >= _EVEN:
        return False
    measured_m = depth_m[np.isfinite(depth_m)]
    return bool(len(measured_m) and np.ptp(measured_m) > _DEEP_SCENE_M)
