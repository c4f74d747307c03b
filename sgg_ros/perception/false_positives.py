"""Drops detections that are only a part of a larger thing's face, or a picture on that face.

A microwave's control panel passes for a bottle. But a bottle stands out before that face, or leaves a groove
beside it, and clear glass shows the counter behind its foot. Holes and noise in the depth keep a detection.
The thresholds were tuned on rendered views (docs/perception.md).
"""

from functools import cache

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.graph.vocabulary import common_name, kind_of
from sgg_ros.perception.detections import Detections
from sgg_ros.perception.lifting import lift
from sgg_ros.sensing.camera import Camera

_SMALL_M = 0.3  # Larger things may be built in, or be flat themselves.
_FURTHEST_M = 4.0  # Beyond this, a depth camera smooths a bottle into what is behind it.
_FLAT_M = 0.012  # a point this near to the face's plane lies in it
_KNOB_M = 0.04  # a part may stand out this far from the plane
_STEP_M = 0.05  # in depth, at the face's end
_FLAT_SHARE = 0.7  # of a part's points must lie in the plane
_FACE_SHARE = 0.95  # of the points beside it must lie in the plane, and of its own within _KNOB_M
_UPRIGHT = 0.65  # the most that a face's normal points along the image's columns

# Columns are in widths of the box, from the side that the face is on; rows are in its heights.
# The last row is just below the box: there a thing has its support, and a part has more of the face.
_START = -2.0  # the first column
_TOP = 0.15  # the first row
_FOOT = 1.03  # the last row
_FACE = np.linspace(_START, -0.2, 12)  # the columns beside the box
_OWN = np.linspace(-0.15, 0.65, 17)  # the columns in the box
_COLUMNS = np.concatenate([_FACE, _OWN])
_ROWS = np.linspace(_TOP, _FOOT, 10)[:, None]


def without_parts(found: Detections, depth_m: Floats, camera: Camera) -> Detections:
    labels = [found.labels[best] for best in found.scores.argmax(axis=1).tolist()]
    boxes = found.boxes.tolist()
    wholes = [box for box, label in zip(boxes, labels, strict=True) if _has_a_face(label)]
    kept = [
        index
        for index, (box, label) in enumerate(zip(boxes, labels, strict=True))
        if not (_has_a_body(label) and _is_part(box, wholes, depth_m, camera))
    ]
    return Detections(found.boxes[kept], found.scores[kept], found.labels)


@cache
def _has_a_body(label: str) -> bool:
    kind = kind_of(label)
    # A clock is not `thin`, but may be set into an oven.
    return (kind.size_m or np.inf) <= _SMALL_M and not kind.thin and common_name(label) != "clock"


@cache
def _has_a_face(label: str) -> bool:
    """Leave out tables, seats and beds: to a camera that looks down, their tops seem upright."""
    kind = kind_of(label)
    return kind.rough_size_m > _SMALL_M and (kind.hollow or not kind.on_floor)


def _is_part(box: list[float], wholes: list[list[float]], depth_m: Floats, camera: Camera) -> bool:
    """Whether the box continues a face that lies to its left or to its right."""
    x0, y0, x1, y1 = box
    top, foot = y0 + _TOP * (y1 - y0), y0 + _FOOT * (y1 - y0)
    for side, width in ((x0, x1 - x0), (x1, x0 - x1)):
        start = side + _START * width
        if not (0 <= start < camera.width and foot < camera.height):
            continue
        is_on_a_whole = any(
            left <= start <= right and left <= x1 and x0 <= right and upper <= top and foot <= lower
            for left, upper, right, lower in wholes
        )
        if is_on_a_whole or _ends_a_face(depth_m[int((y0 + y1) / 2)], side, width):
            pixels = np.empty((len(_ROWS), len(_COLUMNS), 2), int)
            pixels[..., 0], pixels[..., 1] = side + _COLUMNS * width, y0 + _ROWS * (y1 - y0)
            if _runs_on(lift(depth_m, camera, pixels)):
                return True
    return False


def _ends_a_face(row_m: Floats, side: float, width: float) -> bool:
    """Whether an undetected face stops just past the box, as a wall behind clear glass would not."""
    if not 0 <= side + 1.5 * width < len(row_m):
        return False
    first_m, beside_m, own_m, past_m = (row_m.item(int(side + at * width)) for at in (-1.5, -0.5, 0.5, 1.5))
    slope_m = beside_m - first_m
    return bool(abs(own_m - beside_m - slope_m) < _STEP_M < past_m - own_m - slope_m)


def _runs_on(points_m: Floats) -> bool:
    """Whether the face is an upright plane that goes on through the box. Points are (rows, columns, 3)."""
    if not ((points_m[..., 2] > 0) & (points_m[..., 2] < _FURTHEST_M)).all():
        return False
    face_m = points_m[:, : len(_FACE)].reshape(-1, 3)
    middle_m = face_m.mean(axis=0)
    normal = np.linalg.eigh((face_m - middle_m).T @ (face_m - middle_m))[1][:, 0]
    before_m = (middle_m - points_m) @ normal * np.sign(normal @ middle_m)
    beside_m, own_m = before_m[:, : len(_FACE)], before_m[:, len(_FACE) :]
    return bool(
        abs(normal[1]) < _UPRIGHT
        and np.mean(np.abs(beside_m) < _FLAT_M) > _FACE_SHARE
        and np.mean((own_m > -_FLAT_M) & (own_m < _KNOB_M)) > _FACE_SHARE
        and np.mean(np.abs(own_m) < _FLAT_M) > _FLAT_SHARE
        and np.mean(own_m[-1] < _FLAT_M) > _FLAT_SHARE
    )
