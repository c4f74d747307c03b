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

    def centre_of(self, cells: Ints | Floats) -> Floats:
        """(..., 2) row and column to (..., 2) positions."""
        local_m = (cells[..., ::-1] + 0.5) * self.resolution_m
        centres_m: Floats = local_m @ self.origin.matrix()[:2, :2].T + self.origin.xy_m
        return centres_m

    def cropped(self, margin_m: float) -> "OccupancyMap":
        """To the free space and a margin. A SLAM map is often a small building in a vast unknown."""
        spans, margin = (
            [np.flatnonzero(self.free.any(axis=axis)) for axis in (1, 0)],
            round(margin_m / self.resolution_m),
        )
        if not len(spans[0]):
            return self
        rows, columns = (slice(max(span[0] - margin, 0), span[-1] + 1 + margin) for span in spans)
        x_m, y_m = self.centre_of(np.array([rows.start, columns.start]) - 0.5).tolist()
        return OccupancyMap(
            self.cells[rows, columns], self.resolution_m, Pose2D(x_m, y_m, self.origin.yaw_rad)
        )

    def contains(self, cells: Ints) -> Mask:
        return np.asarray(((cells >= 0) & (cells < self.cells.shape)).all(axis=-1))
