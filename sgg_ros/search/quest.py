"""The search for one of the things wanted: its belief, its prior, and what has come of it."""

from collections.abc import Callable

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.graph.view import View
from sgg_ros.search.belief import Belief
from sgg_ros.search.beyond import may_lead_to
from sgg_ros.search.candidates import Candidate
from sgg_ros.search.carry import Carry
from sgg_ros.search.exposure import Exposure
from sgg_ros.search.frontiers import Frontiers
from sgg_ros.search.priors import Prior
from sgg_ros.search.settings import SearchSettings
from sgg_ros.search.target import Target
from sgg_ros.search.wanted import Wanted

_LOOKS_AT_A_MISFIT = 6
_NEARLY_EVERYWHERE = 0.9
_LEAST_EFFORT_S, _LONGEST_DRIVE_S = 30.0, 300.0
_WORTH_OVERTIME = 0.5  # confidence of a candidate


class Quest:
    """`posterior` is that of the last decision. `allowed` weighs the cells by where the user said it is.

    `beyond` weighs the points of that decision's frontiers.
    """

    def __init__(
        self,
        target: Target,
        wanted: Wanted,
        belief: Belief,
        prior: Prior,
        graph: Callable[[], SceneGraph],
        settings: SearchSettings,
    ) -> None:
        self._target, self._graph, self._settings = target, graph, settings
        self._began_s: float | None = None
        self._spent_s = self._idle_s = self._progress_s = self._area_m2 = 0.0
        self._least_unseen = 1.0
        self.wanted, self.belief = wanted, belief
        self.beyond: Floats = np.zeros(0)
        self._begin_with(prior)
        self.find: Candidate | None = None
        self._memory = SceneGraph() if wanted.is_plain else graph()

    def move(self, carry: Carry, prior: Prior) -> None:
        """After the terrain's. New floor is as good as progress."""
        if prior.places.floor_m2.sum() > self.prior.places.floor_m2.sum() + 1:
            self._least_unseen = np.inf
        self.belief.move(carry)
        self._begin_with(prior)

    def _begin_with(self, prior: Prior) -> None:
        self.prior, polygon_m = prior, self._target.polygon_m
        self._inside = np.ones(prior.places.count) * (prior.places.inside(polygon_m) if polygon_m else 1)
        self.allowed: Floats = self._inside
        self.posterior = self.belief.biased_by(prior.terrain.support * self._inside[:, None])

    @property
    def doubtful(self) -> list[Candidate]:
        """The candidates that deserve another look. A few more may show that one fits the description."""
        return [
            candidate
            for candidate in self.belief.candidates.open
            if self._target.allows(candidate.position_m)
            and (candidate.confidence > _WORTH_OVERTIME or not self._has_done_enough)
            and (self.wanted.is_plain or len(candidate.seen_from_m) < _LOOKS_AT_A_MISFIT)
        ]

    @property
    def is_searched(self) -> bool:
        """Whether the places, as opposed to the candidates, deserve no more time."""
        return self.posterior.unsearched < self._settings.miss_chance or self._has_done_enough

    @property
    def spent(self) -> float:
        """The share of the effort, up to 1."""
        return min(self._spent_s / self._effort_s, 1.0)

    @property
    def _effort_s(self) -> float:
        return max(self._settings.effort_s_per_m2 * self._area_m2, _LEAST_EFFORT_S) * len(self._target.things)

    @property
    def _has_done_enough(self) -> bool:
        """A thing that is hard to detect could be missed for hours yet, at ever closer range."""
        if self.posterior.unseen < 1 - _NEARLY_EVERYWHERE:
            return self._spent_s > self._effort_s
        return self._idle_s > max(self._effort_s, _LONGEST_DRIVE_S)  # the camera cannot see what is left

    def update(self, view: View, elapsed_s: float) -> None:
        """The way to the place that the search is confined to does not count as effort."""
        self.belief.update(view)
        cells = self.prior.terrain.in_view
        if self._began_s is None and (self.allowed[cells] @ self.belief.strength[cells]).any():
            self._began_s = elapsed_s
        self._spent_s = 0.0 if self._began_s is None else elapsed_s - self._began_s
        if self.posterior.unseen < self._least_unseen - 0.01:
            self._least_unseen, self._progress_s = self.posterior.unseen, elapsed_s
        self._idle_s = elapsed_s - self._progress_s
        if elapsed_s <= self._settings.time_limit_s:
            self._check()

    def _check(self) -> None:
        for candidate in self.belief.candidates.confirmed(self._settings.min_confidence):
            fits = self.wanted.is_plain or not self.wanted.mismatch(candidate.position_m, self._graph())
            is_swapped = self.wanted.belies_memory(
                candidate.position_m, candidate.best_sighting.thing, self._memory
            )
            if fits and not is_swapped and self._target.allows(candidate.position_m):
                self.find = candidate
                return

    def revise(self, exposure: Exposure, frontiers: Frontiers) -> None:
        weights, shape = np.asarray(self.prior.weights(), float), self.belief.strength.shape
        if weights.shape != shape or not (weights.min() >= 0 and 0 < weights.sum() < np.inf):
            name = type(self.prior).__name__
            raise InputError(f"{name}.weights() must be a {shape} array: finite, none below 0, and not all 0")
        if self.wanted.description.clauses:
            self.allowed = self._inside * self.wanted.bias(self.prior.places, self._graph())
        self._area_m2 = float(self.prior.places.floor_m2 @ (self.allowed > 0))
        weights = weights * self.allowed[:, None]
        self.beyond, share = frontiers.areas_m2, 0.0
        if len(points_m := frontiers.points_m):
            leads = may_lead_to(self._target, points_m, self.prior.places, self.allowed, self._graph)
            self.beyond = frontiers.areas_m2 * leads * self.prior.beyond(points_m)
            share = float(
                self.beyond.sum() / (self.beyond.sum() + self.prior.places.floor_m2 @ self.allowed + 1e-9)
            )
        self.posterior = self.belief.biased_by(weights * exposure.chance(weights), share)
