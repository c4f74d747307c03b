"""The beliefs of one search: one for each object that the target names."""

from collections.abc import Callable, Collection

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.graph.scene_graph import PastFind, SceneGraph
from sgg_ros.graph.view import View
from sgg_ros.search.belief import TargetBelief
from sgg_ros.search.belief.hypotheses import Hypothesis
from sgg_ros.search.environment import Environment
from sgg_ros.search.environment.map_updates import MapUpdate
from sgg_ros.search.priors import Prior
from sgg_ros.search.result import Answer
from sgg_ros.search.settings import SearchSettings
from sgg_ros.search.target import Target
from sgg_ros.sensing.occupancy import OccupancyMap


class BeliefSet:
    """A `TargetBelief` for each sought object, and the order in which they were found."""

    def __init__(
        self,
        target: Target,
        prior: type[Prior],
        environment: Environment,
        graph: Callable[[], SceneGraph],
        settings: SearchSettings,
    ) -> None:
        self._all = [
            TargetBelief(target, thing, prior, environment, graph, settings) for thing in target.things
        ]
        self._environment, self._found = environment, list[TargetBelief]()

    @property
    def unfound(self) -> list[TargetBelief]:
        return [belief for belief in self._all if not belief.find]

    @property
    def absent(self) -> float:
        """The chance that the likeliest absentee is not in the building."""
        return max(belief.posterior.absent for belief in self.unfound or self._all)

    def update(self, view: View, elapsed_s: float) -> None:
        for belief in self.unfound:
            belief.update(view, elapsed_s)
            self._found += [belief] * bool(belief.find)

    def regrid(self, update: MapUpdate) -> None:
        for belief in self._all:
            belief.regrid(update)

    def answers(self, is_answered: bool) -> tuple[Answer, ...]:
        return tuple(belief.answer(is_answered) for belief in self._all)

    def reject(self, labels: Collection[str] = ()) -> None:
        """Rule out the latest find, or the latest of one of these labels or names."""
        belief = next((b for b in reversed(self._found) if not labels or b.sought.is_called(labels)), None)
        if belief is None or belief.find is None:
            raise InputError(f"the last search has no find of {' or '.join(labels) or 'anything'} to reject")
        belief.find.reject()
        belief.find = None
        self._found.remove(belief)

    @property
    def latest_find(self) -> Hypothesis | None:
        return self._found[-1].find if self._found else None

    @property
    def finds(self) -> list[PastFind]:
        """The finds that stand, for `Fusion.note_find`."""
        return [
            PastFind(
                belief.sought.label_of(belief.find.best_sighting.thing),
                tuple(belief.find.position_m.astype(float).round(3).tolist()),
                belief.sought.seen_as(belief.find.best_sighting.thing),
            )
            for belief in self._found
            if belief.find and not belief.sought.is_nameless
        ]

    def on_grid(self) -> tuple[OccupancyMap, Floats]:
        """A grid, and the chance that the target is in each of its cells, as of the last decision."""
        places, beliefs = self._environment.places, self.unfound or self._all
        chances = (belief.posterior.places.sum(axis=1) / len(beliefs) for belief in beliefs)
        return places.grid, places.on_grid(sum(chances, np.zeros(places.count)))
