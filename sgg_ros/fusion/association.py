"""Which sighting is which track, and which tracks are one."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from sgg_ros.arrays import Floats, Mask
from sgg_ros.fusion.track import Track
from sgg_ros.graph.sighting import Sighting
from sgg_ros.graph.vocabulary import kind_of

_MATCH, _MERGE = 0.2, 0.5


def associate(sightings: Sequence[Sighting], tracks: Sequence[Track], noise_m: float) -> dict[int, Track]:
    """The track of each sighting that has one, by index, one to one."""
    if not sightings or not tracks:
        return {}
    likeness = np.zeros((len(sightings), len(tracks)))
    for row, column in np.argwhere(touching(boxes_m(sightings), boxes_m(tracks), 0.25)):
        sighting, track = sightings[row], tracks[column]
        likeness[row, column] = _likeness(
            sighting.points_m, sighting.thing.label, track, noise_m * (1 + sighting.range_m / 3)
        )
    likeness[likeness < _MATCH] = 0
    rows, columns = linear_sum_assignment(likeness, maximize=True)
    return {row: tracks[column] for row, column in zip(rows, columns, strict=True) if likeness[row, column]}


def doubles(changed: Sequence[Track], tracks: Sequence[Track], noise_m: float) -> list[tuple[Track, Track]]:
    """Pairs of tracks that occupy the same space, the older first."""
    if not changed:
        return []
    pairs = [(changed[i], tracks[j]) for i, j in np.argwhere(touching(boxes_m(changed), boxes_m(tracks), 0))]
    return [
        (one, other) if one.id < other.id else (other, one)
        for one, other in pairs
        if one is not other and _likeness(one.points_m, one.label, other, noise_m) > _MERGE
    ]


def boxes_m(things: Sequence[Sighting] | Sequence[Track]) -> Floats:
    return np.array([thing.box_m for thing in things]).reshape(-1, 2, 3)


def touching(first_m: Floats, second_m: Floats, gap_m: float) -> Mask:
    """(A, B): which of (A, 2, 3) and (B, 2, 3) boxes are no further apart than `gap_m` on any axis."""
    apart_m = np.maximum(first_m[:, None, 0] - second_m[:, 1], second_m[:, 0] - first_m[:, None, 1])
    return np.asarray(apart_m.max(axis=2) <= gap_m)


def _likeness(points_m: Floats, label: str, track: Track, noise_m: float) -> float:
    """Under one label, either may be a part of the other. Under two, they must cover each other."""
    size_m = min(kind_of(label).size_m or 0.3, track.kind.size_m or 0.3)
    closeness = np.exp(-cdist(points_m, track.points_m, "sqeuclidean") / (2 * (noise_m + 0.05 * size_m) ** 2))
    covers = float(closeness.max(axis=1).mean()), float(closeness.max(axis=0).mean())
    return max(covers) * (0.8 + 0.2 * min(covers)) if label == track.label else 0.7 * min(covers) ** 1.5
