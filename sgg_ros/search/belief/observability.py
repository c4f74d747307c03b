"""Which places the camera can still be brought to see. The others must not keep the robot searching."""

import math

import numpy as np

from sgg_ros.arrays import Floats, Ints, Mask
from sgg_ros.graph.view import View
from sgg_ros.search.belief.hypotheses import VIEWPOINTS_APART_M
from sgg_ros.search.environment.elevation_map import Terrain
from sgg_ros.search.environment.map_updates import Carry
from sgg_ros.search.environment.place_grid import LAYERS, LOW_LAYERS
from sgg_ros.search.pomdp.observation_model import FURTHEST_M, HIDDEN_M
from sgg_ros.search.viewpoints.visibility import Viewshed

_RANGE_M = 3.5
_NOOK = 0.7
_NEGLIGIBLE, _HEAVY = 1e-6, 1e-3
_TURNS = 6


class Exposure:
    def __init__(self, terrain: Terrain, viewshed: Viewshed) -> None:
        self._terrain, self._spot = terrain, 0
        self._spot_m: Floats = np.full(3, np.inf)
        self._clear(viewshed)
        self.chance(terrain.support, 0.0)

    def move(self, carry: Carry, viewshed: Viewshed) -> None:
        """After the terrain's. Where the map has changed, new viewpoints may show what none did before."""
        learned = self._learned
        self._clear(viewshed)
        for earlier, fresh in zip(learned, self._learned, strict=True):
            carry.copy(earlier, fresh)
        self._is_stale |= ~self._can_show & (carry.to_change_m < _RANGE_M)[:, None]

    @property
    def _learned(self) -> tuple[Mask | Floats | Ints, ...]:
        return (
            self._can_show,
            self._is_stale,
            self._was_seen,
            self._openness,
            self._support,
            self._hidden_from,
        )

    def _clear(self, viewshed: Viewshed) -> None:
        terrain, self._viewshed, self._calls = self._terrain, viewshed, 0
        self._can_show, self._is_stale = np.ones((2, *terrain.support.shape), bool)
        self._was_seen = np.zeros(terrain.support.shape, bool)
        self._openness, self._support = np.ones(terrain.support.shape), terrain.support.copy()
        self._hidden_from = np.zeros(terrain.support.shape, np.int32)

    def update(self, view: View) -> None:
        """A place that stays hidden when the terrain says that it should show is probably in a nook.

        That counts once from each spot.
        """
        terrain, cells = self._terrain, self._terrain.in_view
        # What was hidden stays so, unless the place itself has changed.
        support = terrain.support.take(cells, axis=0)
        has_grown = support > self._support.take(cells, axis=0) + 0.05
        self._is_stale[cells] |= self._can_show.take(cells, axis=0) | has_grown
        self._support[cells] = support
        cells = cells[np.hypot(*(terrain.places.centres_m[cells] - view.eye_m[:2]).T) < _RANGE_M]
        rows, layers = np.nonzero(terrain.support[cells])
        place = cells[rows] * LAYERS + layers
        points_m = terrain.points_m.reshape(-1, 3).take(place, axis=0)
        free_m = view.free_behind_m(points_m)
        self._was_seen.flat[place[free_m > -HIDDEN_M]] = True
        if math.dist(view.eye_m, self._spot_m) > 0.9 * VIEWPOINTS_APART_M:
            self._spot_m, self._spot = view.eye_m, self._spot + 1
        hidden = (free_m < -HIDDEN_M) & (self._hidden_from.flat[place] != self._spot)
        self._hidden_from.flat[place[hidden]] = self._spot
        self._openness.flat[place[hidden][self._viewshed.seen_from(view.eye_m, points_m[hidden])]] *= _NOOK

    def chance(self, weights: Floats, range_m: float) -> Floats:
        """For each place. Heavy ones are traced anew at once, light ones now and then, the rest never.

        High places are in the picture only from afar. They count if that is within `range_m`.
        """
        weights = weights.copy()
        weights[:, LOW_LAYERS:] = 0
        stale = np.flatnonzero(self._is_stale & ~self._was_seen & (weights > 0))
        shares, self._calls = weights.take(stale) / (weights.sum() + 1e-30), self._calls + 1
        is_due = (self._calls == 1) | (stale // LAYERS % _TURNS == self._calls % _TURNS)
        stale = stale[shares > np.where(is_due, _NEGLIGIBLE, _HEAVY)]
        self._is_stale.flat[stale] = False
        # Most places show from close by, which is quicker to find out.
        for reach_m in _RANGE_M / 2, _RANGE_M:
            shown = self._viewshed.can_show(self._terrain.points_m.reshape(-1, 3)[stale], reach_m)
            self._can_show.flat[stale], stale = shown, stale[~shown]
        chance = np.where(self._was_seen, 1.0, self._can_show * self._openness)
        highest_m = self._viewshed.highest_m(min(range_m, FURTHEST_M))
        chance[:, LOW_LAYERS:] = self._terrain.points_m[:, LOW_LAYERS:, 2] < highest_m
        return chance
