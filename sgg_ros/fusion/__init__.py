"""Views to one global scene graph of objects, surfaces, rooms and the building."""

import itertools
import math
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.fusion.finds import Finds
from sgg_ros.fusion.loop_closure import NO_KEYFRAME, Correction, Keyframes
from sgg_ros.fusion.objects.track import Track
from sgg_ros.fusion.objects.tracker import Objects
from sgg_ros.fusion.relations import relate
from sgg_ros.fusion.rooms import Rooms
from sgg_ros.fusion.settings import FusionSettings
from sgg_ros.fusion.surfaces import Surfaces
from sgg_ros.graph.scene_graph import PastFind, SceneGraph
from sgg_ros.graph.view import View
from sgg_ros.sensing.occupancy import OccupancyMap

__all__ = ["Fusion", "FusionSettings"]

_KEYFRAMES_A_SWEEP = 500
_SAVED_POINTS = 64


class Fusion:
    def __init__(self, settings: FusionSettings | None = None, frame_id: str = "map") -> None:
        self._settings, self._frame_id = settings or FusionSettings(), frame_id
        self._ids = itertools.count(1)
        self._map: OccupancyMap | None = None
        self._map_has_changed = False
        self._graph: SceneGraph | None
        self.restore(SceneGraph(frame_id))

    def update(self, view: View) -> None:
        """Views may come from several cameras, told apart by their frame ids, and out of order."""
        if not all(
            pose is None or np.isfinite(pose).all() for pose in (view.map_from_camera, view.map_from_odom)
        ):
            raise InputError(f"the pose of {view.graph.frame_id!r} at {view.graph.stamp_s} s is not finite")
        if not self._is_new(view):
            return
        self._correct(self._keyframes.jump(view, self._is_slam()))
        keyframe = self._keyframes.add(view)
        if not view.graph.is_blank:  # or every object would be missed in the dark, and forgotten
            self._objects.update(view, keyframe)
        self._surfaces.update(view, keyframe)
        if keyframe % _KEYFRAMES_A_SWEEP == 0:
            self._objects.sweep(view.graph.stamp_s)
            of_tracks = (track.shape.keyframes for track in self._objects.tracks)
            anchors = np.concatenate([self._surfaces.keyframes, self._finds.keyframes, *of_tracks])
            self._keyframes.keep(set(np.unique(anchors).tolist()))
        self._graph = None

    def set_map(self, occupancy: OccupancyMap) -> None:
        """The rooms come from the map."""
        if self._map and self._map.is_same(occupancy):
            return
        self._map_has_changed, self._map = self._map is not None, occupancy
        self._rooms_are_stale, self._graph = True, None

    def follow_trajectory(self, stamps_s: Floats, map_from_odom: Floats, cameras: Collection[str]) -> None:
        """Move what these cameras saw to where SLAM now says that it was. See `Keyframes.follow`."""
        self._correct(self._keyframes.follow(stamps_s, map_from_odom, cameras))

    def note_find(self, find: PastFind, rejected: bool = False) -> None:
        """Keep a search's find with the graph, where the thing is then an object. Or take it back."""
        if not rejected:
            stamp_s = max((view.graph.stamp_s for view in self._last_views.values()), default=0.0)
            track = self._objects.confirm(find, self._keyframes.count, stamp_s)
            self._finds.add(find, int(track.shape.keyframes.max()))
        elif kept := self._finds.take_back(find):
            self._objects.retract(kept)
        self._graph = None

    def graph(self) -> SceneGraph:
        if self._graph is None:
            if self._map and self._rooms_are_stale:
                self._rooms.cut(self._map)
                self._rooms_are_stale = False
            settings, tracks, surfaces = self._settings, self._objects.confident(), self._surfaces.surfaces()
            contents = [
                *(t.node(settings.noise_m, settings.has_floor) for t in tracks),
                *(s.node for s in surfaces),
            ]
            rooms, in_rooms = self._rooms.layers(contents)
            points_m = {
                track.id: track.points_m[:_SAVED_POINTS].copy() for track in tracks if track.shape.sightings
            }
            points_m |= {surface.node.id: surface.points_m for surface in surfaces}
            relations = *relate(tracks, surfaces, self._objects.votes, settings.relations), *in_rooms
            gone = self._objects.recognisable()
            self._graph = SceneGraph(
                self._frame_id,
                (*contents, *rooms),
                relations,
                points_m,
                self._finds.all,
                {t.id: t.appearance.mean for t in (*tracks, *gone) if t.appearance.mean is not None},
                tuple(track.node(settings.noise_m, settings.has_floor) for track in gone),
                self._rooms.unplaced_names(),
            )
        return self._graph

    def restore(self, graph: SceneGraph) -> None:
        """Forget everything but the map, and carry on from `graph`."""
        self._ids = itertools.count(
            max([next(self._ids), *(n.id + 1 for n in (*graph.nodes, *graph.departed))])
        )
        self._objects = Objects(self._settings, self._ids)
        present, departed = (
            [Track.from_node(n, graph.points_m.get(n.id), graph.embeddings.get(n.id)) for n in nodes]
            for nodes in (graph.objects, graph.departed)
        )
        self._finds = Finds()
        for find in graph.finds:
            self._finds.add(find, NO_KEYFRAME)
        self._objects.restore(present, departed, self._finds.all)
        self._surfaces = Surfaces(self._ids, self._settings.has_floor)
        for node in graph.layer("surface"):
            self._surfaces.restore(node, graph.points_m.get(node.id, np.empty((0, 3))))
        self._rooms, self._rooms_are_stale = Rooms(self._ids, self._settings.room_names), True
        self._rooms.restore(graph)
        self._keyframes = Keyframes()
        self._last_views: dict[str, View] = {}
        self._graph = replace(graph, frame_id=self._frame_id, finds=self._finds.all)

    def _correct(self, correction: Correction | None) -> None:
        if correction:
            self._objects.correct(correction)
            self._surfaces.correct(correction)
            self._finds.correct(correction)
            self._graph = None

    def _is_slam(self) -> bool:
        if self._settings.localization == "auto":
            return self._map is None or self._map_has_changed
        return self._settings.localization == "slam"

    def _is_new(self, view: View) -> bool:
        """A camera that stands still is heard three times a second, which keeps up with people."""
        last = self._last_views.get(view.graph.frame_id)
        if last and abs(view.graph.stamp_s - last.graph.stamp_s) < 0.3:
            turned = last.map_from_camera[:3, 2] @ view.map_from_camera[:3, 2] < math.cos(math.radians(4))
            if not turned and math.dist(last.eye_m, view.eye_m) < 0.05:
                return False
        self._last_views[view.graph.frame_id] = view
        return True
