"""Data association: which sighting belongs to which track."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from sgg_ros.arrays import Floats
from sgg_ros.fusion.objects.bearings import Ray
from sgg_ros.fusion.objects.overlap import affinity, boxes_m, coverage, gaps_m, similar_size, stacked_m
from sgg_ros.fusion.objects.track import Track
from sgg_ros.graph.detection_model import FIRM_SCORE, quick_score
from sgg_ros.graph.sighting import Sighting
from sgg_ros.graph.vocabulary import kind_of

_MIN_AFFINITY = 0.2  # of a sighting and its track; chosen
_PART_COVERAGE = 0.55  # a sighting that covers this share of a second track spans both; chosen
_MAX_DEVIATIONS = 3.0  # the gate for a sighting without depth, in standard deviations
_WALKING_M_S = 1.0  # how fast a person or a pet moves; estimate

Pair = tuple[Track, Track]


def associate(
    sightings: Sequence[Sighting], tracks: Sequence[Track], stamp_s: float, noise_m: float
) -> tuple[dict[int, Track], list[Pair]]:
    """Match one to one. Returns the tracks by sighting index, and the track pairs that one sighting spans."""
    if not sightings or not tracks:
        return {}, []
    own_m = np.array([track.tolerance_m for track in tracks])
    if any(moves := [kind_of(sighting.label).moves for sighting in sightings]):
        own_m = own_m + np.outer(moves, [_wander_m(track, stamp_s) for track in tracks])
    sigmas_m = np.array([[noise_m * (1 + sighting.range_m / 3)] for sighting in sightings]) + own_m
    rows, columns = (gaps_m(boxes_m(sightings), boxes_m(tracks)) < 2 * sigmas_m).nonzero()
    pairs = [
        (row, column)
        for row, column in zip(rows.tolist(), columns.tolist(), strict=True)
        if tracks[column].label in sightings[row].thing.scores
        or similar_size(sightings[row].label, tracks[column].label)
    ]
    if not pairs:
        return {}, []
    rows, columns = np.array(pairs).T
    held_m = stacked_m([tracks[column] for _, column in pairs])
    covers = coverage(stacked_m(sightings)[rows], held_m, sigmas_m[rows, columns])

    scores, parts = np.zeros(sigmas_m.shape), []
    for (row, column), (seen, held) in zip(pairs, covers.tolist(), strict=True):
        sighting, track = sightings[row], tracks[column]
        is_same = sighting.label == track.label
        score = affinity(seen, held, 1.0 if is_same else track.labels.agreement(sighting.thing.scores))
        if score > _MIN_AFFINITY:  # of two tracks that fit, the more probable one wins
            scores[row, column] = score * (1 + 0.3 * track.existence.probability)
        if is_same and held > _PART_COVERAGE and quick_score(sighting.thing, sighting.label) > FIRM_SCORE:
            parts.append((row, track))
    matches = _one_to_one(scores, tracks)
    return matches, [(matches[row], part) for row, part in parts if matches.get(row, part) is not part]


def associate_rays(rays: Sequence[Ray], tracks: Sequence[Track]) -> dict[int, Track]:
    """Match objects without depth to tracks, one to one. Returns the tracks by ray index."""
    scores = np.zeros((len(rays), len(tracks)))
    for row, ray in enumerate(rays):
        for column, track in enumerate(tracks):
            if track.label == ray.thing.label:
                spread_m2 = np.diag((track.box_m[1] - track.box_m[0]) ** 2 / 12)
                covariance_m2 = track.sample.bearings.covariance_m2 if track.sample.bearings else spread_m2
                deviations = ray.distance(track.box_m.mean(axis=0), covariance_m2)
                scores[row, column] = max(0, _MAX_DEVIATIONS - deviations)
    return _one_to_one(scores, tracks)


def _one_to_one(scores: Floats, tracks: Sequence[Track]) -> dict[int, Track]:
    rows, columns = (each.tolist() for each in linear_sum_assignment(scores, maximize=True))
    return {row: tracks[column] for row, column in zip(rows, columns, strict=True) if scores[row, column]}


def _wander_m(track: Track, stamp_s: float) -> float:
    return _WALKING_M_S * min(abs(stamp_s - track.existence.last_seen_s), 1.5) if track.kind.moves else 0.0
