"""Finding the tracks that are one object, or a part of another object."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy.spatial import KDTree

from sgg_ros.fusion.objects.association import Pair
from sgg_ros.fusion.objects.overlap import affinity, boxes_m, coverage, gaps_m, similar_size, stacked_m
from sgg_ros.fusion.objects.track import Track
from sgg_ros.graph.detection_model import FIRM_SCORE, quick_score
from sgg_ros.graph.sighting import Sighting

_MERGE_AFFINITY = 0.5  # tracks with a higher affinity are one object; tuned on generated homes
_PART_COVERAGE = 0.3  # how much of a known part, such as a pot, its whole must cover; tuned likewise
_OVERLAY_COVERAGE = 0.65  # the same for furniture that lies in other furniture; tuned likewise
_LARGEST_PLAN = 0.9, 1.6  # the width and length of wide furniture, over its usual size; chosen
_STRAYS = 6  # the points of two tracks that are left out at each side
_LEEWAY = 0.08  # more tolerance for wide furniture, as a share of its size; tuned likewise


def overlapping(changed: Sequence[Track], tracks: Sequence[Track], noise_m: float) -> Iterator[Pair]:
    """Pairs of tracks that occupy the same space, the likeliest first."""
    if not changed:
        return
    slack_m = np.maximum.outer([t.sample.slack_m for t in changed], [t.sample.slack_m for t in tracks])
    touching = np.argwhere(gaps_m(boxes_m(changed), boxes_m(tracks)) <= slack_m).tolist()
    pairs = [(changed[i], tracks[j]) for i, j in touching if _may_be_one(changed[i], tracks[j])]
    if not pairs:
        return
    ones, others = zip(*pairs, strict=True)
    sigmas_m = np.array([noise_m + _merging_tolerance_m(*pair) for pair in pairs])
    covers = coverage(stacked_m(ones)[:, :32].copy(), stacked_m(others), sigmas_m).tolist()
    alike = [
        max(
            affinity(cover[0], cover[1], float(one.label == other.label)),
            _shared_plan(one, other) if _are_wide(one, other) else 0,
        )
        for cover, (one, other) in zip(covers, pairs, strict=True)
    ]
    yield from (pairs[index] for index in np.argsort(alike)[::-1].tolist() if alike[index] > _MERGE_AFFINITY)


def explained_away(tracks: Sequence[Track], noise_m: float) -> set[Track]:
    """Tracks that are a part of another: the pot of a plant, or the end of a bed that passes for a chair."""
    may_be_part = np.array([bool(t.kind.part_of) or t.kind.on_floor for t in tracks], bool)
    near = KDTree(boxes_m(tracks).mean(axis=1)).query_pairs(1.2, output_type="ndarray")
    near = np.vstack([near, near[:, ::-1]])
    pairs = [(tracks[i], tracks[j]) for i, j in near[may_be_part[near[:, 0]]].tolist()]
    pairs = [pair for pair in pairs if _may_be_part(*pair)]
    if not pairs:
        return set()
    parts, wholes = zip(*pairs, strict=True)
    sigmas_m = np.array([noise_m + whole.tolerance_m for whole in wholes])
    covers = coverage(stacked_m(parts), stacked_m(wholes), sigmas_m)[:, 0]
    limits = [
        _PART_COVERAGE if part.kind.is_part_of(whole.label) else _OVERLAY_COVERAGE for part, whole in pairs
    ]
    return {part for part, cover, limit in zip(parts, covers, limits, strict=True) if cover > limit}


def mark_distinct(seen: Sequence[Sighting], track_of: Mapping[int, Track]) -> None:
    """Note the tracks that this image shows to be different objects, since their boxes overlap little."""
    seen = [each for each in seen if quick_score(each.thing, each.label) > FIRM_SCORE]  # others may be parts
    seen_m = boxes_m(seen)
    for i, j in np.argwhere(gaps_m(seen_m, seen_m) < 0.6).tolist():
        one, other = seen[i].thing, seen[j].thing
        if i < j and seen[i].label == seen[j].label and _shared(one.box, other.box, least_area=1) < 0.6:
            track_of[one.id].distinct_from.add(track_of[other.id].id)


def are_distinct(one: Track, other: Track) -> bool:
    return one.id in other.distinct_from or other.id in one.distinct_from


def fit_in_one(one: Track, other: Track) -> bool:
    """Whether one object could span both tracks. A box around a row of chairs does not make one chair."""
    plan_m = float(np.ptp([*one.box_m[:, :2], *other.box_m[:, :2]], axis=0).max())
    return one.kind.could_span(plan_m - one.sample.slack_m - other.sample.slack_m) or not other.kind.width_m


def _may_be_one(one: Track, other: Track) -> bool:
    if one is other:
        return False
    if one.sample.slack_m or other.sample.slack_m:  # the position is unsure, so the labels must agree
        return one.label == other.label
    return similar_size(one.label, other.label)


def _may_be_part(part: Track, whole: Track) -> bool:
    is_furniture = part.kind.on_floor and not part.kind.moves
    is_overlaid = is_furniture and whole.kind.solid and part.existence.hits < whole.existence.hits
    return is_overlaid or part.kind.is_part_of(whole.label)


def _merging_tolerance_m(one: Track, other: Track) -> float:
    """Distinct tracks must coincide to merge. Wide furniture gets leeway: a bed's sides share few points."""
    if are_distinct(one, other):
        return max(track.tolerance_m - track.sample.slack_m for track in (one, other))
    leeway = _LEEWAY if _are_wide(one, other) else 0
    return max(one.tolerance_m, other.tolerance_m) + leeway * (one.kind.size_m or 0)


def _are_wide(one: Track, other: Track) -> bool:
    return one.label == other.label and one.kind.on_floor and not one.kind.width_m


def _shared_plan(one: Track, other: Track) -> float:
    """How much the two footprints overlap: two tables cannot stand in one place.

    Tracks that only touch count as one too, such as the ends of a long table, if no image has shown both.
    """
    if not are_distinct(one, other):
        plan_m = np.vstack([one.points_m, other.points_m])[:, :2]
        along_m = np.sort(plan_m @ np.linalg.eigh(np.cov(plan_m.T))[1], axis=0)
        sides_m = along_m[-_STRAYS - 1] - along_m[_STRAYS]
        if (sides_m <= np.multiply(_LARGEST_PLAN, one.kind.rough_size_m)).all():
            return 1.0
    return _shared(one.box_m[:, :2].ravel().tolist(), other.box_m[:, :2].ravel().tolist(), least_area=1e-4)


def _shared(one: Sequence[float], other: Sequence[float], least_area: float) -> float:
    """The share of the smaller rectangle that lies in the other. Each is x0, y0, x1, y1."""
    (ax0, ay0, ax1, ay1), (bx0, by0, bx1, by1) = one, other
    shared = max(0, min(ax1, bx1) - max(ax0, bx0)) * max(0, min(ay1, by1) - max(ay0, by0))
    return shared / max(min((ax1 - ax0) * (ay1 - ay0), (bx1 - bx0) * (by1 - by0)), least_area)
