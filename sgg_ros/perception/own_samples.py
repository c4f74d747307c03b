"""Which depth samples of a box are the thing itself.

A plane that runs on outside the box (table top, floor, wall) is background. Of what is left, the thing is the
run of depths with most weight near the middle of the box. A set of samples is (3, S): column, row and inverse
depth, the last NaN where there is none.
"""

from functools import partial

import numpy as np

from sgg_ros.arrays import Floats, Ints, Mask, compiled

_RING = 48  # samples around a box, in which the background's planes are sought
_CIRCLE = np.array([np.cos(_turn := np.arange(_RING) * 2 * np.pi / _RING), np.sin(_turn)])
_OUTLINE = _CIRCLE / np.abs(_CIRCLE).max(axis=0)  # offsets from the centre of a box, in half sides
_TRIPLES = np.hstack(  # samples of the ring, of which each three propose a plane
    [(np.arange(0, _RING, 4) + stride * np.arange(3)[:, None]) % _RING for stride in (_RING // 4, _RING // 8)]
)
_exact = partial(compiled, exact=True)  # since NaN marks what is unmeasured


@_exact
def own_samples(depth_m: Floats, boxes: Floats, grid: Floats, weights: Floats) -> tuple[Ints, Mask]:
    """(N, 2, S) pixels at the (2, S) offsets of `grid` in each box, and which are its thing's."""
    pixels, own = (
        np.empty((len(boxes), 2, len(weights)), np.int64),
        np.zeros((len(boxes), len(weights)), np.bool_),
    )
    for index in range(len(boxes)):
        x0, y0, x1, y1 = boxes[index]
        x, y, half_x, half_y = (x0 + x1) / 2, (y0 + y1) / 2, (x1 - x0) / 2, (y1 - y0) / 2
        inside = _sample(depth_m, x, y, half_x, half_y, grid)
        ring = _sample(depth_m, x, y, 1.12 * half_x + 3, 1.12 * half_y + 3, _OUTLINE)
        is_measured = np.isfinite(inside[2])
        is_own = is_measured.copy()
        for _ in range(2):  # what it stands on, and what it stands before
            plane, count = _dominant_plane(ring)
            for sample in range(len(weights) if count >= _RING // 5 else 0):
                is_own[sample] &= not _lies_on(plane, inside, sample)
            for sample in range(_RING):
                ring[2, sample] = np.nan if _lies_on(plane, ring, sample) else ring[2, sample]
        if (weights * is_own).sum() < 0.12 * (weights * is_measured).sum():  # a magazine, a picture
            is_own = is_measured & (weights > 0.1)
        pixels[index] = inside[:2]
        own[index, _heaviest_run(1 / inside[2], np.flatnonzero(is_own), weights)] = True
    return pixels, own


@_exact
def _sample(depth_m: Floats, x: float, y: float, half_x: float, half_y: float, offsets: Floats) -> Floats:
    (height, width), samples = depth_m.shape, np.empty((3, offsets.shape[1]))
    for index in range(offsets.shape[1]):
        column, row = (
            int(np.floor(x + half_x * offsets[0, index])),
            int(np.floor(y + half_y * offsets[1, index])),
        )
        is_measured = 0 <= column < width and 0 <= row < height and 0 < depth_m[row, column] < np.inf
        samples[0, index], samples[1, index] = min(max(column, 0), width - 1), min(max(row, 0), height - 1)
        samples[2, index] = 1 / depth_m[row, column] if is_measured else np.nan
    return samples


@_exact
def _dominant_plane(ring: Floats) -> tuple[tuple[float, float, float], int]:
    """The a, b, c of the plane 1/depth = a column + b row + c that holds most samples, and their number."""
    best, most, (x, y, w) = (np.nan, np.nan, np.nan), 0, (ring[0], ring[1], ring[2])
    for triple in range(_TRIPLES.shape[1]):
        i, j, k = _TRIPLES[0, triple], _TRIPLES[1, triple], _TRIPLES[2, triple]
        area = (x[j] - x[i]) * (y[k] - y[i]) - (x[k] - x[i]) * (y[j] - y[i])
        if abs(area) >= 4:
            a = ((w[j] - w[i]) * (y[k] - y[i]) - (w[k] - w[i]) * (y[j] - y[i])) / area
            b = ((w[k] - w[i]) * (x[j] - x[i]) - (w[j] - w[i]) * (x[k] - x[i])) / area
            plane, count = (a, b, w[i] - a * x[i] - b * y[i]), 0
            for sample in range(_RING):
                count += _lies_on(plane, ring, sample)
            if count > most:
                best, most = plane, count
    return best, most


@partial(_exact, inline="always")
def _lies_on(plane: tuple[float, float, float], samples: Floats, index: int) -> bool:
    x, y, nearness = samples[0, index], samples[1, index], samples[2, index]
    # 1 cm, plus stereo noise, which grows with the square of depth and so is constant in 1/depth.
    return bool(abs(plane[0] * x + plane[1] * y + plane[2] - nearness) < 0.01 * nearness * nearness + 0.004)


@_exact
def _heaviest_run(depths_m: Floats, among: Ints, weights: Floats) -> Ints:
    """Of these samples, the heaviest group that no gap in depth splits."""
    order = among[np.argsort(depths_m[among])]
    start, weight, best = 0, 0.0, (0.0, 0, 0)
    for at in range(len(order)):
        if at and depths_m[order[at]] - depths_m[order[at - 1]] > 0.03 + 0.035 * depths_m[order[at]]:
            start, weight = at, 0.0
        weight += weights[order[at]]
        if weight > best[0]:
            best = weight, start, at + 1
    return order[best[1] : best[2]]
