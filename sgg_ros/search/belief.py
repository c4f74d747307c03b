"""Where the target is: a prior from today's graph, times the likelihood of every look so far."""

from dataclasses import dataclass

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.graph.view import View
from sgg_ros.graph.vocabulary import kind_of
from sgg_ros.search.candidates import VIEWPOINTS_APART_M, Candidates
from sgg_ros.search.places import LAYERS, Places
from sgg_ros.search.terrain import Terrain

ABOVE_SURFACE_M = 0.07
_ABSENT_PRIOR = 0.1


@dataclass(frozen=True, eq=False)
class Posterior:
    """`places` (cells, LAYERS) and `absent` sum to 1. `prior` is what `places` was before any look."""

    places: Floats
    absent: float
    prior: Floats


class Belief:
    def __init__(self, target: str, places: Places) -> None:
        self.kind = kind_of(target)
        self.places = places
        self.terrain = Terrain(places)
        self.candidates = Candidates(target)
        self.missed = np.ones((places.count, LAYERS))
        """The chance that every look so far would have missed a target in each place."""
        self._spot_m = np.full((places.count, LAYERS, 2), np.inf)
        self._spot_chance = np.zeros((places.count, LAYERS))

    def update(self, view: View) -> None:
        self.terrain.update(view)
        self.candidates.update(view)
        cells = self.places.near(view.eye_m[:2], self.kind.furthest_m)
        points_m = self.places.points_m(cells, self.terrain.heights_m[cells] + ABOVE_SURFACE_M)
        visible = np.flatnonzero(view.free_behind_m(points_m) > -0.15)
        chance = self.kind.detection_chance(np.linalg.norm(points_m[visible] - view.eye_m, axis=1))
        place = cells[visible // LAYERS], visible % LAYERS

        # Looks from one spot fail together, so only the best of them counts.
        same_spot = np.linalg.norm(self._spot_m[place] - view.eye_m[:2], axis=1) < VIEWPOINTS_APART_M - 0.05
        counted = np.where(same_spot, self._spot_chance[place], 0)
        chance = np.maximum(chance, counted)
        self.missed[place] *= (1 - chance) / (1 - counted)
        self._spot_chance[place] = chance
        self._spot_m[place] = np.where(same_spot[:, None], self._spot_m[place], view.eye_m[:2])

    def biased_by(self, bias: Floats) -> Posterior:
        """`bias` weighs each cell. It is applied afresh each time, so no evidence is counted twice."""
        prior = bias[:, None] * self.terrain.support(floor_weight=0.5 if self.kind.on_floor else 0.01)
        prior *= (1 - _ABSENT_PRIOR) / max(prior.sum(), 1e-12)
        places = prior * self.missed
        total = float(places.sum()) + _ABSENT_PRIOR
        return Posterior(places / total, _ABSENT_PRIOR / total, prior)
