"""Which sighting is which track."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from sgg_ros.arrays import Floats
from sgg_ros.fusion.objects.bearings import Ray
from sgg_ros.fusion.objects.overlap import (
    boxes_m,
    covers_of,
    gaps_m,
    likeness_of,
    of_like_size,
    stacked_m,
    tolerance_m,
)
from sgg_ros.fusion.objects.track import Track
from sgg_ros.graph.sighting import Sighting

_MATCH = 0.2
_PART = 0.55
_MAX_DEVIATIONS = 3.0
_WALKING_M_S = 1.0

Pair = tuple[Track, Track]


def associate(
    sightings: Sequence[Sighting], tracks: Sequence[Track], stamp_s: float, noise_m: float
) -> tuple[dict[int, Track], list[Pair]]:
    """The track of each sighting that has one, by index, one to one; and tracks that one sighting spans."""
    if not sightings or not tracks:
        return {}, []
    own_m = np.array([tolerance_m(track) + _wander_m(track, stamp_s) for track in tracks])
    sigmas_m = np.array([[noise_m * (1 + sighting.range_m / 3)] for sighting in sightings]) + own_m
    rows, columns = (gaps_m(boxes_m(sightings), boxes_m(tracks)) < 2 * sigmas_m).nonzero()
    pairs = [
        (row, column)
        for row, column in zip(rows.tolist(), columns.tolist(), strict=True)
        if tracks[column].label in sightings[row].thing.scores
        or of_like_size(sightings[row].label, tracks[column].label)
    ]
    if not pairs:
        return {}, []
    rows, columns = np.array(pairs).T
    covers = covers_of(
        stacked_m(sightings)[rows], stacked_m([tracks[i] for _, i in pairs]), sigmas_m[rows, columns]
    )

    likeness, parts = np.zeros(sigmas_m.shape), []
    for (row, column), (seen, held) in zip(pairs, covers.tolist(), strict=True):
        sighting, track = sightings[row], tracks[column]
        is_same = sighting.label == track.label
        alike = likeness_of(seen, held, 1.0 if is_same else track.labels.agreement(sighting.thing.scores))
        if alike > _MATCH:  # of two that fit, the better known has the better claim
            likeness[row, column] = alike * (1 + 0.3 * track.existence.probability)
        if is_same and held > _PART and sighting.score > 0.8:
            parts.append((row, track))
    matches = _one_to_one(likeness, tracks)
    return matches, [(matches[row], part) for row, part in parts if matches.get(row, part) is not part]


def associate_rays(rays: Sequence[Ray], tracks: Sequence[Track]) -> dict[int, Track]:
    """As `associate`, for objects without depth."""
    likeness = np.zeros((len(rays), len(tracks)))
    for row, ray in enumerate(rays):
        for column, track in enumerate(tracks):
            if track.label == ray.thing.label:
                spread_m2 = np.diag((track.box_m[1] - track.box_m[0]) ** 2 / 12)
                covariance_m2 = track.shape.bearings.covariance_m2 if track.shape.bearings else spread_m2
                likeness[row, column] = max(
                    0, _MAX_DEVIATIONS - ray.distance(track.box_m.mean(axis=0), covariance_m2)
                )
    return _one_to_one(likeness, tracks)


def _one_to_one(likeness: Floats, tracks: Sequence[Track]) -> dict[int, Track]:
    rows, columns = (each.tolist() for each in linear_sum_assignment(likeness, maximize=True))
    return {row: tracks[column] for row, column in zip(rows, columns, strict=True) if likeness[row, column]}


def _wander_m(track: Track, stamp_s: float) -> float:
    return _WALKING_M_S * min(abs(stamp_s - track.existence.last_seen_s), 1.5) if track.kind.moves else 0.0
