"""The baseline, after FROSS (Hou et al., ICCV 2025): objects are Gaussians, merged by Hellinger distance.

Departures, all in its favour: a Gaussian comes from our lifted points and not from the whole box, is widened
by the noise of poses, and must be seen several times. docs/evaluation.md says how it was tuned.
"""

from collections import Counter, defaultdict

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.graph.detection_model import quick_score
from sgg_ros.graph.local_graph import Relation
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.graph.view import View
from sgg_ros.sensing.poses import transform

_MAX_HELLINGER = 0.85  # Gaussians that are nearer than this are merged
_MIN_SCORE = 0.95  # weaker detections are ignored; tuned together with the next two
_MIN_SIGHTINGS = 3  # before an object is in the graph
_NOISE_M = 0.03  # added to each Gaussian's spread


class _Gaussians:
    """The Gaussians of one label, as arrays."""

    def __init__(self) -> None:
        self.ids = np.empty(0, int)
        self.counts: Floats = np.empty(0)
        self.means_m: Floats = np.empty((0, 3))
        self.covariances_m2: Floats = np.empty((0, 3, 3))

    def merge(self, id: int, mean_m: Floats, covariance_m2: Floats) -> list[int]:
        """Add one, merged with all that are close. Returns the ids merged, the one that lives on first."""
        between_m2, offsets_m = (self.covariances_m2 + covariance_m2) / 2, (self.means_m - mean_m)[..., None]
        apart = (offsets_m * np.linalg.solve(between_m2, offsets_m)).sum(axis=(1, 2))
        volumes = np.linalg.det(self.covariances_m2) * np.linalg.det(covariance_m2)
        overlap = volumes**0.25 / np.sqrt(np.linalg.det(between_m2)) * np.exp(-apart / 8)
        close = 1 - overlap < _MAX_HELLINGER**2
        ids, counts = [*self.ids[close].tolist(), id], np.append(self.counts[close], 1)
        means_m = np.vstack([self.means_m[close], mean_m])
        mean_m = counts @ means_m / counts.sum()
        spreads_m2 = np.concatenate([self.covariances_m2[close], [covariance_m2]])
        spreads_m2 += (means_m - mean_m)[:, None] * (means_m - mean_m)[..., None]
        self.ids = np.append(self.ids[~close], ids[0])
        self.counts = np.append(self.counts[~close], counts.sum())
        self.means_m = np.vstack([self.means_m[~close], mean_m])
        covariance_m2 = np.tensordot(counts / counts.sum(), spreads_m2, 1)
        self.covariances_m2 = np.concatenate([self.covariances_m2[~close], [covariance_m2]])
        return ids


class GaussianBaseline:
    """Fuses views into a graph, with the `update` and `graph` of `Fusion`."""

    def __init__(self) -> None:
        self._of_label: dict[str, _Gaussians] = defaultdict(_Gaussians)
        self._merged_into: list[int] = []
        self._votes: Counter[tuple[int, str, int]] = Counter()

    def update(self, view: View) -> None:
        id_of = {}
        for thing in view.graph.objects:
            if thing.has_depth and quick_score(thing, thing.label) >= _MIN_SCORE:
                points_m, turn = transform(view.map_from_camera, thing.points_m), view.map_from_camera[:3, :3]
                covariance_m2 = turn @ thing.covariance_m2 @ turn.T + _NOISE_M**2 * np.eye(3)
                self._merged_into.append(new_id := len(self._merged_into))
                merged = self._of_label[thing.label].merge(new_id, points_m.mean(axis=0), covariance_m2)
                for id in merged:
                    self._merged_into[id] = id_of[thing.id] = merged[0]
        for relation in view.graph.relations:
            if relation.subject in id_of and relation.object in id_of:
                self._votes[id_of[relation.subject], relation.predicate, id_of[relation.object]] += 1

    def graph(self) -> SceneGraph:
        nodes = {}
        for label, each in self._of_label.items():
            for row in np.flatnonzero(each.counts >= _MIN_SIGHTINGS):
                id, size_m = int(each.ids[row]), np.sqrt(12 * each.covariances_m2[row].diagonal()).tolist()
                nodes[id] = Node(id, "object", label, tuple(each.means_m[row].tolist()), tuple(size_m), 1.0)
        votes: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)
        for (subject, predicate, thing), count in self._votes.items():
            votes[self._survivor(subject), self._survivor(thing)][predicate] += count
        relations = tuple(
            Relation(subject, predicates.most_common(1)[0][0], thing, 1.0)
            for (subject, thing), predicates in votes.items()
            if subject != thing and subject in nodes and thing in nodes and predicates.total() > 1
        )
        return SceneGraph("map", tuple(nodes.values()), relations)

    def _survivor(self, id: int) -> int:
        while self._merged_into[id] != id:
            id = self._merged_into[id]
        return id
