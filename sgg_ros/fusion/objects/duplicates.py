"""Which tracks are one thing, or a part of another."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy.spatial import KDTree

from sgg_ros.fusion.objects.association import Pair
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

_MERGE = 0.5
_KNOWN_PART, _OVERLAID = 0.3, 0.65
_LEEWAY = 0.08


def doubles(changed: Sequence[Track], tracks: Sequence[Track], noise_m: float) -> Iterator[Pair]:
    """Pairs of tracks that occupy the same space, the likeliest first."""
    if not changed:
        return
    slack_m = np.maximum(
        [[track.shape.slack_m] for track in changed], [track.shape.slack_m for track in tracks]
    )
    touching = np.argwhere(gaps_m(boxes_m(changed), boxes_m(tracks)) <= slack_m).tolist()
    pairs = [(changed[i], tracks[j]) for i, j in touching if _may_be_one(changed[i], tracks[j])]
    if not pairs:
        return
    ones, others = zip(*pairs, strict=True)
    sigmas_m = np.array([noise_m + _merging_tolerance_m(*pair) for pair in pairs])
    covers = covers_of(stacked_m(ones)[:, :32].copy(), stacked_m(others), sigmas_m).tolist()
    alike = [
        max(
            likeness_of(cover[0], cover[1], float(one.label == other.label)),
            _shared_plan(one, other) if _are_wide(one, other) else 0,
        )
        for cover, (one, other) in zip(covers, pairs, strict=True)
    ]
    yield from (pairs[index] for index in np.argsort(alike)[::-1].tolist() if alike[index] > _MERGE)


def explained_away(tracks: Sequence[Track], noise_m: float) -> set[Track]:
    """Tracks that are a part of another: the pot of a plant, or the end of a bed that passes for a chair."""
    may_be_part = np.array([bool(t.kind.part_of) or t.kind.on_floor for t in tracks], bool)
    near = KDTree(boxes_m(tracks).mean(axis=1)).query_pairs(1.2, output_type="ndarray")
    near = np.vstack([near, near[:, ::-1]])
    pairs = [
        (part, whole)
        for part, whole in ((tracks[i], tracks[j]) for i, j in near[may_be_part[near[:, 0]]].tolist())
        if part.kind.is_part_of(whole.label)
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
    sigmas_m = np.array([noise_m + tolerance_m(whole) for whole in wholes])
    covers = covers_of(stacked_m(parts), stacked_m(wholes), sigmas_m)[:, 0]
    limits = [_KNOWN_PART if part.kind.is_part_of(whole.label) else _OVERLAID for part, whole in pairs]
    return {part for part, cover, limit in zip(parts, covers, limits, strict=True) if cover > limit}


def note_look_alikes(seen: Sequence[Sighting], matches: Mapping[int, Track]) -> None:
    """Two boxes that share little of one image are two things."""
    seen_m = boxes_m(seen)
    for i, j in np.argwhere(gaps_m(seen_m, seen_m) < 0.6).tolist():
        if (
            i < j
            and seen[i].label == seen[j].label
            and _shared(seen[i].thing.box, seen[j].thing.box, least_area=1) < 0.6
        ):
            matches[i].apart.add(matches[j].id)


def are_apart(one: Track, other: Track) -> bool:
    return one.id in other.apart or other.id in one.apart


def fit_in_one(one: Track, other: Track) -> bool:
    """A box around a row of chairs does not make them one chair."""
    plan_m = float(np.ptp([*one.box_m[:, :2], *other.box_m[:, :2]], axis=0).max())
    return one.kind.could_span(plan_m - one.shape.slack_m - other.shape.slack_m) or not other.kind.width_m


def _may_be_one(one: Track, other: Track) -> bool:
    if one is other:
        return False
    if one.shape.slack_m or other.shape.slack_m:  # where it is says little, so the label must agree
        return one.label == other.label
    return of_like_size(one.label, other.label)


def _merging_tolerance_m(one: Track, other: Track) -> float:
    """Two seen side by side must coincide. Other wide things get leeway: a bed's sides share little."""
    if are_apart(one, other):
        return max(tolerance_m(track) - track.shape.slack_m for track in (one, other))
    leeway = _LEEWAY if _are_wide(one, other) else 0
    return max(tolerance_m(one), tolerance_m(other)) + leeway * (one.kind.size_m or 0)


def _are_wide(one: Track, other: Track) -> bool:
    return one.label == other.label and one.kind.on_floor and not one.kind.width_m


def _shared_plan(one: Track, other: Track) -> float:
    """Two tables cannot stand in one place."""
    return _shared(one.box_m[:, :2].ravel().tolist(), other.box_m[:, :2].ravel().tolist(), least_area=1e-4)


def _shared(one: Sequence[float], other: Sequence[float], least_area: float) -> float:
    """The share of the smaller rectangle that lies in the other. Each is x0, y0, x1, y1."""
    (ax0, ay0, ax1, ay1), (bx0, by0, bx1, by1) = one, other
    shared = max(0, min(ax1, bx1) - max(ax0, bx0)) * max(0, min(ay1, by1) - max(ay0, by0))
    return shared / max(min((ax1 - ax0) * (ay1 - ay0), (bx1 - bx0) * (by1 - by0)), least_area)
