"""The places where searches have found things, and the tracks that those finds confirm."""

import math
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from sgg_ros.arrays import Floats, Ints
from sgg_ros.fusion.loop_closure import NO_KEYFRAME, Correction
from sgg_ros.fusion.objects.overlap import similar_size
from sgg_ros.fusion.objects.track import Track
from sgg_ros.fusion.objects.tracker import Tracker
from sgg_ros.graph.scene_graph import PastFind, SceneGraph
from sgg_ros.graph.vocabulary import common_name, kind_of, plain_words
from sgg_ros.sensing.poses import gap_to_box_m

_MAX_FINDS_PER_LABEL = 50  # older finds are forgotten; chosen
_AT_THE_FIND_M = 0.2  # a track this close to a find may be the thing that was found; estimate
_FOUND_CONFIDENCE = 0.9  # what a find gives to a track that the graph does not list yet; chosen


@dataclass(eq=False)
class _AnchoredFind:
    """A find as the search `noted` it, which identifies it, and as it is `now` after pose corrections."""

    noted: PastFind
    now: PastFind
    keyframe: int


class Finds:
    """The newest finds of each label, oldest first, starting with those of a saved graph."""

    def __init__(self, saved: SceneGraph, tracker: Tracker) -> None:
        self._tracker = tracker
        self._entries: list[_AnchoredFind] = []
        self._counts = Counter[str]()
        for find in saved.finds:
            self._add(find, NO_KEYFRAME)
        for track in filter(None, map(self._track_at, self.all)):
            track.is_found = True

    @property
    def all(self) -> tuple[PastFind, ...]:
        return tuple(entry.now for entry in self._entries)

    @property
    def keyframes(self) -> Ints:
        return np.array([entry.keyframe for entry in self._entries], int)

    def confirm(self, find: PastFind, keyframe: int, stamp_s: float) -> None:
        """Store the find and make its track confident, since a search may be sure before fusion is."""
        tracker, track = self._tracker, self._track_at(find)
        if track is None:
            track = tracker.start(find.label, keyframe)
            track.sample.place(np.array(find.position), np.full(3, track.kind.rough_size_m / 2), keyframe)
            track.existence.last_seen_s = stamp_s
        is_likely = find.label in track.labels.votes and similar_size(find.label, track.label)
        label = find.label if is_likely else track.label
        if track not in tracker.tracks or track.label != label or not tracker.is_confident(track):
            track.vouch(label, max(_FOUND_CONFIDENCE, tracker.settings.min_confidence))
        track.is_found = True
        tracker.put(track)
        tracker.confirm(track)
        self._add(find, int(track.sample.keyframes.max()))

    def retract(self, find: PastFind) -> None:
        """Forget a rejected find. Its track keeps only the evidence that came from views."""
        if entry := next((entry for entry in reversed(self._entries) if entry.noted == find), None):
            self._remove(entry)
            if track := self._track_at(entry.now):
                track.retract()
                if not track.existence.hits:
                    self._tracker.end(track)

    def correct(self, correction: Correction) -> None:
        points_m = np.reshape([entry.now.position for entry in self._entries], (-1, 3))
        points_m, slack_m = correction.apply(points_m, self.keyframes)
        for index in np.flatnonzero(slack_m).tolist():
            entry = self._entries[index]
            entry.now = replace(entry.now, position=tuple(points_m[index].round(3).tolist()))

    def _add(self, find: PastFind, keyframe: int) -> None:
        self._entries.append(_AnchoredFind(find, find, keyframe))
        self._counts[find.label] += 1
        if self._counts[find.label] > _MAX_FINDS_PER_LABEL:
            self._remove(next(entry for entry in self._entries if entry.now.label == find.label))

    def _remove(self, entry: _AnchoredFind) -> None:
        self._entries.remove(entry)
        self._counts[entry.now.label] -= 1

    def _track_at(self, find: PastFind) -> Track | None:
        """The track of the thing found: by the find's label, or else by the label that it was seen under.

        A name such as "my mug" is no class. If nothing says what it was seen as, it is what lies there.
        Other things lie on furniture, so "dad's table" must then have been taken for a table.
        """
        point_m, seen_as = np.array(find.position), find.seen_as or _furniture_in(find.label)
        for label in filter(None, (find.label, seen_as)):
            if track := self._labelled_at(point_m, label):
                return track
        kind = kind_of(find.label)
        is_name = kind.size_m is None or common_name(find.label) != find.label
        if not is_name or kind_of(seen_as).is_furniture:
            return None
        around = self._tracker.tracks.within(_AT_THE_FIND_M, point_m)
        gaps_m = {t: math.dist(point_m, t.box_m.mean(axis=0)) for t in around if t.kind.is_portable}
        return self._likeliest(gaps_m, find.label)

    def _labelled_at(self, point_m: Floats, label: str) -> Track | None:
        """The likeliest of the tracks at this point that were ever detected with this label."""
        name, radius_m = common_name(label), _AT_THE_FIND_M + kind_of(label).rough_size_m
        gaps_m = {
            track: float(gap_to_box_m(point_m, track.box_m.mean(axis=0), np.ptp(track.box_m, axis=0)))
            for track in self._tracker.tracks.within(radius_m, point_m)
            if name in map(common_name, track.labels.votes) and similar_size(label, track.label)
        }
        return self._likeliest(gaps_m, label)

    def _likeliest(self, gaps_m: dict[Track, float], label: str) -> Track | None:
        """The best track at the find: one with this label, then a confident one, then the nearest."""
        near = (track for track, gap_m in gaps_m.items() if gap_m < _AT_THE_FIND_M)
        is_confident = self._tracker.is_confident
        return min(near, key=lambda t: (t.label != label, not is_confident(t), gaps_m[t]), default=None)


def _furniture_in(name: str) -> str:
    """The label of the furniture that a name ends in, as "dad's old desk" does; empty if there is none."""
    label = common_name(plain_words(name).rpartition(" ")[2])
    return label if kind_of(label).on_floor and not kind_of(label).moves else ""
