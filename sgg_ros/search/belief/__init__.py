"""The search for one of the things wanted: its belief, its prior, and what has come of it."""

from collections.abc import Callable

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.graph.view import View
from sgg_ros.graph.vocabulary import kind_of
from sgg_ros.search.belief.high_places import with_high_places
from sgg_ros.search.belief.hypotheses import Candidate
from sgg_ros.search.belief.location import Belief
from sgg_ros.search.belief.observability import Exposure
from sgg_ros.search.beyond import may_lead_to
from sgg_ros.search.environment.frontiers import Frontiers
from sgg_ros.search.environment.map_updates import Carry
from sgg_ros.search.environment.place_grid import LOW_LAYERS
from sgg_ros.search.priors import Prior
from sgg_ros.search.result import Answer, NearMiss
from sgg_ros.search.settings import SearchSettings
from sgg_ros.search.target import Target
from sgg_ros.search.target.description import Wanted

_LOOKS_AT_A_MISFIT = 6
_NEARLY_EVERYWHERE = 0.9
_LEAST_EFFORT_S, _LONGEST_DRIVE_S = 30.0, 300.0
_WORTH_OVERTIME = 0.5  # confidence of a candidate
_IN_A_NAMELESS_ROOM = 0.5  # the chance that such a room is the one asked for; an estimate
_MISDESCRIBED = 0.1  # the chance that the graph has a thing's colour or relations wrong; an estimate
_UNCONFIRMED = "it could not be confirmed from a second spot"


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
        confirmed = self.belief.candidates.confirmed(self._settings.min_confidence)
        self.find = next((candidate for candidate in confirmed if not self._mismatch(candidate)), None)

    def _mismatch(self, candidate: Candidate) -> str:
        """Why the candidate, if it is real, is not the thing wanted; empty if it is."""
        position_m, seen = candidate.position_m, candidate.best_sighting.thing
        if not self._target.allows(position_m):
            return "it is outside the polygon"
        if self.wanted.belies_memory(position_m, seen, self._memory):
            return f"it is {seen.attributes['color']}"
        return "" if self.wanted.is_plain else self.wanted.mismatch(position_m, self._graph())

    def answer(self, is_answered: bool) -> Answer:
        """The find, or the near misses and the confidence. A failed search has ruled nothing out."""
        if self.find:
            return Answer(self.wanted.text, self.find.confidence, self.find)
        confidence, near_misses = is_answered * (1 - self.posterior.missed), []
        for candidate in sorted(self.belief.candidates.open, key=lambda each: -each.confidence):
            if candidate.confidence > _WORTH_OVERTIME:
                mismatch, position = self._mismatch(candidate), tuple(candidate.position_m.tolist())
                near_misses.append(NearMiss(position, candidate.confidence, mismatch or _UNCONFIRMED))
                confidence *= 1 - candidate.confidence * (self._may_fit(candidate) if mismatch else 1)
        return Answer(self.wanted.text, confidence, None, tuple(near_misses))

    def _may_fit(self, candidate: Candidate) -> float:
        """The chance that a candidate is the thing wanted, although the graph says otherwise."""
        if not self._target.allows(candidate.position_m):
            return 0.0
        weight = np.append(self.allowed, 0)[self.prior.places.at(candidate.position_m[:2])]
        return _IN_A_NAMELESS_ROOM if 0 < weight < 1 else _MISDESCRIBED

    def revise(self, exposure: Exposure, frontiers: Frontiers) -> None:
        weights, shape = np.asarray(self.prior.weights(), float), self.belief.strength.shape
        if weights.shape != shape or not (weights.min() >= 0 and 0 < weights.sum() < np.inf):
            name = type(self.prior).__name__
            raise InputError(f"{name}.weights() must be a {shape} array: finite, none below 0, and not all 0")
        if self.wanted.description.clauses:
            self.allowed = self._inside * self.wanted.bias(self.prior.places, self._graph())
        self._area_m2 = float(self.prior.places.floor_m2 @ (self.allowed > 0))
        weights = with_high_places(weights, kind_of(self.wanted.label), self.prior.terrain)
        weights = weights * self.allowed[:, None]
        self.beyond, share = frontiers.areas_m2, 0.0
        if len(points_m := frontiers.points_m):
            leads = may_lead_to(self._target, points_m, self.prior.places, self.allowed, self._graph)
            self.beyond = frontiers.areas_m2 * leads * self.prior.beyond(points_m)
            share = float(
                self.beyond.sum() / (self.beyond.sum() + self.prior.places.floor_m2 @ self.allowed + 1e-9)
            )
        observable = exposure.chance(weights, self.belief.sensor.even_m)
        self.posterior = self.belief.biased_by(weights, share, observable)

    def reason(self, cell: int, layer: int) -> str:
        """Why the thing might be in this place."""
        if layer < LOW_LAYERS:
            return self.prior.reason(cell, layer)
        return "may hang on a wall" if kind_of(self.wanted.label).hangs else "may be on a high shelf"
