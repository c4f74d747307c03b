"""The places where a target may rest: coarse map cells, each with layers of height."""

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from sgg_ros.arrays import Floats, Ints
from sgg_ros.sensing.occupancy import FREE, OCCUPIED, OccupancyMap

CELL_M = 0.2
LAYER_M = 0.2
LAYERS = 8
_DEEPEST_FURNITURE_M = 1.0


class Places:
    """Arrays over places are (cells, LAYERS). Layer 0 is the floor.

    A lidar map shows a counter as it shows a wall, so cells reach some way into the obstacles.
    """

    def __init__(self, occupancy: OccupancyMap) -> None:
        step = max(1, round(CELL_M / occupancy.resolution_m))
        free = np.pad(occupancy.free, [(0, -side % step) for side in occupancy.cells.shape])
        free_share = free.reshape(len(free) // step, step, -1, step).mean(axis=(1, 3))
        cells = np.where(free_share > 0.76, FREE, OCCUPIED).astype(np.int8)  # a table leg leaves a cell free
        self.grid = OccupancyMap(cells, step * occupancy.resolution_m, occupancy.origin)
        depth_m = ndimage.distance_transform_edt(free_share == 0) * self.grid.resolution_m
        self.cells = np.argwhere(depth_m <= _DEEPEST_FURNITURE_M)
        self.count = len(self.cells)
        self.centres_m = self.grid.centre_of(self.cells)
        self.is_solid = ~self.grid.free[tuple(self.cells.T)]
        self.tree = KDTree(self.centres_m)
        self._index = np.full(np.add(cells.shape, 2), self.count, np.int32)
        self._index[tuple(self.cells.T + 1)] = np.arange(self.count)

    def index_of(self, cells: Ints) -> Ints:
        """The index of each (..., 2) row and column; `count` where there is no place."""
        rows, columns = len(self._index), len(self._index[0])
        index: Ints = self._index[
            (cells[..., 0] + 1).clip(0, rows - 1), (cells[..., 1] + 1).clip(0, columns - 1)
        ]
        return index

    def near(self, xy_m: Floats, radius_m: float) -> Ints:
        return np.array(self.tree.query_ball_point(xy_m, radius_m), int)

    def points_m(self, cells: Ints, heights_m: Floats) -> Floats:
        """(len(cells) * LAYERS, 3) from cell indices and their (len(cells), LAYERS) heights."""
        return np.column_stack([self.centres_m[cells].repeat(LAYERS, axis=0), heights_m.ravel()])

    def on_grid(self, values: Floats) -> Floats:
        """One value a cell, laid out as `grid.cells` is."""
        image = np.zeros(self.grid.cells.shape)
        image[tuple(self.cells.T)] = values
        return image
