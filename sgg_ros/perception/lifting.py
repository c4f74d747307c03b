"""Lifting: which pixels of a box are the thing itself, and where they are in 3D.

A plane that runs on outside the box (table top, floor, wall) is background. Of what is left, the thing is the
run of depths with most weight near the middle of the box. All N boxes are worked on at once; a set of
samples is (3, N, S): column, row and depth, the last NaN where there is none.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from sgg_ros.arrays import Floats, Ints, Mask
from sgg_ros.graph.local_graph import NO_POINTS, POINTS_PER_OBJECT, LocalObject, depth_camera
from sgg_ros.graph.vocabulary import kind_of
from sgg_ros.perception.attributes import colors_at, middle_pixels
from sgg_ros.sensing.camera import Camera
from sgg_ros.sensing.frame import Frame

MASK_SIDE = 16  # a box is sampled on a grid of this many cells a side
_RING = 48  # samples around a box, in which the background's planes are sought
_MIN_POINTS = 4  # with fewer samples of its own, a thing has no depth

# Offsets from the centre of a box, in half sides.
_GRID = (np.indices((MASK_SIDE, MASK_SIDE))[::-1].reshape(2, 1, -1) + 0.5) * 2 / MASK_SIDE - 1
_CIRCLE = np.array([np.cos(_turn := np.arange(_RING) * 2 * np.pi / _RING), np.sin(_turn)])[:, None]
_OUTLINE = _CIRCLE / np.abs(_CIRCLE).max(axis=0)
_WEIGHT = np.exp(-2 * (_GRID[:, 0] ** 2).sum(axis=0))  # of each sample: most in the middle
_TRIPLES = np.hstack(  # samples of the ring, of which each three propose a plane
    [(np.arange(0, _RING, 4) + stride * np.arange(3)[:, None]) % _RING for stride in (_RING // 4, _RING // 8)]
)
# The golden ratio keeps an even sample from falling into one column of the grid.
_SPREAD = ((_step := np.arange(POINTS_PER_OBJECT)) + _step * 0.618034 % 1) / POINTS_PER_OBJECT


def lift_objects(
    frame: Frame, boxes: Floats, scores: Sequence[dict[str, float]], will_be_checked: bool = False
) -> tuple[LocalObject, ...]:
    """Return an object for each box, with its colour and, where there is depth, its points in 3D.

    People and pets get no second opinion, since a robot must keep clear of them at once.
    """
    is_due = [will_be_checked and not kind_of(max(each, key=each.__getitem__)).moves for each in scores]
    pixels = middle_pixels(boxes)
    points_m = [NO_POINTS] * len(pixels)
    if frame.depth_m is not None:
        own, has_depth = _own_pixels(frame.depth_m, boxes)
        pixels[has_depth] = own[has_depth]
        lifted_m = lift(frame.depth_m, frame.camera, own)
        points_m = [points if ok else NO_POINTS for points, ok in zip(lifted_m, has_depth, strict=True)]
    colors = colors_at(frame.color, pixels)
    return tuple(
        LocalObject(
            index,
            scores[index],
            tuple(box),
            points_m[index],
            {"color": colors[index]},
            None,
            "due" if is_due[index] else "none",
        )
        for index, box in enumerate(boxes.tolist())
    )


def depth_grid_m(frame: Frame) -> Floats | None:
    """Return the frame's depth at the coarse size that a local graph carries."""
    if frame.depth_m is None:
        return None
    grid = depth_camera(frame.camera)
    size = grid.width, grid.height
    return np.asarray(cv2.resize(frame.depth_m, size, interpolation=cv2.INTER_NEAREST_EXACT))


def _own_pixels(depth_m: Floats, boxes: Floats) -> tuple[Ints, Mask]:
    """(N, POINTS_PER_OBJECT, 2) columns and rows on each thing, and which of the N have depth enough."""
    inside, own = _own_samples(depth_m, boxes)
    count = own.sum(axis=1, keepdims=True)
    things = np.arange(len(boxes))[:, None]
    chosen = np.argsort(~own, axis=1, kind="stable")[things, (_SPREAD * count).astype(int)]
    return np.moveaxis(inside[:2, things, chosen], 0, 2).astype(int), count[:, 0] >= _MIN_POINTS


def own_masks(depth_m: Floats | None, boxes: Floats) -> Mask:
    """(N, MASK_SIDE, MASK_SIDE): the thing's part of each box. Without depth, that is the middle."""
    own = np.zeros((len(boxes), MASK_SIDE**2), bool) if depth_m is None else _own_samples(depth_m, boxes)[1]
    own[own.sum(axis=1) < _MIN_POINTS] = _WEIGHT > 0.3
    return own.reshape(-1, MASK_SIDE, MASK_SIDE)


def _own_samples(depth_m: Floats, boxes: Floats) -> tuple[Floats, Mask]:
    centre, half = (boxes.T[:2] + boxes.T[2:])[..., None] / 2, (boxes.T[2:] - boxes.T[:2])[..., None] / 2
    inside = _sample(depth_m, centre + half * _GRID)
    ring = _sample(depth_m, centre + (1.12 * half + 3) * _OUTLINE)
    measured = np.isfinite(inside[2])

    own = measured.copy()
    for _ in range(2):  # what it stands on, and what it stands before
        plane, on_plane = _dominant_plane(ring)
        is_background = on_plane.sum(axis=1, keepdims=True) >= _RING // 5
        own &= ~(is_background & _lies_on(plane, inside))
        ring[2, on_plane] = np.nan
    is_flat = own @ _WEIGHT < 0.12 * (measured @ _WEIGHT)  # a magazine, a picture
    own[is_flat] = measured[is_flat] & (_WEIGHT > 0.1)
    return inside, _heaviest_run(np.where(own, inside[2], np.nan))


def lift(depth_m: Floats, camera: Camera, pixels: Ints) -> Floats:
    """The (..., 3) points at (..., 2) pixels, in the camera frame."""
    columns, rows = pixels[..., 0], pixels[..., 1]
    return np.asarray(camera.rays()[rows, columns] * depth_m[rows, columns, None])


def _sample(depth_m: Floats, pixels: Floats) -> Floats:
    height, width = depth_m.shape
    columns, rows = np.floor(pixels).astype(int)
    inner_columns, inner_rows = columns.clip(0, width - 1), rows.clip(0, height - 1)
    depths_m = depth_m[inner_rows, inner_columns]
    valid = (inner_columns == columns) & (inner_rows == rows) & (depths_m > 0) & (depths_m < np.inf)
    return np.array([inner_columns, inner_rows, np.where(valid, depths_m, np.nan)], np.float32)


def _dominant_plane(ring: Floats) -> tuple[Floats, Mask]:
    """(3, N, 1) a, b, c of the plane 1/depth = a column + b row + c that holds most samples, and those."""
    x, y, depth_m = np.moveaxis(ring[:, :, _TRIPLES], 2, 1)
    dx, dy, dw = x[1:] - x[0], y[1:] - y[0], 1 / depth_m[1:] - 1 / depth_m[0]
    area = dx[0] * dy[1] - dx[1] * dy[0]
    area[np.abs(area) < 4] = np.nan
    a, b = (dw[0] * dy[1] - dw[1] * dy[0]) / area, (dw[1] * dx[0] - dw[0] * dx[1]) / area
    planes = np.array([a, b, 1 / depth_m[0] - a * x[0] - b * y[0]])[..., None]
    held = _lies_on(planes, ring[:, :, None])
    things, best = np.arange(len(held)), held.sum(axis=2).argmax(axis=1)
    return planes[:, things, best], held[things, best]


def _lies_on(plane: Floats, samples: Floats) -> Mask:
    x, y, depth_m = samples
    # 1 cm, plus stereo noise, which grows with the square of depth and so is constant in 1/depth.
    tolerance = 0.01 / depth_m**2 + 0.004
    return np.asarray(np.abs(plane[0] * x + plane[1] * y + plane[2] - 1 / depth_m) < tolerance)


def _heaviest_run(depths_m: Floats) -> Mask:
    """In each row of (N, S) depths, the heaviest group that no gap splits."""
    things, order = np.arange(len(depths_m))[:, None], np.argsort(depths_m, axis=1)
    sorted_m = depths_m[things, order]
    gaps = np.diff(sorted_m, axis=1, prepend=sorted_m[:, :1]) > 0.03 + 0.035 * sorted_m
    run = np.empty(order.shape, int)
    run[things, order] = gaps.cumsum(axis=1) + things * order.shape[1]
    measured = np.isfinite(depths_m)
    weights = np.bincount(run.ravel(), (measured * _WEIGHT).ravel(), run.size).reshape(run.shape)
    return np.asarray(measured & (run == weights.argmax(axis=1, keepdims=True) + things * order.shape[1]))
