"""Takes what a search has learned from the places of one map to those of the next."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from sgg_ros.arrays import Floats, Ints, Mask
from sgg_ros.search.environment.map_alignment import Drift
from sgg_ros.search.environment.place_grid import CELL_M, Places
from sgg_ros.sensing.occupancy import OccupancyMap


class Carry:
    """What was seen of a wall that has gone is left behind.

    `to_change_m` is how far each of the new `places` is from anything that differs between the maps.
    """

    def __init__(self, earlier: Places, before: OccupancyMap, after: OccupancyMap) -> None:
        self._earlier, self.places, self.drift = earlier, Places(after), Drift(before, after)
        centres_m = self.places.centres_m
        sources = earlier.at(self.drift.back(centres_m))
        self._kept = np.flatnonzero((sources < earlier.count) & ~self._is_gone(centres_m))
        self._sources = sources[self._kept]
        cells = after.cell_of(centres_m).clip(0, np.subtract(after.cells.shape, 1))
        self.to_change_m: Floats = after.distances_m(before.cells_on(after) != after.cells)[tuple(cells.T)]

    def copy(self, earlier: NDArray[Any], fresh: NDArray[Any]) -> None:
        """Both have a row for each cell."""
        fresh[self._kept] = earlier[self._sources]

    def copy_points(self, earlier_m: Floats, fresh_m: Floats) -> None:
        """(cells, LAYERS, 2 or 3) points, which move with their cells."""
        self.copy(earlier_m, fresh_m)
        shifts_m = self.places.centres_m[self._kept] - self._earlier.centres_m[self._sources]
        fresh_m[self._kept, :, :2] += shifts_m[:, None]

    def copy_marks(self, earlier_grid: OccupancyMap, earlier: Ints, grid: OccupancyMap, fresh: Ints) -> None:
        """Copy the values that are not zero, between arrays that are laid out as the two grids are."""
        cells = np.argwhere(earlier)
        xy_m = self.drift.onward(earlier_grid.centre_of(cells))
        moved = grid.cell_of(xy_m)
        kept = grid.contains(moved) & ~self._is_gone(xy_m)
        fresh[tuple(moved[kept].T)] = earlier[tuple(cells[kept].T)]

    def _is_gone(self, xy_m: Floats) -> Mask:
        if not len(self.drift.gone_m):
            return np.zeros(len(xy_m), bool)
        return np.asarray(KDTree(self.drift.gone_m).query(xy_m, distance_upper_bound=CELL_M)[0] < CELL_M)
