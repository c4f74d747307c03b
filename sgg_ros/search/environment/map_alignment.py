"""How far the walls have moved from one map to the next, as they do when SLAM closes a loop."""

import numpy as np
from scipy.spatial import KDTree

from sgg_ros.arrays import Floats
from sgg_ros.sensing.occupancy import OCCUPIED, OccupancyMap

_IN_PLACE_M = 0.12  # a piece of wall that is this near to one of the new map has not moved
_FURTHEST_M = 1.2  # the largest shift that is tried
_STEP_M = 0.1  # between the shifts that are tried
_TILE_M = 1.5  # the side of a tile, which moves as one
_AROUND_M = 2.5  # from a tile, within which walls decide its shift
_MOST_POINTS = 150  # of wall in one fit, for speed
_FEWEST_LOST = 15  # cells of wall that must be out of place before anything is shifted
_WIDESPREAD = 0.15  # the share of all walls that, if out of place, shows that the whole building has moved
_MISFIT_M = 0.3  # beyond which a piece of wall just has no match
_STIFFNESS = 0.02  # the cost of a metre's shift, so that a corridor does not slide along itself


class MapAlignment:
    """A shift for each tile of the earlier map, which best lays the walls around it on the later map's.

    `gone_m` (N, 2) are the points of wall that the later map lacks even so, as where a door has opened.
    """

    def __init__(self, before: OccupancyMap, after: OccupancyMap) -> None:
        self._after, self._to_wall_m = after, after.distances_m(after.cells == OCCUPIED)
        walls_m = before.centre_of(np.argwhere(before.cells == OCCUPIED))
        lost_m, still_m = self._lost_m(walls_m), np.zeros(2)
        self._tiles_m, self._shifts_m = np.zeros((2, 1, 2))
        if len(lost_m) >= _FEWEST_LOST:
            common_m = self._fit(lost_m, still_m) if len(lost_m) > _WIDESPREAD * len(walls_m) else still_m
            self._tiles_m = (np.unique(walls_m // _TILE_M, axis=0) + 0.5) * _TILE_M
            nearby = KDTree(walls_m).query_ball_point(self._tiles_m, _AROUND_M)
            self._shifts_m = np.array([self._of_tile(walls_m[near], common_m) for near in nearby])
        walls_m = self.onward(walls_m)
        self.gone_m: Floats = walls_m[self._gaps_m(walls_m) > 2 * _IN_PLACE_M]

    def onward(self, xy_m: Floats) -> Floats:
        """Where (..., 2) points of the earlier map are in the later one."""
        return xy_m + self._shift_m(xy_m, self._tiles_m)

    def back(self, xy_m: Floats) -> Floats:
        return xy_m - self._shift_m(xy_m, self._tiles_m + self._shifts_m)

    def _shift_m(self, xy_m: Floats, tiles_m: Floats) -> Floats:
        return np.asarray(self._shifts_m[KDTree(tiles_m).query(xy_m)[1] if self._shifts_m.any() else 0])

    def _of_tile(self, walls_m: Floats, common_m: Floats) -> Floats:
        """A straight wall cannot show a shift along itself, so the building's is tried first."""
        lost = len(self._lost_m(walls_m + common_m)), len(self._lost_m(walls_m))
        guess_m = common_m * (lost[0] < lost[1] + _FEWEST_LOST)
        return guess_m if min(lost) < _FEWEST_LOST else self._fit(walls_m, guess_m)

    def _fit(self, walls_m: Floats, guess_m: Floats) -> Floats:
        """The guess, unless another shift fits far better: furniture moves too."""
        steps_m = np.arange(-_FURTHEST_M, _FURTHEST_M + _STEP_M / 2, _STEP_M)
        shifts_m = np.vstack([guess_m, np.dstack(np.meshgrid(steps_m, steps_m)).reshape(-1, 2)])
        walls_m = walls_m[:: 1 + len(walls_m) // _MOST_POINTS]
        misfits_m = self._gaps_m(shifts_m[:, None] + walls_m).clip(0, _MISFIT_M).mean(axis=1)
        best = np.argmin(misfits_m + _STIFFNESS * np.hypot(*(shifts_m - guess_m).T))
        return np.asarray(shifts_m[best] if misfits_m[best] < 0.5 * misfits_m[0] else guess_m)

    def _lost_m(self, walls_m: Floats) -> Floats:
        return np.asarray(walls_m[self._gaps_m(walls_m) > _IN_PLACE_M])

    def _gaps_m(self, xy_m: Floats) -> Floats:
        cells = self._after.cell_of(xy_m).clip(0, np.subtract(self._to_wall_m.shape, 1))
        return np.asarray(self._to_wall_m[cells[..., 0], cells[..., 1]])
