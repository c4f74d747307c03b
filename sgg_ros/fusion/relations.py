"""Relations between tracks. 3D geometry decides the spatial ones; the images vote on the others."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

import cv2
import numpy as np
from scipy.spatial import KDTree

from sgg_ros.arrays import Floats, compiled
from sgg_ros.fusion.objects.overlap import boxes_m
from sgg_ros.fusion.objects.track import Track
from sgg_ros.fusion.surfaces import Surface
from sgg_ros.fusion.surfaces.support import owners, resting
from sgg_ros.graph.local_graph import Relation
from sgg_ros.graph.spatial import ACTIONS

_TOP_SHARE = 0.3  # of hollow furniture's height, in which a thing that rests is on it; chosen
_NEXT_TO_M = 0.35  # the widest gap between the footprints of neighbours; chosen
_MIN_PATCH_POINTS = 12  # of a support, level with the underside of a thing on it; chosen
_FULL_PATCH_POINTS = 48  # from which such a patch counts in full; chosen
_AT_THE_TOP_M = 0.15  # the most that a thing's underside is from the top of its support's box; chosen
_OVERHANG_M = 0.08  # how far a thing's centre may be outside that patch, on furniture; chosen


class RelationVotes:
    """How often the images showed each relation between two tracks."""

    def __init__(self) -> None:
        self._votes: dict[int, Counter[tuple[str, int]]] = defaultdict(Counter)

    def add(self, relations: Iterable[Relation], track_of: Mapping[int, Track]) -> None:
        for relation in relations:
            if relation.subject in track_of and relation.object in track_of:
                subject, thing = track_of[relation.subject], track_of[relation.object]
                self._votes[subject.id][relation.predicate, thing.id] += 1

    def forget(self, track: Track) -> None:
        self._votes.pop(track.id, None)

    def keep(self, ids: Collection[int]) -> None:
        for votes in self._votes.values():
            for key in [key for key in votes if key[1] not in ids]:
                del votes[key]

    def share(self, subject: Track, predicate: str, thing: Track) -> float:
        looks = max(min(subject.existence.hits, thing.existence.hits), 1)
        return min(1.0, self._votes[subject.id][predicate, thing.id] / looks)

    def winners(self, tracks: Sequence[Track]) -> Iterator[Relation]:
        """For each pair that the images related more than once, what they said most often."""
        track_of = {track.id: track for track in tracks}
        ballots: dict[frozenset[int], Counter[tuple[int, str, int]]] = defaultdict(Counter)
        for subject in track_of:
            for (predicate, thing), count in self._votes[subject].items():
                if thing != subject and thing in track_of:
                    ballots[frozenset((subject, thing))][subject, predicate, thing] = count
        for ballot in ballots.values():
            if ballot.total() > 1:
                (subject, predicate, thing), _ = ballot.most_common(1)[0]
                share = self.share(track_of[subject], predicate, track_of[thing])
                yield Relation(subject, predicate, thing, round(share, 3))


def relate(
    tracks: Sequence[Track], surfaces: Sequence[Surface], votes: RelationVotes, source: str
) -> Iterable[Relation]:
    """The relations of the objects and surfaces, from the `source` that the setting `relations` names."""
    if source == "none":
        return ()
    if source == "images":
        return votes.winners(tracks)
    return _from_geometry(tracks, surfaces, votes if source == "both" else RelationVotes())


def _from_geometry(
    tracks: Sequence[Track], surfaces: Sequence[Surface], votes: RelationVotes
) -> Iterator[Relation]:
    pairs = list(_neighbours(tracks))
    owner_of, surface_of = dict(owners(tracks, surfaces)), dict(resting(tracks, surfaces))
    yield from (Relation(surface.node.id, "part of", owner.id, 1.0) for surface, owner in owner_of.items())
    yield from (Relation(thing.id, "on", surface.node.id, 1.0) for thing, surface in surface_of.items())
    owner_under = {thing: owner_of.get(surface) for thing, surface in surface_of.items()}
    strengths = {pair: _support(*pair, owner_under.get(pair[0]) is pair[1]) for pair in pairs}
    support_of = dict(sorted((pair for pair in pairs if strengths[pair] > 0), key=strengths.__getitem__))
    for small, large in pairs:
        if predicate := _spatial(small, large, support_of.get(small) is large):
            score = 0.7 + 0.3 * votes.share(small, predicate, large)
            yield Relation(small.id, predicate, large.id, round(score, 3))
        for subject, thing in (small, large), (large, small):
            for action in ACTIONS if subject.label == "person" else ():
                if (share := votes.share(subject, action, thing)) > 0.5:
                    yield Relation(subject.id, action, thing.id, round(share, 3))


def _neighbours(tracks: Sequence[Track]) -> Iterator[tuple[Track, Track]]:
    """Pairs that are close in plan, the smaller one first. A lamp may be wider than its nightstand."""
    plans_m = boxes_m(tracks)[..., :2]
    centres_m, widths_m = plans_m.mean(axis=1), np.linalg.norm(plans_m[:, 1] - plans_m[:, 0], axis=1)
    ranks = np.lexsort((widths_m, [track.kind.is_furniture for track in tracks])).argsort().tolist()
    around = KDTree(centres_m).query_ball_point(centres_m, widths_m + _NEXT_TO_M, return_sorted=True)
    for large, near in enumerate(around):
        yield from ((tracks[small], tracks[large]) for small in near if ranks[small] < ranks[large])


def _spatial(small: Track, large: Track, rests_on_it: bool) -> str | None:
    (x0_m, y0_m, low_m), (x1_m, y1_m, high_m) = small.box_m.tolist()
    (left_m, near_m, bottom_m), (right_m, far_m, top_m) = large.box_m.tolist()
    x_m, y_m = (x0_m + x1_m) / 2, (y0_m + y1_m) / 2
    in_line = not small.kind.on_floor and left_m < x_m < right_m and near_m < y_m < far_m
    # A bowl's rim hides the lower part of what is in it; what is as high on a microwave stands on top.
    rim_m = top_m + (0.03 if (large.kind.size_m or 0) < 0.35 else -0.03)
    if large.kind.is_furniture and rests_on_it:  # the top of a cabinet's box is less exact than that
        rim_m = top_m - _TOP_SHARE * (top_m - bottom_m)
    if in_line and large.kind.hollow and bottom_m < (low_m + high_m) / 2 and low_m < rim_m:
        return "in"
    if rests_on_it:
        return "on"
    if in_line and low_m > top_m:
        return "above"
    if in_line and large.kind.on_floor and high_m < np.median(large.points_m[:, 2]) - 0.15:
        return "under"
    apart_m = math.hypot(max(x0_m - right_m, left_m - x1_m, 0), max(y0_m - far_m, near_m - y1_m, 0))
    return "next to" if apart_m < _NEXT_TO_M and max(low_m - top_m, bottom_m - high_m) < 0.1 else None


def _support(small: Track, large: Track, owns_its_surface: bool) -> float:
    """How strongly `large` seems to carry `small`, by three signs of up to 1 each; 0 without any."""
    strength = min(_patch_under(small, large) / _FULL_PATCH_POINTS, 1)
    if large.kind.is_furniture and not (small.kind.on_floor or large.kind.moves):
        (x0_m, y0_m, low_m), (x1_m, y1_m, _) = small.box_m.tolist()
        (left_m, near_m, _), (right_m, far_m, top_m) = large.box_m.tolist()
        x_m, y_m = (x0_m + x1_m) / 2, (y0_m + y1_m) / 2
        if max(left_m - x_m, x_m - right_m, near_m - y_m, y_m - far_m) < _OVERHANG_M:
            is_flat_on_top = not (large.kind.width_m or small.kind.is_furniture)
            strength += owns_its_surface + is_flat_on_top * max(1 - abs(low_m - top_m) / _AT_THE_TOP_M, 0)
    return strength


def _patch_under(small: Track, large: Track) -> int:
    """How many points of `large` form a level patch around the underside of `small`."""
    if small.kind.on_floor or (large.kind.size_m or 1.0) < 1.5 * (small.kind.size_m or 0.1):
        return 0
    (x0_m, y0_m, low_m), (x1_m, y1_m, _) = small.box_m.tolist()
    centre_m = (x0_m + x1_m) / 2, (y0_m + y1_m) / 2
    if len(patch_m := _patch_m(large.points_m, low_m, *centre_m)) < _MIN_PATCH_POINTS:
        return 0
    inside_m = cv2.pointPolygonTest(cv2.convexHull(patch_m), centre_m, True)
    return len(patch_m) if inside_m > (-_OVERHANG_M if large.kind.is_furniture else 0.0) else 0


@compiled
def _patch_m(points_m: Floats, height_m: float, x_m: float, y_m: float) -> Floats:
    """The plan of the points at about this height; none if they all lie well to one side of x and y."""
    patch_m, count = np.empty((len(points_m), 2), np.float32), 0
    left_m = right_m = near_m = far_m = -np.inf
    for point_m in points_m:
        if -0.05 < height_m - point_m[2] < 0.1:
            patch_m[count, 0], patch_m[count, 1], count = point_m[0], point_m[1], count + 1
            left_m, right_m = max(left_m, x_m - point_m[0]), max(right_m, point_m[0] - x_m)
            near_m, far_m = max(near_m, y_m - point_m[1]), max(far_m, point_m[1] - y_m)
    return patch_m[: count if min(left_m, right_m, near_m, far_m) > -1.1 * _OVERHANG_M else 0]
