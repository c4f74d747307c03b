"""The poses that the planner chooses among, and the time it takes to go between them."""

import math
from functools import lru_cache

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import connected_components, dijkstra

from sgg_ros.arrays import Floats, Ints
from sgg_ros.errors import InputError
from sgg_ros.search.places import Places
from sgg_ros.sensing.floor_plan import FloorPlan
from sgg_ros.sensing.occupancy import OccupancyMap
from sgg_ros.sensing.poses import Pose2D, turn_rad
from sgg_ros.sensing.robot_profile import RobotProfile

_CELLS_APART = 3


class Viewpoints:
    """Viewpoint `v` stands at position `v // len(yaws_rad)` and looks along `yaws_rad[v % len(yaws_rad)]`."""

    def __init__(self, occupancy: OccupancyMap, places: Places, profile: RobotProfile, start: Pose2D) -> None:
        self._profile = profile
        self._plan = FloorPlan(occupancy, profile.radius_m)
        nodes = self._spread(occupancy, places, start)
        self.cells = places.grid.cell_of(self._plan.nodes_m[nodes])
        self.positions_m = self._plan.nodes_m[nodes]
        headings = math.ceil(360 / (0.9 * profile.camera_fov_deg))
        self.yaws_rad = np.arange(headings) * 2 * np.pi / headings
        self.count = len(nodes) * headings

        # Positions whose catchments touch are joined; a way across the building is a chain of such roads.
        to_position_m, _, sources = dijkstra(
            self._plan.edges_m, indices=nodes, min_only=True, return_predecessors=True
        )
        self._position_of = np.searchsorted(nodes, sources)
        roads_m = _roads(self._plan.edges_m, self._position_of, to_position_m, len(nodes))
        self._ways_m = lru_cache(maxsize=1024)(lambda position: dijkstra(roads_m, indices=position))

    def pose(self, viewpoint: int) -> Pose2D:
        position, heading = divmod(viewpoint, len(self.yaws_rad))
        x_m, y_m = self.positions_m[position].tolist()
        return Pose2D(x_m, y_m, float(self.yaws_rad[heading]))

    def travel_s(self, pose: Pose2D) -> Floats:
        """The time from any pose to each viewpoint."""
        node = self._plan.nearest_node(pose.xy_m)
        straight_m = np.linalg.norm(self.positions_m - pose.xy_m, axis=1)
        ways_m = np.maximum(self._ways_m(self._position_of[node]), straight_m)
        return self._travel_s(pose.xy_m[None], np.array([pose.yaw_rad]), ways_m[None]).ravel()

    def between_s(self, viewpoints: Ints) -> Floats:
        """(len(viewpoints), count): the time from each of these to every viewpoint."""
        positions, headings = np.divmod(viewpoints, len(self.yaws_rad))
        ways_m = np.array([self._ways_m(position) for position in positions.tolist()])
        return self._travel_s(self.positions_m[positions], self.yaws_rad[headings], ways_m)

    def _travel_s(self, from_m: Floats, yaws_rad: Floats, ways_m: Floats) -> Floats:
        offsets_m = self.positions_m - from_m[:, None]
        course_rad = np.where(
            ways_m > 0.01, np.arctan2(offsets_m[..., 1], offsets_m[..., 0]), yaws_rad[:, None]
        )
        setting_off_rad = np.abs(turn_rad(yaws_rad[:, None], course_rad))
        turns_rad = setting_off_rad[..., None] + np.abs(turn_rad(course_rad[..., None], self.yaws_rad))
        times_s: Floats = ways_m[..., None] / self._profile.speed_m_s + turns_rad / self._profile.turn_rad_s
        return times_s.reshape(len(from_m), -1)

    def _spread(self, occupancy: OccupancyMap, places: Places, start: Pose2D) -> Ints:
        """In each block of cells, the node with most room around it that can be reached from the start."""
        first = self._plan.nearest_node(start.xy_m)
        if np.linalg.norm(self._plan.nodes_m[first] - start.xy_m) > 1.0:
            raise InputError(
                f"the robot at ({start.x_m:.1f}, {start.y_m:.1f}) is not in the map's free space"
            )
        _, component = connected_components(self._plan.edges_m, directed=False)
        nodes = np.flatnonzero(component == component[first])
        nodes_m = self._plan.nodes_m[nodes]
        room_m = ndimage.distance_transform_edt(occupancy.free)[tuple(occupancy.cell_of(nodes_m).T)]
        room_m = np.minimum(room_m * occupancy.resolution_m, self._profile.radius_m + 0.3)
        blocks = places.grid.cell_of(nodes_m) // _CELLS_APART
        off_centre_m = np.linalg.norm(nodes_m - places.grid.centre_of(blocks * _CELLS_APART + 1), axis=1)
        order = np.argsort(0.5 * off_centre_m - room_m, kind="stable")
        _, firsts = np.unique(blocks[order] @ (1 << 20, 1), return_index=True)
        return np.sort(nodes[order[firsts]])


def _roads(
    edges_m: sparse.csr_matrix, position_of: Ints, to_position_m: Floats, count: int
) -> sparse.csr_matrix:
    edges = edges_m.tocoo()
    lengths_m = to_position_m[edges.row] + edges.data + to_position_m[edges.col]
    crossing = np.flatnonzero((position_of[edges.row] != position_of[edges.col]) & np.isfinite(lengths_m))
    crossing = crossing[np.argsort(lengths_m[crossing])]
    starts, ends = position_of[edges.row[crossing]], position_of[edges.col[crossing]]
    _, shortest = np.unique(starts * count + ends, return_index=True)
    return sparse.csr_matrix(
        (lengths_m[crossing[shortest]], (starts[shortest], ends[shortest])), (count, count)
    )
