"""What depth has shown of each place: a level surface, thin air, or nothing yet."""

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.graph.view import View
from sgg_ros.search.places import LAYER_M, LAYERS, Places

_RANGE_M = 6.0
_LAYER_HEIGHTS_M = np.arange(LAYERS) * LAYER_M
# The chance of an open surface in an unseen place, by layer: over an obstacle of the map, over free floor.
_OVER_SOLID = np.array([0, 0.02, 0.12, 0.1, 0.14, 0.08, 0.02, 0.01])
_OVER_FREE = np.array([0, 0.001, 0.015, 0.01, 0.04, 0.002, 0.001, 0.0005])


class Terrain:
    """`heights_m` is each place's surface, once seen. `top_m` is each cell's obstacle, up to eye level."""

    def __init__(self, places: Places) -> None:
        self.places = places
        self.heights_m = np.tile(_LAYER_HEIGHTS_M, (places.count, 1))
        self.top_m = np.zeros(places.count)
        self._is_surface = np.zeros((places.count, LAYERS), bool)
        self._is_air = np.zeros((places.count, LAYERS), bool)

    def update(self, view: View) -> None:
        if view.graph.depth_m is None:
            return
        in_range = (view.graph.depth_m < _RANGE_M) & (view.cloud_m[..., 2] < view.eye_m[2] + 0.1)
        points_m, is_level = view.cloud_m[in_range], view.is_level[in_range]
        cells = self.places.index_of(self.places.grid.cell_of(points_m[:, :2]))
        known = cells < self.places.count
        np.maximum.at(self.top_m, cells[known], points_m[known, 2])

        layers = np.rint(points_m[:, 2] / LAYER_M).astype(int)
        level = known & is_level & (layers > 0) & (layers < LAYERS)
        self._is_surface[cells[level], layers[level]] = True
        self.heights_m[cells[level], layers[level]] = points_m[level, 2]

        near = self.places.near(view.eye_m[:2], _RANGE_M)
        undersides_m = self.places.points_m(near, np.tile(_LAYER_HEIGHTS_M - LAYER_M / 2, (len(near), 1)))
        self._is_air[near] |= view.free_behind_m(undersides_m).reshape(-1, LAYERS) > 0.2

    def support(self, floor_weight: float) -> Floats:
        """(cells, LAYERS): the chance that each place is an open surface. Floor counts `floor_weight`."""
        chance = np.where(self.places.is_solid[:, None], _OVER_SOLID, _OVER_FREE)
        chance[self._is_air] *= 0.02
        chance[~self.places.is_solid, 0] = floor_weight
        chance[self.top_m[:, None] > _LAYER_HEIGHTS_M + LAYER_M / 2] = 0
        chance[self.top_m > 1.1] = 0
        chance[self._is_surface] = 1
        return chance
