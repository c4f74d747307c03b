"""What depth has shown of each place: a level surface, an obstacle, thin air, or nothing yet."""

import numpy as np

from sgg_ros.arrays import Floats, Ints, Mask
from sgg_ros.graph.local_graph import depth_camera
from sgg_ros.graph.view import View
from sgg_ros.search.carry import Carry
from sgg_ros.search.people import shows_people
from sgg_ros.search.places import LAYER_M, LAYERS, Places

RANGE_M = 6.5
ABOVE_SURFACE_M = 0.07
LAYER_HEIGHTS_M = np.arange(LAYERS) * LAYER_M
# How often the top of a piece of furniture is in each layer.
FURNITURE_TOPS = np.array([0, 0.02, 0.22, 0.13, 0.5, 0.11, 0.015, 0.005])
SLICE_M = 0.05
_TALL = 6  # the layer that only walls and wardrobes reach
_TOP_SEEN_EDGE_ON, _OPEN_ABOVE, _BY_A_WALL, _SHELF = 0.6, 0.8, 0.4, 0.3


class Terrain:
    """`support` is the chance that each place is an open surface, the floor included.

    `points_m` (cells, LAYERS, 3) is where a thing in each place would be. `filled` has, for each cell of
    `places.fine`, a bit for each slice of height in which something was seen. `in_view` holds the cells of
    the last view. `level_points` counts the level points seen in each place, and `closest_m` is the range of
    the nearest look at anything in each cell. `change` adds up how many cells' worth of surface the views
    have added or taken away.
    """

    def __init__(self, places: Places) -> None:
        self.eye_m = np.inf
        self.change, self.views = 0.0, 0
        self._clear(places)
        self.support = self._support(np.arange(places.count))

    def move(self, carry: Carry) -> None:
        points_m, filled, learned = self.points_m, self.filled, self._learned
        self._clear(carry.places)
        carry.copy_points(points_m, self.points_m)
        carry.copy_fine(filled, self.filled)
        for earlier, fresh in zip(learned, self._learned, strict=True):
            carry.copy(earlier, fresh)
        self.support = self._support(np.arange(self.places.count))

    @property
    def _learned(self) -> tuple[Mask, Mask, Ints, Floats]:
        return self.is_air, self._is_hit, self.level_points, self.closest_m

    def _clear(self, places: Places) -> None:
        self.places = places
        self.points_m = np.empty((places.count, LAYERS, 3))
        self.points_m[..., :2] = places.centres_m[:, None]
        self.points_m[..., 2] = LAYER_HEIGHTS_M + ABOVE_SURFACE_M
        self.filled = np.zeros(places.fine.cells.shape, np.int64)
        self.is_air, self._is_hit = np.zeros((2, places.count, LAYERS), bool)
        self.level_points = np.zeros((places.count, LAYERS), np.int32)
        self.closest_m = np.full(places.count, np.inf)
        self.in_view: Ints = np.zeros(0, int)

    def update(self, view: View) -> None:
        places, self.views = self.places, self.views + 1
        self.eye_m = view.eye_m[2]
        self.in_view = cells = places.ahead_of(view, RANGE_M)
        assert view.graph.depth_m is not None
        in_range = (view.graph.depth_m < RANGE_M) & (view.cloud_m[..., 2] < (LAYERS - 0.5) * LAYER_M)
        in_range &= view.cloud_m[..., 2] > LAYER_M / 2
        in_range &= ~shows_people(view)  # they walk away, and the terrain never forgets
        points_m, is_level = view.cloud_m[in_range], view.is_level[in_range]
        fine = places.fine.cell_of(points_m[:, :2])
        # A point on an upright face stands for the whole pixel's height of it.
        half_m = np.where(is_level, 0, view.graph.depth_m[in_range] / depth_camera(view.graph.camera).fy / 2)
        low, high = ((points_m[:, 2] + np.array([[-1], [1]]) * half_m) / SLICE_M).astype(np.int64)
        on_map = places.fine.contains(fine)
        np.bitwise_or.at(self.filled, tuple(fine[on_map].T), ((2 << high) - (1 << low))[on_map])

        hit, layers = places.at(points_m[:, :2]), np.rint(points_m[:, 2] / LAYER_M).astype(int)
        known = hit < places.count
        self._is_hit[hit[known], layers[known]] = True
        np.minimum.at(self.closest_m, hit[known], view.graph.depth_m[in_range][known].astype(float))
        level = known & is_level
        is_first = self.level_points[hit[level], layers[level]] == 0
        np.add.at(self.level_points, (hit[level], layers[level]), 1)
        # The first points stand for the place, so that it does not wander.
        level[level] = is_first
        self.points_m[hit[level], layers[level]] = points_m[level] + (0, 0, ABOVE_SURFACE_M)

        undersides_m = self.points_m[cells]
        undersides_m[..., 2] = LAYER_HEIGHTS_M - LAYER_M / 2
        self.is_air[cells] |= view.free_behind_m(undersides_m.reshape(-1, 3)).reshape(-1, LAYERS) > 0.2
        support = self._support(cells)
        self.change += float(np.abs(support[:, 1:].sum(axis=1) - self.support[cells, 1:].sum(axis=1)).sum())
        self.support[cells] = support

    @property
    def is_tall(self) -> Mask:
        return self._is_hit[:, _TALL]

    @property
    def highest_hit_m(self) -> Floats:
        """For each cell, the height of the highest layer in which something was seen."""
        return np.asarray((self._is_hit * LAYER_HEIGHTS_M).max(axis=1))

    def _support(self, cells: Ints) -> Floats:
        is_air, level, is_solid = self.is_air[cells], self.level_points[cells], self.places.is_solid[cells]
        layers = np.arange(LAYERS)
        # Above the tall layer, a hit may be a wall cabinet over a counter.
        top = (self._is_hit[cells, : _TALL + 1] * layers[: _TALL + 1]).max(axis=1)[:, None]
        is_open = (is_air & (layers > top) & (layers <= _TALL)).any(axis=1)[:, None]
        possible = FURNITURE_TOPS * (~is_air & (layers >= top))
        chance = self.places.furniture[cells, None] * possible
        # From afar, a surface is seen edge on: as air above an obstacle.
        surely = _OPEN_ABOVE * possible / (possible.sum(axis=1, keepdims=True) + 0.05)
        chance = np.where(is_open & is_solid[:, None], surely, chance)
        chance = np.where(is_open & (top > 1), _TOP_SEEN_EDGE_ON * (layers == top), chance)
        chance *= (top < _TALL) & ~level.any(axis=1, keepdims=True)
        # Tall furniture with air inside it has shelves.
        has_shelves = (top == _TALL) & is_solid[:, None] & self.places.is_furnished[cells, None]
        has_shelves &= is_air[:, 2:].any(axis=1, keepdims=True)
        chance += _SHELF * has_shelves * self._is_hit[cells]
        # The edge of a wall can pass for level.
        chance += np.where(top < _TALL, level > 0, _BY_A_WALL * np.minimum(level / 6, 1))
        chance[:, 0] = ~is_solid * (top[:, 0] < _TALL) * (1 - chance.sum(axis=1)).clip(0)
        return np.asarray(chance)
