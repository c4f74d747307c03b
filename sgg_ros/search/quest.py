"""The search for one of the things wanted: its belief, its prior, and what has come of it."""

from collections.abc import Callable

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.search.belief import Belief
from sgg_ros.search.candidates import Candidate
from sgg_ros.search.exposure import Exposure
from sgg_ros.search.priors import Prior
from sgg_ros.search.target import Target, Wanted

_LOOKS_AT_A_MISFIT = 4


class Quest:
    """`posterior` is that of the last decision. `allowed` weighs the cells by where the user said it is."""

    def __init__(
        self, target: Target, wanted: Wanted, belief: Belief, prior: Prior, graph: Callable[[], SceneGraph]
    ) -> None:
        self._target, self._graph = target, graph
        self.wanted, self.belief, self.prior = wanted, belief, prior
        self._inside = np.ones(prior.places.count) * (
            prior.places.inside(target.polygon_m) if target.polygon_m else 1
        )
        self.allowed: Floats = self._inside
        self.posterior = belief.biased_by(prior.terrain.support * self._inside[:, None])
        self.find: Candidate | None = None
        self._memory = SceneGraph() if wanted.is_plain else graph()

    @property
    def doubtful(self) -> list[Candidate]:
        """The candidates that deserve another look. A few more may show that one fits the description."""
        return [
            candidate
            for candidate in self.belief.candidates.open
            if self._target.allows(candidate.position_m)
            and (self.wanted.is_plain or len(candidate.seen_from_m) < _LOOKS_AT_A_MISFIT)
        ]

    def check(self, min_confidence: float) -> None:
        for candidate in self.belief.candidates.confirmed(min_confidence):
            fits = self.wanted.is_plain or self.wanted.is_at(candidate.position_m, self._graph())
            is_swapped = self.wanted.belies_memory(
                candidate.position_m, candidate.best_sighting.thing, self._memory
            )
            if fits and not is_swapped and self._target.allows(candidate.position_m):
                self.find = candidate
                return

    def revise(self, exposure: Exposure) -> None:
        weights = self.prior.weights()
        if self.wanted.description.clauses:
            self.allowed = self._inside * self.wanted.bias(self.prior.places, self._graph())
        weights = weights * self.allowed[:, None]
        self.posterior = self.belief.biased_by(weights * exposure.chance(weights))
