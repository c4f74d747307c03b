"""Measures of how much sightings and tracks occupy the same space."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from sgg_ros.arrays import Floats, compiled
from sgg_ros.fusion.objects.track import Track
from sgg_ros.graph.sighting import Sighting
from sgg_ros.graph.vocabulary import kind_of


def boxes_m(things: Sequence[Sighting] | Sequence[Track]) -> Floats:
    return np.array([thing.box_m for thing in things]).reshape(-1, 2, 3)


def stacked_m(things: Sequence[Sighting] | Sequence[Track]) -> Floats:
    return np.array([thing.points_m for thing in things])


@lru_cache(maxsize=10_000)
def similar_size(label: str, other: str) -> bool:
    return 1 / 4 < kind_of(label).rough_size_m / kind_of(other).rough_size_m < 4


def affinity(cover: float, covered: float, agreement: float) -> float:
    """How likely two things are one. If their labels agree, it is enough that either covers the other."""
    least = min(cover, covered)
    as_same = agreement * max(cover, covered) * (0.8 + 0.2 * least)
    return as_same + (1 - agreement) * 0.7 * least * math.sqrt(least)


@compiled
def gaps_m(first_m: Floats, second_m: Floats) -> Floats:
    """(A, B): the widest gap on any axis between (A, 2, 3) and (B, 2, 3) boxes; below 0 if they overlap."""
    gaps = np.full((len(first_m), len(second_m)), -np.inf)
    for a in range(len(first_m)):
        for b in range(len(second_m)):
            for axis in range(3):
                below = second_m[b, 0, axis] - first_m[a, 1, axis]
                above = first_m[a, 0, axis] - second_m[b, 1, axis]
                gaps[a, b] = max(gaps[a, b], below, above)
    return gaps


@compiled
def coverage(first_m: Floats, second_m: Floats, sigmas_m: Floats) -> Floats:
    """(pairs, 2): the share of the first's points that have one of the second's close by, and the reverse."""
    pairs, count = second_m.shape[:2]
    covers = np.zeros((pairs, 2))
    # One row for each axis, relative to the pair, lets the compiler use wide float32 instructions.
    others, nearest = np.empty((3, count), np.float32), np.empty(count, np.float32)
    for pair in range(pairs):
        origin, spread = second_m[pair, 0], 2 * sigmas_m[pair] ** 2
        for j in range(count):
            nearest[j] = 1e9
            for axis in range(3):
                others[axis, j] = second_m[pair, j, axis] - origin[axis]
        for one in first_m[pair]:
            x = np.float32(one[0] - origin[0])
            y = np.float32(one[1] - origin[1])
            z = np.float32(one[2] - origin[2])
            least = np.float32(1e9)
            for j in range(count):
                squared = (others[0, j] - x) ** 2 + (others[1, j] - y) ** 2 + (others[2, j] - z) ** 2
                least, nearest[j] = min(least, squared), min(nearest[j], squared)
            covers[pair, 0] += math.exp(-least / spread) / first_m.shape[1]
        for j in range(count):
            covers[pair, 1] += math.exp(-nearest[j] / spread) / count
    return covers
