"""How far the walls have moved from one map to the next, as they do when SLAM closes a loop."""

import numpy as np
from scipy.spatial import KDTree

from sgg_ros.arrays import Floats
from sgg_ros.sensing.occupancy import OCCUPIED, OccupancyMap

_IN_PLACE_M = 0.12
_FURTHEST_M, _STEP_M = 1.2, 0.1
_TILE_M, _AROUND_M = 1.5, 2.5
_MOST_POINTS, _FEWEST_LOST = 150, 15
_MISFIT_M = 0.3  # beyond which a piece of wall just has no match
_STIFFNESS = 0.02  # so that a corridor does not slide along itself


class Drift:
    """Each tile of the earlier map has the shift that best lays the walls around it on the later map's.

    `gone_m` (N, 2) are the points of wall, after that shift, for which the later map has none: an opened door.
    """

    def __init__(self, before: OccupancyMap, after: OccupancyMap) -> None:
        self._after, self._to_wall_m = after, after.distances_m(after.cells == OCCUPIED)
        walls_m = before.centre_of(np.argwhere(before.cells == OCCUPIED))
        is_lost = self._gaps_m(walls_m) > _IN_PLACE_M
        self._tiles_m, self._shifts_m = np.zeros((2, 1, 2))
        if is_lost.sum() >= _FEWEST_LOST:
            self._tiles_m = (np.unique(walls_m // _TILE_M, axis=0) + 0.5) * _TILE_M
            self._shifts_m = np.array(
                [
                    self._fit(walls_m[near]) if is_lost[near].sum() >= _FEWEST_LOST else np.zeros(2)
                    for near in KDTree(walls_m).query_ball_point(self._tiles_m, _AROUND_M)
                ]
            )
        walls_m = self.onward(walls_m)
        self.gone_m: Floats = walls_m[self._gaps_m(walls_m) > 2 * _IN_PLACE_M]

    def onward(self, xy_m: Floats) -> Floats:
        """Where (..., 2) points of the earlier map are in the later one."""
        return xy_m + self._shift_m(xy_m, self._tiles_m)

    def back(self, xy_m: Floats) -> Floats:
        return xy_m - self._shift_m(xy_m, self._tiles_m + self._shifts_m)

    def _shift_m(self, xy_m: Floats, tiles_m: Floats) -> Floats:
        return np.asarray(self._shifts_m[KDTree(tiles_m).query(xy_m)[1] if self._shifts_m.any() else 0])

    def _fit(self, walls_m: Floats) -> Floats:
        """No shift, unless one fits far better: furniture moves too."""
        steps_m = np.arange(-_FURTHEST_M, _FURTHEST_M + _STEP_M / 2, _STEP_M)
        shifts_m = np.dstack(np.meshgrid(steps_m, steps_m)).reshape(-1, 2)
        walls_m = walls_m[:: 1 + len(walls_m) // _MOST_POINTS]
        misfits_m = self._gaps_m(shifts_m[:, None] + walls_m).clip(0, _MISFIT_M).mean(axis=1)
        best = np.argmin(misfits_m + _STIFFNESS * np.hypot(*shifts_m.T))
        return np.asarray(shifts_m[best] * (misfits_m[best] < 0.5 * misfits_m[len(shifts_m) // 2]))

    def _gaps_m(self, xy_m: Floats) -> Floats:
        cells = self._after.cell_of(xy_m).clip(0, np.subtract(self._to_wall_m.shape, 1))
        return np.asarray(self._to_wall_m[cells[..., 0], cells[..., 1]])
