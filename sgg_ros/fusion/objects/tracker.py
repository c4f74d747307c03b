"""The object tracker: each view starts, updates, merges and ends tracks."""

import math
from collections import deque
from collections.abc import Collection, Iterable, Iterator

import numpy as np

from sgg_ros.fusion.loop_closure import Correction
from sgg_ros.fusion.objects import duplicates
from sgg_ros.fusion.objects.association import Pair, associate, associate_rays
from sgg_ros.fusion.objects.bearings import Ray
from sgg_ros.fusion.objects.existence import LATE_S, is_late
from sgg_ros.fusion.objects.negative_evidence import SEEN_THROUGH_M, weigh_misses
from sgg_ros.fusion.objects.overlap import boxes_m
from sgg_ros.fusion.objects.reidentification import match_departed, match_newer
from sgg_ros.fusion.objects.track import Track, Viewpoint
from sgg_ros.fusion.objects.track_table import TrackTable
from sgg_ros.fusion.relations import RelationVotes
from sgg_ros.fusion.settings import FusionSettings
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.graph.sighting import Sighting, sightings
from sgg_ros.graph.view import View
from sgg_ros.graph.vocabulary import kind_of

_SIGHT_M = 4.0  # tracks within this range of a point this far ahead are checked for misses; chosen
_REMEMBERED_DEPARTURES = 64  # the most tracks that are kept after they have left; chosen
_FURTHEST_M = 1000.0  # beyond any depth camera; the test also keeps out NaN
_MOVER_TIMEOUT_S = 5.0  # a person or a pet is dropped this long after its last sighting; chosen
_UNCONFIRMED_TIMEOUT_S = 300.0  # the same for a weak track that was never confirmed; chosen
_MAX_UNNAMED = 2000  # such tracks with a word vector that are kept; about 10 MB of a graph file


class Tracker:
    """Follows objects from view to view, starting with those of a saved graph."""

    def __init__(self, saved: SceneGraph, ids: Iterator[int], settings: FusionSettings) -> None:
        self._ids, self.settings = ids, settings
        self.tracks, self.votes = TrackTable(), RelationVotes()
        self._movers: set[Track] = set()
        self._newest_s = -math.inf
        self._confirmed: set[int] = set()  # the ids of tracks that have ever been confident
        # A thing that has left is kept unlisted for a while, so that it gets its id back if it reappears.
        self._departed = deque(Track.from_node(node, saved) for node in saved.departed)
        for track in self._departed:
            track.existence.leave()
        for node in saved.objects:
            self._confirmed.add(node.id)
            self.put(Track.from_node(node, saved))
        for node in saved.unnamed:
            self.put(Track.from_node(node, saved, is_listed=False))

    def update(self, view: View, keyframe: int) -> None:
        noise_m, stamp_s = self.settings.noise_m, view.graph.stamp_s
        seen = sightings(view, self.settings.has_floor, with_unnamed=True)
        seen = [each for each in seen if each.range_m + each.longest_m < _FURTHEST_M]

        # Match the sightings to tracks. Each sighting updates its track, or starts a new one.
        near = self.tracks.touching(boxes_m(seen)) if seen else []
        matches, spanned = associate(seen, near, stamp_s, noise_m)
        pairs = [(matches.get(index), each) for index, each in enumerate(seen)]
        if not is_late(stamp_s, self._newest_s):
            self._newest_s = stamp_s
        elif view.graph.is_surveyed:  # people and pets have moved on since this frame
            for track, each in pairs:
                if track and track.kind.moves:
                    track.opinions.see(each.thing)
            pairs = [(track, each) for track, each in pairs if not kind_of(each.label).moves]
            seen = [each for _, each in pairs]
        matched = [self._observe(track, each, view, keyframe) for track, each in pairs]
        track_of = {each.thing.id: track for each, (track, _) in zip(seen, matched, strict=True)}
        duplicates.mark_distinct(seen, track_of)
        track_of |= self._observe_rays(view, keyframe, set(track_of.values()))
        self.votes.add(view.graph.relations, track_of)

        # Use the depth: a track in clear view that was not detected loses evidence.
        ahead = self.tracks.within(_SIGHT_M + 0.5, view.eye_m + 0.85 * _SIGHT_M * view.map_from_camera[:3, 2])
        shifted = weigh_misses(ahead, set(track_of.values()), view, noise_m)
        self._follow_shifts({t: s for s in seen if (t := track_of[s.thing.id]) in shifted}, view, keyframe)

        # Merge tracks that are one object: those that one sighting spans, and those that now overlap.
        self._merge(pair for pair in spanned if not duplicates.are_distinct(*pair))
        near = [track for track in dict.fromkeys([*near, *track_of.values()]) if track in self.tracks]
        changed = [track for track, has_changed in matched if has_changed]
        self._merge(duplicates.overlapping(changed, near, noise_m))

        # Confirm the tracks that are now confident, and end those that have left or were mistakes.
        self._review([*ahead, *track_of.values(), *self._movers], stamp_s)

    def confident(self) -> list[Track]:
        """The tracks that the graph lists, by id."""
        tracks = [track for track in self.tracks if self.is_confident(track)]
        parts = duplicates.explained_away(tracks, self.settings.noise_m)
        return sorted((t for t in tracks if t.is_found or t not in parts), key=lambda track: track.id)

    def recognisable(self) -> list[Track]:
        """The tracks that have left, and would be known again by their embeddings."""
        return [t for t in self._departed if t.existence.has_left and t.appearance.mean is not None]

    def unnamed(self, listed: Collection[Track]) -> list[Track]:
        """The other tracks that words can find."""
        tracks = (t for t in self.tracks if t.opinions.word_vector is not None and not t.existence.has_left)
        return sorted((track for track in tracks if track not in listed), key=lambda track: track.id)

    def node(self, track: Track) -> Node:
        return track.node(self.settings.noise_m, self.settings.has_floor)

    def start(self, label: str, keyframe: int) -> Track:
        return Track(next(self._ids), label, keyframe)

    def confirm(self, track: Track) -> None:
        """Give the track its lasting id. One just like a thing that has left takes over that thing's id."""
        if track.id not in self._confirmed and (earlier := match_departed(track, reversed(self._departed))):
            self.end(earlier)
            track.id, track.first_keyframe = earlier.id, earlier.first_keyframe
        self._confirmed.add(track.id)

    def correct(self, correction: Correction) -> None:
        """Move each point with its keyframe, then merge the duplicates that the wrong poses had made."""
        moved = []
        for track in self.tracks:
            points_m, slack_m = correction.apply(track.points_m, track.sample.keyframes)
            if slack_m.any():
                track.correct_viewpoint(correction)
                track.sample.move(points_m, float(slack_m.mean()), track.kind)
                self.tracks.put(track)
                moved.append(track)
        for track in moved:
            near = self.tracks.touching(boxes_m([track]))
            self._merge(duplicates.overlapping([track], near, self.settings.noise_m))

    def prune(self, stamp_s: float) -> None:
        """End the old tracks that were never confirmed, and forget the ids of ended tracks."""
        unconfirmed = [track for track in self.tracks if track.id not in self._confirmed]
        unnamed = [track for track in unconfirmed if track.opinions.weight]
        for track in sorted(unnamed, key=lambda track: -track.existence.hits)[_MAX_UNNAMED:]:
            self.end(track)
        for track in unconfirmed:
            is_stale = abs(stamp_s - track.existence.last_seen_s) > _UNCONFIRMED_TIMEOUT_S
            is_weak = track.existence.hits < 2 or track.existence.evidence < 0
            if is_stale and is_weak and not track.opinions.weight:  # words can still find the others
                self.end(track)
        alive = {track.id for track in self.tracks}
        self._confirmed &= alive
        self.votes.keep(alive)
        for track in self.tracks:
            track.distinct_from &= alive

    def is_confident(self, track: Track) -> bool:
        return track.confidence >= self.settings.min_confidence and not track.existence.has_left

    def _observe(self, track: Track | None, seen: Sighting, view: View, keyframe: int) -> tuple[Track, bool]:
        """Update or start a track with a sighting. Returns the track, and whether its points changed."""
        if track is not None:
            was_unwatched = track.was_unwatched(view.graph.stamp_s)
            track.labels.allow_for_swap(seen.thing.scores, was_unwatched)
            if track.appearance.is_replaced_by(seen.thing, was_unwatched):
                self._displace(track)
                track = None
        track = track or self.start(seen.label, keyframe)
        is_new_spot = track.hit(seen.thing, view, keyframe, seen.longest_m)
        # More points from the same spot would crowd out the object's other sides.
        if is_new_spot or track.sample.sightings < 4 or track.kind.moves or track.sample.slack_m:
            track.blend(seen, keyframe)
            track.note_viewpoint(Viewpoint(tuple(view.eye_m[:2].tolist()), keyframe))
            self.put(track)
            return track, True
        return track, False

    def _observe_rays(self, view: View, keyframe: int, taken: set[Track]) -> dict[int, Track]:
        """Update tracks with objects that have no depth. Only a camera without any depth starts tracks so."""
        rays = [Ray.to(thing, view) for thing in view.graph.objects if not thing.has_depth]
        if not rays:
            return {}
        near = [track for track in self.tracks.within(3 * _SIGHT_M, view.eye_m) if track not in taken]
        matches, track_of = associate_rays(rays, near), {}
        for index, ray in enumerate(rays):
            if index in matches or (view.graph.depth_m is None and ray.range_m < 2 * _SIGHT_M):
                track = track_of[ray.thing.id] = matches.get(index) or self.start(ray.thing.label, keyframe)
                track.hit(ray.thing, view, keyframe)
                if not track.sample.sightings:
                    track.sample.aim(ray, track.kind, keyframe)
                    self.put(track)
        return track_of

    def _follow_shifts(self, seen_as: dict[Track, Sighting], view: View, keyframe: int) -> None:
        """Follow pushed objects: move the points that are now in empty space onto each track's sighting."""
        for track, sighting in seen_as.items():
            low_m, high_m = sighting.box_m
            outside_m = np.maximum(low_m - track.points_m, track.points_m - high_m).max(axis=1)
            is_astray = outside_m > 0.05 + 0.05 * track.kind.rough_size_m
            is_astray[is_astray] = view.free_behind_m(track.points_m[is_astray]) > SEEN_THROUGH_M
            if is_astray.any():
                track.sample.vacate(is_astray, sighting, keyframe)
                self.put(track)

    def put(self, track: Track) -> None:
        self.tracks.put(track)
        if track.kind.moves:
            self._movers.add(track)

    def _merge(self, pairs: Iterable[Pair]) -> None:
        for pair in pairs:
            if all(track in self.tracks for track in pair) and duplicates.fit_in_one(*pair):
                older, newer = sorted(pair, key=lambda track: (track.id not in self._confirmed, track.id))
                older.absorb(newer)
                self.put(older)
                self.end(newer)

    def _review(self, tracks: Iterable[Track], stamp_s: float) -> None:
        for track in dict.fromkeys(tracks):
            existence, is_confirmed = track.existence, track.id in self._confirmed
            if track not in self.tracks:
                continue
            has_walked_off = track.kind.moves and (
                existence.doubt > 0.3 or not -LATE_S < stamp_s - existence.last_seen_s <= _MOVER_TIMEOUT_S
            )
            if has_walked_off or existence.is_refuted or (existence.has_left and not is_confirmed):
                self.end(track)
            elif existence.has_left and track not in self._departed:
                self._depart(track)
            elif not is_confirmed and track.confidence >= self.settings.min_confidence:
                self.confirm(track)
        while len(self._departed) > _REMEMBERED_DEPARTURES:
            if (oldest := self._departed.popleft()).existence.has_left:
                self.end(oldest)

    def _depart(self, track: Track) -> None:
        self._departed.append(track)
        if later := match_newer(track, (t for t in self.tracks if t.id in self._confirmed)):
            self.end(track)
            self.votes.forget(later)
            later.id, later.first_keyframe = track.id, track.first_keyframe
            self._confirmed.add(later.id)

    def _displace(self, track: Track) -> None:
        """End a track because another object now stands in its place."""
        self.end(track)
        if track.id in self._confirmed:
            track.existence.leave()
            self._depart(track)

    def end(self, track: Track) -> None:
        if track in self.tracks:
            self.tracks.remove(track)
        self._movers.discard(track)
        self.votes.forget(track)
        if track in self._departed:
            self._departed.remove(track)
