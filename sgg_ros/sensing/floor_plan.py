"""Where a round robot fits on a map, and the ways between those places."""

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from sgg_ros.arrays import Floats, Ints
from sgg_ros.errors import InputError
from sgg_ros.sensing.occupancy import OccupancyMap


class FloorPlan:
    """The cells in which the robot fits, as a graph of `nodes_m` (N, 2) joined by `edges_m` (N, N)."""

    def __init__(self, occupancy: OccupancyMap, radius_m: float) -> None:
        self._map = occupancy
        # Distances run between cell centres; one cell more keeps the whole body off the whole obstacle.
        clearance = ndimage.distance_transform_edt(np.pad(occupancy.free, 1))[1:-1, 1:-1] - 1
        self._fits = clearance * occupancy.resolution_m >= radius_m - 1e-9
        if not self._fits.any():
            raise InputError(f"the map has no free space for a robot of radius {radius_m} m")
        cells = np.argwhere(self._fits)
        self.nodes_m = occupancy.centre_of(cells)
        self.edges_m = _neighbours(cells, occupancy.cells.shape) * occupancy.resolution_m
        self._tree = KDTree(self.nodes_m)

    def fits(self, xy_m: Floats) -> bool:
        """Whether the robot fits at every one of the (..., 2) positions."""
        cells = self._map.cell_of(xy_m).reshape(-1, 2)
        return bool(self._map.contains(cells).all() and self._fits[tuple(cells.T)].all())

    def nearest_node(self, xy_m: Floats) -> int:
        return int(self._tree.query(xy_m)[1])

    def path(self, start_m: Floats, goal_m: Floats) -> Floats | None:
        """The (K, 2) corners of a short path from start to goal, or None if there is no way."""
        if not self.fits(goal_m):
            return None
        if self._in_straight_reach(start_m, goal_m):
            return np.array([start_m, goal_m])
        lengths_m, previous = dijkstra(
            self.edges_m, indices=self.nearest_node(goal_m), return_predecessors=True
        )
        nodes = [self.nearest_node(start_m)]
        if np.isinf(lengths_m[nodes[0]]):
            return None
        while previous[nodes[-1]] >= 0:
            nodes.append(previous[nodes[-1]])
        steps_m = np.vstack([start_m, self.nodes_m[nodes], goal_m])
        corners = [0]
        for step in range(2, len(steps_m)):
            if not self._in_straight_reach(steps_m[corners[-1]], steps_m[step]):
                corners.append(step - 1)
        return steps_m[[*corners, -1]]

    def _in_straight_reach(self, start_m: Floats, end_m: Floats) -> bool:
        samples = 2 + int(2 * np.linalg.norm(end_m - start_m) / self._map.resolution_m)
        return self.fits(np.linspace(start_m, end_m, samples))


def _neighbours(cells: Ints, shape: tuple[int, ...]) -> sparse.csr_matrix:
    """Eight-way steps between the (N, 2) cells, with their lengths in cells."""
    node = np.full(np.add(shape, 2), -1)
    node[tuple(cells.T + 1)] = np.arange(len(cells))
    steps = np.array([(row, column) for row in (-1, 0, 1) for column in (-1, 0, 1) if row or column])
    reached = node[cells[:, :1] + 1 + steps[:, 0], cells[:, 1:] + 1 + steps[:, 1]]
    source, step = np.nonzero(reached >= 0)
    lengths = np.linalg.norm(steps, axis=1)[step]
    return sparse.csr_matrix((lengths, (source, reached[source, step])), shape=(len(cells), len(cells)))
