"""Boxes around whatever stands out of a surface in depth, for things that the detector has no class for.

On a plane, inverse depth is linear along an image row, so a morphological opening keeps it, and shaves off
only what is narrower than the opening and nearer than both its sides. This needs no pose.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from sgg_ros.arrays import Floats, Mask
from sgg_ros.perception.detections import iou
from sgg_ros.sensing.camera import Camera

SIZES_M = (0.04, 0.55)  # of the longer side of a box
_COLUMNS = 320  # depth is scaled to this width first
_WIDTHS = (15, 35, 81, 161)  # of the openings, in those columns
_RELIEF_M = 0.012  # the least that a thing must stand out of its surface
_NOISE = 0.003  # in 1/m: stereo noise grows with the square of depth, so it is constant in 1/depth
_FURTHEST_M = 5.0  # nothing further away is proposed
_MIN_CELLS = 14  # the least area of a thing, in the scaled image
_MIN_SIDE = 3  # the least width and height of a thing, likewise
_SHARP_SHARE = 0.6  # of a thing's top must be a step in depth
_SAME_IOU = 0.6  # from this overlap, two openings have found the same thing


def propose_boxes(depth_m: Floats, camera: Camera) -> Floats:
    """Return (N, 4) boxes, as x0, y0, x1, y1 in pixels."""
    grid = camera.resized(_COLUMNS, max(1, round(_COLUMNS * camera.height / camera.width)))
    grid_m = cv2.resize(depth_m, (grid.width, grid.height), interpolation=cv2.INTER_NEAREST_EXACT)
    nearness = _without_holes(np.divide(1, grid_m, out=np.zeros(grid_m.shape, np.float32), where=grid_m > 0))
    least = _RELIEF_M * nearness**2 + _NOISE
    boxes = np.empty((0, 4))
    for width in reversed(_WIDTHS):
        relief = cv2.morphologyEx(nearness, cv2.MORPH_TOPHAT, np.ones((1, width), np.uint8))
        for box in _things((relief > least) & (nearness > 1 / _FURTHEST_M), nearness, least, grid):
            if iou(boxes, box).max(initial=0) < _SAME_IOU:
                boxes = np.vstack([boxes, box])
    return boxes * ((camera.width / grid.width, camera.height / grid.height) * 2)


def _without_holes(nearness: Floats) -> Floats:
    """Fill each hole from the further of its neighbours in the row, since most holes are shadows."""
    columns, is_known = np.arange(nearness.shape[1]), nearness > 0
    left = np.maximum.accumulate(np.where(is_known, columns, 0), axis=1)
    right = np.minimum.accumulate(np.where(is_known, columns, columns[-1])[:, ::-1], axis=1)[:, ::-1]
    return np.asarray(np.minimum(*(np.take_along_axis(nearness, side, axis=1) for side in (left, right))))


def _things(raised: Mask, nearness: Floats, least: Floats, grid: Camera) -> Iterator[Floats]:
    # A thing must not join what stands well behind it.
    behind = cv2.dilate(nearness, np.ones((3, 3), np.uint8)) - nearness > 0.15 * nearness**2 + _NOISE
    _, parts, stats, _ = cv2.connectedComponentsWithStats((raised & ~behind).astype(np.uint8), connectivity=4)
    for part, (x, y, width, height, cells) in enumerate(stats.tolist()):
        is_whole = x > 0 and y > 1 and x + width < grid.width and y + height < grid.height - 3
        if not (part and is_whole and cells >= _MIN_CELLS and min(width, height) >= _MIN_SIDE):
            continue
        own = parts[y : y + height, x : x + width] == part
        range_m = 1 / float(nearness[y : y + height, x : x + width][own].mean())
        if not SIZES_M[0] <= max(width, height) * range_m / grid.fx <= SIZES_M[1]:
            continue
        columns = x + np.flatnonzero(own.any(axis=0))
        tops = y + own.argmax(axis=0)[columns - x]
        feet = y + height - 1 - own[::-1].argmax(axis=0)[columns - x]
        # Its top is an edge, unlike a bulge or a corner of something larger, and its foot touches something.
        steps = nearness[tops, columns] - nearness[tops - 2, columns]
        gaps = np.abs(nearness[feet + 2, columns] - nearness[feet, columns])
        if np.mean(steps > least[tops, columns]) > _SHARP_SHARE and gaps.min() < 0.1 / range_m**2:
            yield np.array([x, y, x + width, y + height + 0.5])
