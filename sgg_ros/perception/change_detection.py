"""Telling when a camera shows what it showed before, so that the detector can rest."""

import cv2
import numpy as np

from sgg_ros.arrays import Pixels

_BLOCK_PX = 8  # averages away sensor noise, yet is smaller than anything a detector finds
_MAX_CHANGE = 8  # of 255, in any one block


def thumbnail(color: Pixels) -> Pixels:
    size = max(1, color.shape[1] // _BLOCK_PX), max(1, color.shape[0] // _BLOCK_PX)
    return np.asarray(cv2.resize(color, size, interpolation=cv2.INTER_AREA), np.uint8)


def looks_the_same(before: Pixels, now: Pixels) -> bool:
    return before.shape == now.shape and cv2.norm(before, now, cv2.NORM_INF) <= _MAX_CHANGE
