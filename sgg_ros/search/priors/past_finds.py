"""What earlier finds say about where a kind of thing is kept in this building."""

import math
from itertools import pairwise

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.graph.vocabulary import common_name
from sgg_ros.search.environment.place_grid import LAYER_M, LAYERS, PlaceGrid

_SAME_PLACE_M = 1.0  # between two finds on one piece of furniture
_SAME_SPOT_M = 0.15  # between two finds of a thing that was not moved
_SPREAD_M = 0.4  # the standard deviation of where a thing is put back
_FADING = 0.9  # the weight of a find, for each later find, since habits change
_MOST_TRUST = 0.85  # with more, an empty usual place would be taken as proof that the thing is nowhere
_UNSEEN_SUPPORT = 0.02  # the weight of a past find's place before depth has shown a surface there


class PastFinds:
    """The places where a thing was found before. `share` is the chance that it is in one of them."""

    def __init__(self, label: str, graph: SceneGraph, places: PlaceGrid) -> None:
        self.finds_m = [
            each.position for each in graph.finds if common_name(each.label) == common_name(label)
        ]
        repeats = sum(
            any(math.dist(find_m, earlier_m) < _SAME_PLACE_M for earlier_m in self.finds_m[:index])
            for index, find_m in enumerate(self.finds_m)
        )
        # Laplace's rule: a thing that turns up somewhere new each time earns its old places no trust.
        self.share = min((repeats + 1) / (len(self.finds_m) + 1), _MOST_TRUST) if self.finds_m else 0.0
        self._around = []
        for x_m, y_m, z_m in self.finds_m:
            cells = places.near(np.array([x_m, y_m]), _SAME_PLACE_M)
            across = np.linalg.norm(places.centres_m[cells] - (x_m, y_m), axis=1) / _SPREAD_M
            # A find is the middle of a thing, which rests on something a little lower.
            down = (z_m - 0.05 - LAYER_M * np.arange(LAYERS)) / (LAYER_M / 2)
            self._around.append((cells, np.exp(-(across[:, None] ** 2 + down**2) / 2)))

    def weights(self, support: Floats) -> Floats:
        """(cells, LAYERS) that sum to 1, given where there is something to rest on."""
        weights = np.zeros(support.shape)
        for age, (cells, nearness) in enumerate(reversed(self._around)):
            there = nearness * (support[cells] + _UNSEEN_SUPPORT)
            weights[cells] += _FADING**age * there / max(there.sum(), 1e-30)
        return np.asarray(weights / max(weights.sum(), 1e-30))

    def stays(self, usually: float) -> float:
        """The chance that it has not been moved. What things `usually` do counts as two observations."""
        stayed = [math.dist(*pair) < _SAME_SPOT_M for pair in pairwise(self.finds_m)]
        return (2 * usually + sum(stayed)) / (2 + len(stayed))

    def count_near(self, point_m: Floats) -> int:
        return sum(math.dist(find_m, point_m) < _SAME_PLACE_M for find_m in self.finds_m)
