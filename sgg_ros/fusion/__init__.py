"""Views to one global scene graph."""

import itertools
import math
from dataclasses import replace

import numpy as np
from pydantic import Field

from sgg_ros.fusion.association import associate, doubles
from sgg_ros.fusion.existence import count_misses
from sgg_ros.fusion.relations import RelationVotes, relate
from sgg_ros.fusion.track import POINTS, Track
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.graph.sighting import sightings
from sgg_ros.graph.view import View
from sgg_ros.settings import Settings


class FusionSettings(Settings):
    min_confidence: float = Field(0.5, ge=0, le=1, description="Less certain objects stay out of the graph.")
    noise_m: float = Field(0.04, ge=0.005, le=1, description="How far poses and depth may misplace a point.")
    has_floor: bool = Field(True, description="The floor is at z = 0, so heights can be checked.")


class Fusion:
    def __init__(self, settings: FusionSettings | None = None, frame_id: str = "map") -> None:
        self._settings = settings or FusionSettings()
        self._frame_id = frame_id
        self._ids = itertools.count(1)
        self._graph: SceneGraph | None
        self.restore(SceneGraph(frame_id))

    def update(self, view: View) -> None:
        """Match the view's objects to tracks, start tracks for the rest, and doubt the tracks it missed."""
        if not self._is_new(view):
            return
        seen = sightings(view, self._settings.has_floor)
        matches = associate(seen, self._tracks, self._settings.noise_m)
        count_misses([track for track in self._tracks if track not in matches.values()], view)
        for index, sighting in enumerate(seen):
            if index not in matches:
                matches[index] = Track(next(self._ids), np.empty((POINTS, 3)))
                self._tracks.append(matches[index])
            matches[index].hit(sighting, view.graph.stamp_s, self._random)
        self._votes.add(
            view.graph.relations, {seen[index].thing.id: track for index, track in matches.items()}
        )

        gone = {track for track in self._tracks if track.is_gone}
        for older, newer in doubles(list(matches.values()), self._tracks, self._settings.noise_m):
            if not gone & {older, newer}:
                older.absorb(newer, self._random)
                gone.add(newer)
        for track in gone:
            self._tracks.remove(track)
            self._votes.forget(track)
        self._graph = None

    def graph(self) -> SceneGraph:
        if self._graph is None:
            sure = [track for track in self._tracks if track.confidence >= self._settings.min_confidence]
            nodes = tuple(track.node() for track in sure)
            self._graph = SceneGraph(self._frame_id, nodes, tuple(relate(sure, self._votes)))
        return self._graph

    def restore(self, graph: SceneGraph) -> None:
        """Forget everything, and carry on from `graph`."""
        self._tracks = [Track.from_node(node) for node in graph.nodes]
        self._ids = itertools.count(max([next(self._ids), *(node.id + 1 for node in graph.nodes)]))
        self._votes = RelationVotes()
        self._random = np.random.default_rng(0)
        self._last_views: dict[str, View] = {}
        self._graph = replace(graph, frame_id=self._frame_id)

    def _is_new(self, view: View) -> bool:
        """A detector repeats its mistakes, so a camera that stands still counts once a second."""
        last = self._last_views.get(view.graph.frame_id)
        if last and abs(view.graph.stamp_s - last.graph.stamp_s) < 1:
            turned = last.map_from_camera[:3, 2] @ view.map_from_camera[:3, 2] < math.cos(math.radians(4))
            if not turned and np.linalg.norm(last.eye_m - view.eye_m) < 0.05:
                return False
        self._last_views[view.graph.frame_id] = view
        return True
