"""The object layer: tracks are started, fed, doubted, merged and ended."""

import math
from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.fusion.loop_closure import Correction
from sgg_ros.fusion.objects.association import Pair, associate, associate_rays
from sgg_ros.fusion.objects.bearings import Ray
from sgg_ros.fusion.objects.duplicates import are_apart, doubles, explained_away, fit_in_one, note_look_alikes
from sgg_ros.fusion.objects.existence import LATE_S
from sgg_ros.fusion.objects.negative_evidence import SEEN_THROUGH_M, weigh_looks
from sgg_ros.fusion.objects.overlap import boxes_m, of_like_size, outside_m, stacked_m
from sgg_ros.fusion.objects.reidentification import earlier_self, later_self
from sgg_ros.fusion.objects.track import Track
from sgg_ros.fusion.objects.track_table import TrackTable
from sgg_ros.fusion.relations import RelationVotes
from sgg_ros.fusion.settings import FusionSettings
from sgg_ros.graph.local_graph import LocalObject
from sgg_ros.graph.scene_graph import PastFind
from sgg_ros.graph.sighting import Sighting, sightings
from sgg_ros.graph.view import View
from sgg_ros.graph.vocabulary import common_name, kind_of, plain_words
from sgg_ros.sensing.poses import gap_to_box_m

_SIGHT_M = 4.0  # tracks this close to a point this far ahead of the camera are looked for
_REMEMBERED_DEPARTURES = 64
_FURTHEST_M = 1000.0  # beyond any depth camera; the test also keeps out NaN
_MOVER_LINGERS_S = 5.0
_GLIMPSE_LINGERS_S = 300.0
_AT_THE_FIND_M = 0.2
_FOUND_CONFIDENCE = 0.9


class Objects:
    def __init__(self, settings: FusionSettings, ids: Iterator[int]) -> None:
        self._settings, self._ids = settings, ids
        self.tracks, self.votes = TrackTable(), RelationVotes()
        self._movers: set[Track] = set()
        self._announced: set[int] = set()
        # A thing that has left stays a while, unlisted, so that it has its id again wherever it turns up.
        self._departed: deque[Track] = deque()

    def confident(self) -> list[Track]:
        tracks = [track for track in self.tracks if self._is_sure_of(track)]
        parts = explained_away(tracks, self._settings.noise_m)
        return sorted((t for t in tracks if t.is_found or t not in parts), key=lambda track: track.id)

    def recognisable(self) -> list[Track]:
        """Those that have left, and would be known again by their embeddings."""
        return [t for t in self._departed if t.existence.has_left and t.appearance.mean is not None]

    def restore(self, tracks: Iterable[Track], departed: Iterable[Track], finds: Iterable[PastFind]) -> None:
        for track in departed:
            track.existence.leave()
            self._departed.append(track)
        for track in tracks:
            self._announced.add(track.id)
            self._put(track)
        for find in finds:
            if found := self._track_at(find):
                found.is_found = True

    def update(self, view: View, keyframe: int) -> None:
        noise_m = self._settings.noise_m
        seen = [s for s in sightings(view, self._settings.has_floor) if s.range_m + s.longest_m < _FURTHEST_M]
        near = self.tracks.touching(boxes_m(seen), 1.5) if seen else []
        matches, spanned = associate(seen, near, view.graph.stamp_s, noise_m)
        changed = [s.thing.id for i, s in enumerate(seen) if self._feed(matches, i, s, view, keyframe)]
        track_of = {sighting.thing.id: matches[index] for index, sighting in enumerate(seen)}
        note_look_alikes(seen, matches)
        track_of |= self._feed_rays(view, keyframe, set(matches.values()))
        self.votes.add(view.graph.relations, track_of)

        ahead = self.tracks.within(_SIGHT_M + 0.5, view.eye_m + 0.85 * _SIGHT_M * view.map_from_camera[:3, 2])
        shifted = weigh_looks(ahead, set(track_of.values()), view, noise_m)
        self._follow_shifts({t: seen[i] for i, t in matches.items() if t in shifted}, view, keyframe)
        self._merge(pair for pair in spanned if not are_apart(*pair))
        near = [track for track in dict.fromkeys([*near, *track_of.values()]) if track in self.tracks]
        self._merge(doubles([track_of[id] for id in changed], near, noise_m))
        self._review([*ahead, *track_of.values(), *self._movers], view.graph.stamp_s)

    def confirm(self, find: PastFind, keyframe: int, stamp_s: float) -> Track:
        """A search weighs sightings for one label, and may be sure of a thing before fusion is."""
        track = self._track_at(find)
        if track is None:
            track = Track(next(self._ids), find.label, keyframe)
            track.shape.place(np.array(find.position), np.full(3, track.kind.rough_size_m / 2), keyframe)
            track.existence.last_seen_s = stamp_s
        is_likely = find.label in track.labels.votes and of_like_size(find.label, track.label)
        label = find.label if is_likely else track.label
        if track not in self.tracks or track.label != label or not self._is_sure_of(track):
            track.vouch(label, max(_FOUND_CONFIDENCE, self._settings.min_confidence))
        track.is_found = True
        self._put(track)
        if track.id not in self._announced:
            self._announce(track)
        return track

    def retract(self, find: PastFind) -> None:
        """Of a rejected find, only what the views have shown is left."""
        if track := self._track_at(find):
            track.retract()
            track.is_found = False
            if not track.existence.hits:
                self._end(track)

    def correct(self, correction: Correction) -> None:
        """Move each point with its keyframe, then join what the wrong poses had doubled."""
        moved = []
        for track in self.tracks:
            points_m, slack_m = correction.apply(track.points_m, track.shape.keyframes)
            if slack_m.any():
                track.shape.move(points_m, float(slack_m.mean()), track.kind)
                self.tracks.put(track)
                moved.append(track)
        for track in moved:
            self._merge(doubles([track], self.tracks.touching(boxes_m([track]), 1.5), self._settings.noise_m))

    def sweep(self, stamp_s: float) -> None:
        """Let go of what nothing has borne out, so that memory stays flat."""
        for track in list(self.tracks):
            is_stale = abs(stamp_s - track.existence.last_seen_s) > _GLIMPSE_LINGERS_S
            if (
                is_stale
                and track.id not in self._announced
                and (track.existence.hits < 2 or track.existence.evidence < 0)
            ):
                self._end(track)
        alive = {track.id for track in self.tracks}
        self._announced &= alive
        self.votes.keep(alive)
        for track in self.tracks:
            track.apart &= alive

    def _is_sure_of(self, track: Track) -> bool:
        return track.confidence >= self._settings.min_confidence and not track.existence.has_left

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
        around = self.tracks.within(_AT_THE_FIND_M, point_m)
        gaps_m = {t: math.dist(point_m, t.box_m.mean(axis=0)) for t in around if t.kind.is_portable}
        return self._likeliest(gaps_m, find.label)

    def _labelled_at(self, point_m: Floats, label: str) -> Track | None:
        """Of the tracks there that were ever taken for such a thing."""
        gaps_m = {
            track: float(gap_to_box_m(point_m, track.box_m.mean(axis=0), np.ptp(track.box_m, axis=0)))
            for track in self.tracks.within(_AT_THE_FIND_M + kind_of(label).rough_size_m, point_m)
            if common_name(label) in map(common_name, track.labels.votes) and of_like_size(label, track.label)
        }
        return self._likeliest(gaps_m, label)

    def _likeliest(self, gaps_m: dict[Track, float], label: str) -> Track | None:
        """Of those at the find: by its label first, and then the nearest."""
        near = (track for track, gap_m in gaps_m.items() if gap_m < _AT_THE_FIND_M)
        return min(near, key=lambda t: (t.label != label, not self._is_sure_of(t), gaps_m[t]), default=None)

    def _feed(
        self, matches: dict[int, Track], index: int, sighting: Sighting, view: View, keyframe: int
    ) -> bool:
        """Returns whether the track's shape changed. Staring would wear away its other sides."""
        if (known := matches.get(index)) is not None:
            was_unwatched = known.was_unwatched(view.graph.stamp_s)
            known.labels.allow_for_swap(sighting.thing.scores, was_unwatched)
            if known.appearance.is_replaced_by(sighting.thing, was_unwatched):
                self._displace(known)
                known = None
        track = matches[index] = self._hit(known, sighting.thing, keyframe, sighting.longest_m)
        is_new_spot = track.existence.hit(
            sighting.score,
            kind_of(sighting.label).size_fit(sighting.longest_m),
            tuple(view.eye_m.tolist()),
            view.graph.stamp_s,
        )
        if is_changed := bool(
            is_new_spot or track.shape.sightings < 4 or track.kind.moves or track.shape.slack_m
        ):
            track.blend(sighting, keyframe)
            self._put(track)
        return is_changed

    def _feed_rays(self, view: View, keyframe: int, taken: set[Track]) -> dict[int, Track]:
        """A depth camera's objects without depth (glass, far away) support tracks, but start none."""
        rays = [Ray.to(thing, view) for thing in view.graph.objects if not thing.has_depth]
        if not rays:
            return {}
        near = [track for track in self.tracks.within(3 * _SIGHT_M, view.eye_m) if track not in taken]
        matches, track_of = associate_rays(rays, near), {}
        for index, ray in enumerate(rays):
            if index in matches or (view.graph.depth_m is None and ray.range_m < 2 * _SIGHT_M):
                track = track_of[ray.thing.id] = self._hit(matches.get(index), ray.thing, keyframe)
                track.existence.hit(ray.thing.score, 1.0, tuple(view.eye_m.tolist()), view.graph.stamp_s)
                if not track.shape.sightings:
                    track.shape.aim(ray, track.kind, keyframe)
                    self._put(track)
        return track_of

    def _follow_shifts(self, seen_as: dict[Track, Sighting], view: View, keyframe: int) -> None:
        """The points of these tracks that are now in thin air go to where each is seen."""
        if not seen_as:
            return
        points_m, sizes_m = stacked_m(list(seen_as)), np.array([t.kind.rough_size_m for t in seen_as])
        is_astray = outside_m(points_m, boxes_m(list(seen_as.values()))) > 0.05 + 0.05 * sizes_m[:, None]
        is_astray[is_astray] = view.free_behind_m(points_m[is_astray]) > SEEN_THROUGH_M
        for (track, sighting), slots, has_any in zip(
            seen_as.items(), is_astray, is_astray.any(axis=1), strict=True
        ):
            if has_any:
                track.shape.vacate(slots, sighting, keyframe)
                self._put(track)

    def _hit(
        self, track: Track | None, thing: LocalObject, keyframe: int, longest_m: float | None = None
    ) -> Track:
        track = track or Track(next(self._ids), thing.label, keyframe)
        if track.appearance.see(thing):
            track.last_keyframe = keyframe
        track.labels.vote(thing.scores, thing.attributes.get("color"), longest_m)
        return track

    def _put(self, track: Track) -> None:
        self.tracks.put(track)
        if track.kind.moves:
            self._movers.add(track)

    def _merge(self, pairs: Iterable[Pair]) -> None:
        for pair in pairs:
            if all(track in self.tracks for track in pair) and fit_in_one(*pair):
                older, newer = sorted(pair, key=lambda track: (track.id not in self._announced, track.id))
                older.absorb(newer)
                self._put(older)
                self._end(newer)

    def _review(self, tracks: Iterable[Track], stamp_s: float) -> None:
        for track in dict.fromkeys(tracks):
            existence, is_announced = track.existence, track.id in self._announced
            if track not in self.tracks:
                continue
            has_walked_off = track.kind.moves and (
                existence.doubt > 0.3 or not -LATE_S < stamp_s - existence.last_seen_s <= _MOVER_LINGERS_S
            )
            if has_walked_off or existence.is_refuted or (existence.has_left and not is_announced):
                self._end(track)
            elif existence.has_left and track not in self._departed:
                self._depart(track)
            elif not is_announced and track.confidence >= self._settings.min_confidence:
                self._announce(track)
        while len(self._departed) > _REMEMBERED_DEPARTURES:
            if (oldest := self._departed.popleft()).existence.has_left:
                self._end(oldest)

    def _announce(self, track: Track) -> None:
        """A new thing just like one that has left is taken to be that one, moved."""
        if earlier := earlier_self(track, reversed(self._departed)):
            self._end(earlier)
            track.id, track.first_keyframe = earlier.id, earlier.first_keyframe
        self._announced.add(track.id)

    def _depart(self, track: Track) -> None:
        self._departed.append(track)
        if later := later_self(track, (t for t in self.tracks if t.id in self._announced)):
            self._end(track)
            self.votes.forget(later)
            later.id, later.first_keyframe = track.id, track.first_keyframe
            self._announced.add(later.id)

    def _displace(self, track: Track) -> None:
        """Its place is another's now."""
        self._end(track)
        if track.id in self._announced:
            track.existence.leave()
            self._depart(track)

    def _end(self, track: Track) -> None:
        if track in self.tracks:
            self.tracks.remove(track)
        self._movers.discard(track)
        self.votes.forget(track)
        if track in self._departed:
            self._departed.remove(track)


def _furniture_in(name: str) -> str:
    """The label of the furniture that a name ends in, as "dad's old desk" does; empty if there is none."""
    label = common_name(plain_words(name).rpartition(" ")[2])
    return label if kind_of(label).on_floor and not kind_of(label).moves else ""
