"""How far sightings and tracks occupy the same space."""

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


def tolerance_m(track: Track) -> float:
    shape = track.shape
    return 0.05 * track.kind.rough_size_m + shape.slack_m + (shape.bearings.sigma_m if shape.bearings else 0)


@lru_cache(maxsize=10_000)
def of_like_size(label: str, other: str) -> bool:
    return 1 / 4 < kind_of(label).rough_size_m / kind_of(other).rough_size_m < 4


def likeness_of(cover: float, covered: float, agreement: float) -> float:
    """Under one label, either may be a part of the other. Under two, they must cover each other."""
    least = min(cover, covered)
    return agreement * max(cover, covered) * (0.8 + 0.2 * least) + (1 - agreement) * 0.7 * least * math.sqrt(
        least
    )


@compiled
def gaps_m(first_m: Floats, second_m: Floats) -> Floats:
    """(A, B): the widest gap on any axis between (A, 2, 3) and (B, 2, 3) boxes; below 0 if they overlap."""
    gaps = np.full((len(first_m), len(second_m)), -np.inf)
    for a in range(len(first_m)):
        for b in range(len(second_m)):
            for axis in range(3):
                below, above = (
                    second_m[b, 0, axis] - first_m[a, 1, axis],
                    first_m[a, 0, axis] - second_m[b, 1, axis],
                )
                gaps[a, b] = max(gaps[a, b], below, above)
    return gaps


@compiled
def outside_m(points_m: Floats, boxes_m: Floats) -> Floats:
    """(N, K): as `gaps_m`, from each of the (N, K, 3) points to its own of the (N, 2, 3) boxes."""
    gaps = np.full(points_m.shape[:2], -np.inf)
    for box, point, axis in np.ndindex(points_m.shape):
        at_m = points_m[box, point, axis]
        gaps[box, point] = max(gaps[box, point], boxes_m[box, 0, axis] - at_m, at_m - boxes_m[box, 1, axis])
    return gaps


@compiled
def covers_of(first_m: Floats, second_m: Floats, sigmas_m: Floats) -> Floats:
    """(pairs, 2): the share of the first's points that have one of the second's close by, and the reverse."""
    pairs, count = second_m.shape[:2]
    covers = np.zeros((pairs, 2))
    # A row an axis, relative to the pair, lets the compiler use wide float32 instructions.
    others, nearest = np.empty((3, count), np.float32), np.empty(count, np.float32)
    for pair in range(pairs):
        origin, spread = second_m[pair, 0], 2 * sigmas_m[pair] ** 2
        for j in range(count):
            nearest[j] = 1e9
            for axis in range(3):
                others[axis, j] = second_m[pair, j, axis] - origin[axis]
        for one in first_m[pair]:
            x, y, z = (
                np.float32(one[0] - origin[0]),
                np.float32(one[1] - origin[1]),
                np.float32(one[2] - origin[2]),
            )
            least = np.float32(1e9)
            for j in range(count):
                squared = (others[0, j] - x) ** 2 + (others[1, j] - y) ** 2 + (others[2, j] - z) ** 2
                least, nearest[j] = min(least, squared), min(nearest[j], squared)
            covers[pair, 0] += math.exp(-least / spread) / first_m.shape[1]
        for j in range(count):
            covers[pair, 1] += math.exp(-nearest[j] / spread) / count
    return covers
