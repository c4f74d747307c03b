"""Which sighting is which track, and which tracks are one. Both go by how their points overlap."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree

from sgg_ros.arrays import Floats, compiled
from sgg_ros.fusion.bearings import Ray
from sgg_ros.fusion.track import Track
from sgg_ros.graph.sighting import Sighting
from sgg_ros.graph.vocabulary import kind_of

_MATCH = 0.2
_MERGE = 0.5
_PART = 0.55
_KNOWN_PART, _OVERLAID = 0.3, 0.65
_LEEWAY = 0.08
_MAX_DEVIATIONS = 3.0
_WALKING_M_S = 1.0

Pair = tuple[Track, Track]


def associate(
    sightings: Sequence[Sighting], tracks: Sequence[Track], stamp_s: float, noise_m: float
) -> tuple[dict[int, Track], list[Pair]]:
    """The track of each sighting that has one, by index, one to one; and tracks that one sighting spans."""
    if not sightings or not tracks:
        return {}, []
    own_m = np.array([_tolerance_m(track) + _wander_m(track, stamp_s) for track in tracks])
    sigmas_m = np.array([[noise_m * (1 + sighting.range_m / 3)] for sighting in sightings]) + own_m
    rows, columns = (gaps_m(boxes_m(sightings), boxes_m(tracks)) < 2 * sigmas_m).nonzero()
    pairs = [
        (row, column)
        for row, column in zip(rows.tolist(), columns.tolist(), strict=True)
        if tracks[column].label in sightings[row].thing.scores
        or _of_like_size(sightings[row].label, tracks[column].label)
    ]
    if not pairs:
        return {}, []
    rows, columns = np.array(pairs).T
    covers = _covers(
        _points_m(sightings)[rows], _points_m([tracks[i] for _, i in pairs]), sigmas_m[rows, columns]
    )

    likeness, parts = np.zeros(sigmas_m.shape), []
    for (row, column), (seen, held) in zip(pairs, covers.tolist(), strict=True):
        sighting, track = sightings[row], tracks[column]
        is_same = sighting.label == track.label
        alike = _likeness(seen, held, 1.0 if is_same else _agreement(sighting.thing.scores, track))
        if alike > _MATCH:  # of two that fit, the better known has the better claim
            likeness[row, column] = alike * (1 + 0.3 * track.existence.probability)
        if is_same and held > _PART and sighting.score > 0.8:
            parts.append((row, track))
    matches = _one_to_one(likeness, tracks)
    return matches, [(matches[row], part) for row, part in parts if matches.get(row, part) is not part]


def doubles(changed: Sequence[Track], tracks: Sequence[Track], noise_m: float) -> Iterator[Pair]:
    """Pairs of tracks that occupy the same space, the likeliest first."""
    if not changed:
        return
    slack_m = np.maximum([[track.slack_m] for track in changed], [track.slack_m for track in tracks])
    touching = np.argwhere(gaps_m(boxes_m(changed), boxes_m(tracks)) <= slack_m).tolist()
    pairs = [(changed[i], tracks[j]) for i, j in touching if _may_be_one(changed[i], tracks[j])]
    if not pairs:
        return
    ones, others = zip(*pairs, strict=True)
    sigmas_m = np.array([noise_m + _merging_tolerance_m(*pair) for pair in pairs])
    covers = _covers(_points_m(ones)[:, :32].copy(), _points_m(others), sigmas_m).tolist()
    alike = [
        max(
            _likeness(cover[0], cover[1], float(one.label == other.label)),
            _shared_plan(one, other) if _are_wide(one, other) else 0,
        )
        for cover, (one, other) in zip(covers, pairs, strict=True)
    ]
    yield from (pairs[index] for index in np.argsort(alike)[::-1].tolist() if alike[index] > _MERGE)


def boxes_m(things: Sequence[Sighting] | Sequence[Track]) -> Floats:
    return np.array([thing.box_m for thing in things]).reshape(-1, 2, 3)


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


def _may_be_one(one: Track, other: Track) -> bool:
    if one is other:
        return False
    if one.slack_m or other.slack_m:  # where it is says little, so the rest must agree
        return one.label == other.label and not are_apart(one, other)
    return _of_like_size(one.label, other.label)


@lru_cache(maxsize=10_000)
def _of_like_size(label: str, other: str) -> bool:
    return 1 / 4 < (kind_of(label).size_m or 0.3) / (kind_of(other).size_m or 0.3) < 4


def _tolerance_m(track: Track) -> float:
    return (
        0.05 * (track.kind.size_m or 0.3) + track.slack_m + (track.bearings.sigma_m if track.bearings else 0)
    )


def _merging_tolerance_m(one: Track, other: Track) -> float:
    """Two sides of a bed share few points, so wide things get leeway, unless a frame has shown two."""
    leeway = _LEEWAY if _are_wide(one, other) and not are_apart(one, other) else 0
    return max(_tolerance_m(one), _tolerance_m(other)) + leeway * (one.kind.size_m or 0)


def _are_wide(one: Track, other: Track) -> bool:
    return one.label == other.label and one.kind.on_floor and not one.kind.width_m


def _shared_plan(one: Track, other: Track) -> float:
    """The share of the smaller footprint that lies in the other. Two tables cannot stand in one place."""
    (low_m, high_m), (other_low_m, other_high_m) = one.box_m[:, :2], other.box_m[:, :2]
    shared_m2 = (np.minimum(high_m, other_high_m) - np.maximum(low_m, other_low_m)).clip(0).prod()
    return float(shared_m2 / max(min((high_m - low_m).prod(), (other_high_m - other_low_m).prod()), 1e-4))


def are_apart(one: Track, other: Track) -> bool:
    return one.id in other.apart or other.id in one.apart


def explained_away(tracks: Sequence[Track], noise_m: float) -> set[Track]:
    """Tracks that are a part of another: the pot of a plant, or the end of a bed that passes for a chair."""
    boxes = boxes_m(tracks)
    centres_m = boxes.mean(axis=1)
    pairs = [
        (part, whole)
        for i, j in KDTree(centres_m).query_pairs(1.2)
        for part, whole in ((tracks[i], tracks[j]), (tracks[j], tracks[i]))
        if whole.label in part.kind.part_of
        or (
            part.kind.on_floor
            and whole.kind.solid
            and not part.kind.moves
            and part.existence.hits < whole.existence.hits
        )
    ]
    if not pairs:
        return set()
    parts, wholes = zip(*pairs, strict=True)
    sigmas_m = np.array([noise_m + _tolerance_m(whole) for whole in wholes])
    covers = _covers(_points_m(parts), _points_m(wholes), sigmas_m)[:, 0]
    limits = [_KNOWN_PART if whole.label in part.kind.part_of else _OVERLAID for part, whole in pairs]
    return {part for part, cover, limit in zip(parts, covers, limits, strict=True) if cover > limit}


def _wander_m(track: Track, stamp_s: float) -> float:
    return _WALKING_M_S * min(abs(stamp_s - track.existence.last_seen_s), 1.5) if track.kind.moves else 0.0


def _agreement(scores: Mapping[str, float], track: Track) -> float:
    """1 if their best labels are the same, 0 if they have none in common."""
    best, most = max(scores.values()), track.votes[track.label]
    return max(score / best * track.votes.get(label, 0.0) / most for label, score in scores.items())


def _likeness(cover: float, covered: float, agreement: float) -> float:
    """Under one label, either may be a part of the other. Under two, they must cover each other."""
    least = min(cover, covered)
    return agreement * max(cover, covered) * (0.8 + 0.2 * least) + (1 - agreement) * 0.7 * least * math.sqrt(
        least
    )


def _points_m(things: Sequence[Sighting] | Sequence[Track]) -> Floats:
    return np.array([thing.points_m for thing in things]).reshape(len(things), -1 if things else 0, 3)


@compiled
def _covers(first_m: Floats, second_m: Floats, sigmas_m: Floats) -> Floats:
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


def associate_rays(rays: Sequence[Ray], tracks: Sequence[Track]) -> dict[int, Track]:
    """As `associate`, for objects without depth."""
    likeness = np.zeros((len(rays), len(tracks)))
    for row, ray in enumerate(rays):
        for column, track in enumerate(tracks):
            if track.label == ray.thing.label:
                spread_m2 = np.diag((track.box_m[1] - track.box_m[0]) ** 2 / 12)
                covariance_m2 = track.bearings.covariance_m2 if track.bearings else spread_m2
                likeness[row, column] = max(
                    0, _MAX_DEVIATIONS - ray.distance(track.box_m.mean(axis=0), covariance_m2)
                )
    return _one_to_one(likeness, tracks)


def _one_to_one(likeness: Floats, tracks: Sequence[Track]) -> dict[int, Track]:
    rows, columns = (each.tolist() for each in linear_sum_assignment(likeness, maximize=True))
    return {row: tracks[column] for row, column in zip(rows, columns, strict=True) if likeness[row, column]}
