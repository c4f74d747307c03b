"""Where a round robot fits on a map, and the ways between those places."""

import math
from functools import cached_property, partial

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from sgg_ros.arrays import Floats, Ints, Mask, compiled
from sgg_ros.errors import InputError
from sgg_ros.sensing.occupancy import OccupancyMap


class FloorPlan:
    """The cells in which the robot fits, as a graph of `nodes_m` (N, 2) joined by `edges_m` (N, N)."""

    def __init__(self, occupancy: OccupancyMap, radius_m: float) -> None:
        self.map = occupancy
        # Distances run between cell centres; one cell more keeps the whole body off the whole obstacle.
        clearance = ndimage.distance_transform_edt(np.pad(occupancy.free, 1))[1:-1, 1:-1] - 1
        self._fits = clearance * occupancy.resolution_m >= radius_m - 1e-9
        if not self._fits.any():
            raise InputError(f"the map has no free space for a robot of radius {radius_m} m")
        cells = np.argwhere(self._fits)
        self.nodes_m = occupancy.centre_of(cells)
        self._node_at = np.full(np.add(self._fits.shape, 2), -1, np.int32)  # with a rim of one cell
        self._node_at[1:-1, 1:-1][self._fits] = np.arange(len(cells))
        self.edges_m = _neighbours(self._node_at, occupancy.resolution_m)

    def fits(self, xy_m: Floats) -> bool:
        """Whether the robot fits at every one of the (..., 2) positions."""
        cells = self.map.cell_of(xy_m).reshape(-1, 2)
        return bool(self.map.contains(cells).all() and self._fits[tuple(cells.T)].all())

    def nearest_node(self, xy_m: Floats) -> int:
        if self.fits(xy_m):
            node = int(self._node_at[tuple(self.map.cell_of(xy_m) + 1)])
            if math.dist(self.nodes_m[node], xy_m) < 0.49 * self.map.resolution_m:
                return node
        return int(self._tree.query(xy_m)[1])

    def are_within(self, spots_m: Floats, start_m: Floats, reach_m: float) -> Mask:
        """Whether the way from the start to each of the (N, 2) spots is no longer than `reach_m`."""
        lengths_m = dijkstra(self.edges_m, indices=self.nearest_node(start_m), limit=reach_m)
        return np.asarray(np.isfinite(lengths_m[self._tree.query(spots_m)[1]]))

    def path(self, start_m: Floats, goal_m: Floats) -> Floats | None:
        """The (K, 2) corners of a short path from start to goal, or None if there is no way."""
        if not self.fits(goal_m):
            return None
        # The goal comes twice, because a first step is taken on trust.
        if len(self._pulled_tight(np.array([start_m, goal_m, goal_m], float))) == 2:
            return np.array([start_m, goal_m])
        nodes = [self.nearest_node(start_m)]
        # Most drives are short, and a search of a whole office floor is not.
        near_m = 1.5 * math.dist(start_m, goal_m) + 2
        for limit_m in (near_m, 3 * near_m, np.inf):
            lengths_m, previous = dijkstra(
                self.edges_m, indices=self.nearest_node(goal_m), return_predecessors=True, limit=limit_m
            )
            if np.isfinite(lengths_m[nodes[0]]):
                break
        else:
            return None
        while previous[nodes[-1]] >= 0:
            nodes.append(previous[nodes[-1]])
        return self._pulled_tight(np.vstack([start_m, self.nodes_m[nodes], goal_m]))

    def _pulled_tight(self, steps_m: Floats) -> Floats:
        origin = self.map.origin.matrix()
        return steps_m[_corners(steps_m, self._fits, origin, self.map.resolution_m)]

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.nodes_m)


@partial(compiled, exact=True)  # Diagonals run through the very corners of cells, where rounding decides.
def _corners(steps_m: Floats, fits: Mask, origin: Floats, cell_m: float) -> Mask:
    """Which of the (N, 2) steps to keep, so that the robot fits on the straight lines between them."""
    kept = np.zeros(len(steps_m), np.bool_)
    kept[0] = kept[-1] = True
    last = 0
    for step in range(2, len(steps_m)):
        dx_m, dy_m = steps_m[step, 0] - steps_m[last, 0], steps_m[step, 1] - steps_m[last, 1]
        gaps = 1 + int(2 * math.sqrt(dx_m * dx_m + dy_m * dy_m) / cell_m)
        for sample in range(gaps + 1):
            x_m = sample * (dx_m / gaps) + steps_m[last, 0] - origin[0, 3]
            y_m = sample * (dy_m / gaps) + steps_m[last, 1] - origin[1, 3]
            column = math.floor((x_m * origin[0, 0] + y_m * origin[1, 0]) / cell_m)
            row = math.floor((x_m * origin[0, 1] + y_m * origin[1, 1]) / cell_m)
            if not (0 <= row < fits.shape[0] and 0 <= column < fits.shape[1] and fits[row, column]):
                last = step - 1
                kept[last] = True
                break
    return kept


def _neighbours(node_at: Ints, cell_m: float) -> sparse.csr_matrix:
    """Eight-way steps, with their lengths, between the nodes of a grid that holds -1 elsewhere."""
    steps = np.array([(row, column) for row in (-1, 0, 1) for column in (-1, 0, 1) if row or column])
    reached = node_at.take(np.flatnonzero(node_at >= 0)[:, None] + steps @ (node_at.shape[1], 1))
    joined = reached >= 0
    lengths_m = np.broadcast_to(np.linalg.norm(steps, axis=1) * cell_m, joined.shape)[joined]
    firsts = np.append(0, joined.sum(axis=1).cumsum())
    return sparse.csr_matrix((lengths_m, reached[joined], firsts), shape=(len(reached), len(reached)))
