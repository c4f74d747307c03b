"""The map that a search plans on, and the newer ones that SLAM offers."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from sgg_ros.search.environment.place_grid import DEEPEST_FURNITURE_M, cells_a_side
from sgg_ros.search.viewpoints.lattice import BLOCK
from sgg_ros.sensing.occupancy import UNKNOWN, OccupancyMap

_HOME_M2 = 60.0


@dataclass(frozen=True)
class Mapper:
    """`latest` gives the newest map. `catch_up` waits until that shows what the lidar has seen by now."""

    latest: Callable[[], OccupancyMap]
    catch_up: Callable[[], None] = lambda: None


class Chart:
    """Every map is put on the first one's lattice, so that what was learned of a cell stays with that cell.

    `offered` is the newest, and `map` the one last adopted.
    """

    def __init__(self, occupancy: OccupancyMap) -> None:
        self._given, self._lattice = occupancy, occupancy.cropped(DEEPEST_FURNITURE_M)
        self.map = self.offered = self._on_lattice(occupancy) if occupancy.is_growing else self._lattice
        self.change = 0.0
        """Square metres in which the two differ; less in a large building, where a new map costs more."""

    @property
    def is_stale(self) -> bool:
        return self.change > 0 or self.offered.is_growing != self.map.is_growing

    def offer(self, occupancy: OccupancyMap) -> None:
        if occupancy is not self._given and (occupancy := occupancy.following(self._given)).is_growing:
            self._given, self.offered = occupancy, self._on_lattice(occupancy)
            cell_m2 = self.map.resolution_m**2
            changed = np.count_nonzero(self.map.cells_on(self.offered) != self.offered.cells)
            self.change = changed * cell_m2 / max(np.count_nonzero(self.map.free) * cell_m2 / _HOME_M2, 1)

    def presume_growing(self) -> None:
        self.offer(replace(self._given, is_growing=True))

    def adopt(self) -> None:
        self.map, self.change = self.offered, 0.0

    def _on_lattice(self, occupancy: OccupancyMap) -> OccupancyMap:
        """In whole blocks, with room for the furniture whose front is all that the lidar has seen."""
        lattice, floor = self._lattice, occupancy.cropped(0)
        corners = np.array([(0, 0), (0, 1), (1, 0), (1, 1)]) * floor.cells.shape - 0.5
        corners = lattice.coordinates(floor.centre_of(corners))
        margin, block = DEEPEST_FURNITURE_M / lattice.resolution_m, BLOCK * cells_a_side(lattice)
        low = np.floor((corners.min(axis=0) - margin) / block).astype(int) * block
        high = np.ceil(corners.max(axis=0) + margin).astype(int)
        blank = lattice.with_cells(np.full(high - low, UNKNOWN, np.int8), low)
        return replace(blank, cells=occupancy.cells_on(blank), is_growing=True)
