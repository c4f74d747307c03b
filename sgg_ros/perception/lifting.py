"""Which pixels of a box are the thing itself, and where they are in 3D.

A plane that runs on outside the box (table top, floor, wall) is background. Of what is left, the thing is the
run of depths with most weight near the middle of the box.
"""

import numpy as np

from sgg_ros.arrays import Floats, Ints, Mask, compiled
from sgg_ros.graph.local_graph import POINTS_PER_OBJECT
from sgg_ros.sensing.camera import Camera

_GRID = 20
_RING = 64
_MIN_POINTS = 4


def own_pixels(depth_m: Floats | None, box: Floats) -> Ints:
    """(N, 2) columns and rows on the thing in `box`; none if it has too little depth."""
    if depth_m is None:
        return np.empty((0, 2), int)
    return _own_pixels(depth_m, box.astype(np.float64))


def lift(depth_m: Floats, camera: Camera, pixels: Ints) -> Floats:
    """The (N, 3) points at the pixels, in the camera frame."""
    columns, rows = pixels.T
    points_m: Floats = camera.rays()[rows, columns] * depth_m[rows, columns, None]
    return points_m


@compiled
def _own_pixels(depth_m: Floats, box: Floats) -> Ints:
    inside = _measured(depth_m, _grid(box))
    if len(inside) < _MIN_POINTS:
        return np.empty((0, 2), np.int64)
    centre, half = (box[:2] + box[2:]) / 2, np.maximum((box[2:] - box[:2]) / 2, 1.0)
    weight = np.exp(-2 * (((inside[:, :2] - centre) / half) ** 2).sum(axis=1))

    own = np.ones(len(inside), np.bool_)
    ring = _measured(depth_m, _ring(centre, half))
    for _ in range(2):  # what it stands on, and what it stands before
        plane = _dominant_plane(ring)
        on_plane = _lies_on(plane, ring)
        if on_plane.sum() < _RING // 5:
            break
        own &= ~_lies_on(plane, inside)
        ring = ring[~on_plane]
    if weight[own].sum() < 0.12 * weight.sum():  # it is flat: a magazine, a picture
        own = weight > np.quantile(weight, 0.25) - 1e-9

    points = inside[own][_heaviest_run(inside[own, 2], weight[own])]
    return _spread_out(points)[:, :2].astype(np.int64)


@compiled
def _grid(box: Floats) -> Floats:
    steps = (np.arange(_GRID) + 0.5) / _GRID
    pixels = np.empty((_GRID, _GRID, 2))
    pixels[:, :, 0] = box[0] + steps * (box[2] - box[0])
    pixels[:, :, 1] = (box[1] + steps * (box[3] - box[1])).reshape(-1, 1)
    return pixels.reshape(-1, 2)


@compiled
def _ring(centre: Floats, half: Floats) -> Floats:
    """Pixels on a rectangle just outside the box, in order around it."""
    angles = np.arange(_RING) * 2 * np.pi / _RING
    reach = np.maximum(np.abs(np.cos(angles)), np.abs(np.sin(angles)))
    return centre + np.column_stack((np.cos(angles) / reach, np.sin(angles) / reach)) * (1.12 * half + 3)


@compiled
def _measured(depth_m: Floats, pixels: Floats) -> Floats:
    """(N, 3) column, row and depth of those pixels that have one."""
    samples = np.empty((len(pixels), 3))
    count = 0
    for x, y in pixels:
        if 0 <= x < depth_m.shape[1] and 0 <= y < depth_m.shape[0] and 0 < depth_m[int(y), int(x)] < np.inf:
            samples[count] = np.floor(x), np.floor(y), np.float64(depth_m[int(y), int(x)])
            count += 1
    return samples[:count]


@compiled
def _dominant_plane(samples: Floats) -> Floats:
    """a, b, c of the plane 1/depth = a*column + b*row + c that holds most samples, from fixed triples."""
    best, most = np.zeros(3), 0
    count = len(samples)
    for stride in (count // 3, count // 7):
        for first in range(0, count, 3):
            x, y, z = samples[first]
            x1, y1, z1 = samples[(first + stride) % count]
            x2, y2, z2 = samples[(first + 2 * stride) % count]
            area = (x1 - x) * (y2 - y) - (x2 - x) * (y1 - y)
            if abs(area) > 4:
                a = ((1 / z1 - 1 / z) * (y2 - y) - (1 / z2 - 1 / z) * (y1 - y)) / area
                b = ((1 / z2 - 1 / z) * (x1 - x) - (1 / z1 - 1 / z) * (x2 - x)) / area
                plane = np.array([a, b, 1 / z - a * x - b * y])
                held = _lies_on(plane, samples).sum()
                if held > most:
                    best, most = plane, held
    return best


@compiled
def _lies_on(plane: Floats, samples: Floats) -> Mask:
    lies = np.empty(len(samples), np.bool_)
    for index in range(len(samples)):
        x, y, z = samples[index, 0], samples[index, 1], samples[index, 2]
        off_m = z * abs(z * (plane[0] * x + plane[1] * y + plane[2]) - 1)
        lies[index] = off_m < 0.01 + 0.004 * z * z  # the noise of stereo depth grows with its square
    return lies


@compiled
def _heaviest_run(depths_m: Floats, weight: Floats) -> Ints:
    """Indices of the heaviest group of depths that no gap splits."""
    order = np.argsort(depths_m)
    sorted_m = depths_m[order]
    run = np.zeros(len(order), np.int64)
    run[1:] = np.cumsum(sorted_m[1:] - sorted_m[:-1] > 0.03 + 0.035 * sorted_m[1:])
    return np.sort(order[run == np.bincount(run, weight[order]).argmax()])


@compiled
def _spread_out(points: Floats) -> Floats:
    """An even sample. The golden ratio keeps it from falling into one column of the grid."""
    if len(points) <= POINTS_PER_OBJECT:
        return points
    steps = np.arange(POINTS_PER_OBJECT)
    return points[((steps + steps * 0.618034 % 1) * len(points) / POINTS_PER_OBJECT).astype(np.int64)]
