"""Relations between tracks. 3D geometry decides the spatial ones; the images vote on the others."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

import cv2
import numpy as np
from scipy.spatial import KDTree

from sgg_ros.fusion.overlap import boxes_m
from sgg_ros.fusion.support import owners, resting
from sgg_ros.fusion.surfaces import Surface
from sgg_ros.fusion.track import Track
from sgg_ros.graph.local_graph import Relation

_NEXT_TO_M = 0.35
_ACTIONS = ("hold", "wear", "ride", "carry", "sit on", "use")


class RelationVotes:
    """How often the images showed each relation between two tracks."""

    def __init__(self) -> None:
        self._votes: dict[int, Counter[tuple[str, int]]] = defaultdict(Counter)

    def add(self, relations: Iterable[Relation], track_of: Mapping[int, Track]) -> None:
        for relation in relations:
            if relation.subject in track_of and relation.object in track_of:
                self._votes[track_of[relation.subject].id][
                    relation.predicate, track_of[relation.object].id
                ] += 1

    def forget(self, track: Track) -> None:
        self._votes.pop(track.id, None)

    def keep(self, ids: Collection[int]) -> None:
        for votes in self._votes.values():
            for key in [key for key in votes if key[1] not in ids]:
                del votes[key]

    def share(self, subject: Track, predicate: str, thing: Track) -> float:
        return min(
            1.0,
            self._votes[subject.id][predicate, thing.id]
            / max(min(subject.existence.hits, thing.existence.hits), 1),
        )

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
    tracks: Sequence[Track], surfaces: Sequence[Surface], votes: RelationVotes, source: str = "both"
) -> Iterable[Relation]:
    """`source` is the setting `relations`."""
    if source == "none":
        return ()
    if source == "images":
        return votes.winners(tracks)
    return _from_geometry(tracks, surfaces, votes if source == "both" else RelationVotes())


def _from_geometry(
    tracks: Sequence[Track], surfaces: Sequence[Surface], votes: RelationVotes
) -> Iterator[Relation]:
    pairs = list(_neighbours(tracks))
    supports = sorted(((patch, pair) for pair in pairs if (patch := _patch_under(*pair))), key=lambda s: s[0])
    support_of = dict(pair for _, pair in supports)
    owner_of = dict(owners(tracks, surfaces))
    yield from (Relation(surface.node.id, "part of", owner.id, 1.0) for surface, owner in owner_of.items())
    for thing, surface in resting(tracks, surfaces):
        yield Relation(thing.id, "on", surface.node.id, 1.0)
        if surface in owner_of:
            support_of[thing] = owner_of[surface]
    for small, large in pairs:
        if predicate := _spatial(small, large, support_of.get(small) is large):
            score = 0.7 + 0.3 * votes.share(small, predicate, large)
            yield Relation(small.id, predicate, large.id, round(score, 3))
        for subject, thing in (small, large), (large, small):
            for action in _ACTIONS if subject.label == "person" else ():
                if (share := votes.share(subject, action, thing)) > 0.5:
                    yield Relation(subject.id, action, thing.id, round(share, 3))


def _neighbours(tracks: Sequence[Track]) -> Iterator[tuple[Track, Track]]:
    """Pairs that are close in plan, the one with the smaller footprint first."""
    plans_m = boxes_m(tracks)[..., :2]
    centres_m, widths_m = plans_m.mean(axis=1), np.linalg.norm(plans_m[:, 1] - plans_m[:, 0], axis=1)
    for large, near in enumerate(KDTree(centres_m).query_ball_point(centres_m, widths_m + _NEXT_TO_M)):
        for small in sorted(near):
            if (widths_m[small], small) < (widths_m[large], large):
                yield tracks[small], tracks[large]


def _spatial(small: Track, large: Track, rests_on_it: bool) -> str | None:
    (low_m, high_m), (large_low_m, large_high_m) = small.box_m, large.box_m
    centre_m = (low_m + high_m) / 2
    in_line = not small.kind.on_floor and ((large_low_m < centre_m) & (centre_m < large_high_m))[:2].all()
    # A bowl's rim hides the lower part of what is in it; what is as high on a microwave stands on top.
    rim_m = large_high_m[2] + (0.03 if (large.kind.size_m or 0) < 0.35 else -0.03)
    if in_line and large.kind.hollow and large_low_m[2] < centre_m[2] and low_m[2] < rim_m:
        return "in"
    if rests_on_it:
        return "on"
    if in_line and low_m[2] > large_high_m[2]:
        return "above"
    if in_line and large.kind.on_floor and high_m[2] < np.median(large.points_m[:, 2]) - 0.15:
        return "under"
    gaps_m = np.maximum(low_m - large_high_m, large_low_m - high_m).clip(0)
    return "next to" if np.hypot(*gaps_m[:2]) < _NEXT_TO_M and gaps_m[2] < 0.1 else None


def _patch_under(small: Track, large: Track) -> int:
    """How many points of `large` form a level patch around the underside of `small`."""
    if small.kind.on_floor or (large.kind.size_m or 1.0) < 1.5 * (small.kind.size_m or 0.1):
        return 0
    below_m = small.box_m[0, 2] - large.points_m[:, 2]
    patch_m = large.points_m[(below_m > -0.05) & (below_m < 0.1), :2].astype(np.float32)
    if len(patch_m) < 12:
        return 0
    inside_m = cv2.pointPolygonTest(cv2.convexHull(patch_m), small.box_m[:, :2].mean(axis=0).tolist(), True)
    return len(patch_m) if inside_m > (-0.08 if large.kind.is_furniture else 0.0) else 0
