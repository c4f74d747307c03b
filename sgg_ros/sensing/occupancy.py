"""A 2D occupancy map, laid out as `nav_msgs/OccupancyGrid` is."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sgg_ros.arrays import Floats, Ints, Mask
from sgg_ros.sensing.poses import Pose2D

FREE, OCCUPIED, UNKNOWN = 0, 100, -1


@dataclass(frozen=True, eq=False)
class OccupancyMap:
    """`cells` is (rows, columns) of FREE, OCCUPIED or UNKNOWN; columns run along the origin's x axis.

    `origin` is the outer corner of cell (0, 0).
    """

    cells: Ints
    resolution_m: float
    origin: Pose2D

    @property
    def free(self) -> Mask:
        return np.asarray(self.cells == FREE)

    def cell_of(self, xy_m: Floats) -> Ints:
        """(..., 2) positions to (..., 2) row and column, which may lie outside the map."""
        return np.asarray(np.floor(self.coordinates(xy_m)).astype(int))

    def coordinates(self, xy_m: Floats) -> Floats:
        """As `cell_of`, with the fractions."""
        origin_m, rotation = self._axes
        return np.asarray((xy_m - origin_m) @ rotation / self.resolution_m)

    @cached_property
    def _axes(self) -> tuple[Floats, Floats]:
        return self.origin.xy_m, self.origin.matrix()[:2, 1::-1].copy()

    def centre_of(self, cells: Ints) -> Floats:
        """(..., 2) row and column to (..., 2) positions."""
        local_m = (cells[..., ::-1] + 0.5) * self.resolution_m
        centres_m: Floats = local_m @ self.origin.matrix()[:2, :2].T + self.origin.xy_m
        return centres_m

    def contains(self, cells: Ints) -> Mask:
        return np.asarray(((cells >= 0) & (cells < self.cells.shape)).all(axis=-1))
