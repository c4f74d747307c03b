"""Simple polygons, convex or not, given as (N, 2) corners in either direction."""

from itertools import pairwise

import numpy as np

from sgg_ros.arrays import Floats, Mask


def edges(corners: Floats) -> Floats:
    """(N, 2, 2) start and end of each edge."""
    return np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)


def cross(a: Floats, b: Floats) -> Floats:
    return np.asarray(a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0])


def signed_area(corners: Floats) -> float:
    """Positive when the corners run anticlockwise."""
    return float(cross(corners, np.roll(corners, -1, axis=0)).sum() / 2)


def crosses_itself(corners: Floats) -> bool:
    start, end = edges(corners).transpose(1, 0, 2)
    along = (end - start)[:, None]
    straddles = cross(along, start - start[:, None]) * cross(along, end - start[:, None]) < -1e-12
    return bool((straddles & straddles.T).any())


def contains(corners: Floats, points: Floats) -> Mask:
    """Which of the (..., 2) points lie inside, by counting the edges to their right."""
    inside = np.zeros(points.shape[:-1], bool)
    x, y = points[..., 0], points[..., 1]
    for (x0, y0), (x1, y1) in edges(corners):
        if y0 != y1:
            inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return inside


def trapezoids(corners: Floats) -> Floats:
    """(K, 4, 2) anticlockwise pieces that tile the polygon, cut level with each corner."""
    sides = np.array([edge[np.argsort(edge[:, 1])] for edge in edges(corners)])
    pieces = []
    for low, high in pairwise(np.unique(corners[:, 1])):
        spanning = sides[(sides[:, 0, 1] <= low) & (sides[:, 1, 1] >= high)]
        xs = sorted((np.interp([low, high], side[:, 1], side[:, 0]) for side in spanning), key=np.sum)
        for left, right in zip(xs[::2], xs[1::2], strict=True):
            pieces.append([(left[0], low), (right[0], low), (right[1], high), (left[1], high)])
    return np.array(pieces)
