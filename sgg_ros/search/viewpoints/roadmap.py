"""The ways between the planner's positions: how long they take, and what the robot passes and faces."""

import math
from collections import OrderedDict

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from sgg_ros.arrays import Floats, Ints, Records, compiled
from sgg_ros.sensing.floor_plan import FloorPlan
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile

# A way from a position to a goal: its time once the robot faces along it, its first and last course, the
# position at which it first bends, and the next position that it passes.
WAY = np.dtype([("time_s", "f4"), ("course_rad", "f4"), ("last_rad", "f4"), ("corner", "i4"), ("next", "i4")])
_LONGEST_ROAD_M = 2.5  # of a straight road between two positions: about four of their spacings
_BEND_M = 0.04  # added to each road, which makes one long road beat two short ones
_STRIDE_M = 0.6  # between the positions that a way passes: their spacing
_GOALS_KEPT = 768  # for which ways are cached, which bounds the memory in a large building


class Roadmap:
    """Shortest ways over a graph of roads between the positions.

    `owners` has the position nearest to each cell of the map that the robot can reach, and else -1.
    """

    def __init__(self, plan: FloorPlan, nodes: Ints, profile: RobotProfile) -> None:
        occupancy = self._map = plan.map
        self._plan, self._profile = plan, profile
        self._positions_m = plan.nodes_m[nodes]
        to_position_m, _, sources = dijkstra(
            plan.edges_m, indices=nodes, min_only=True, return_predecessors=True
        )
        self._position_of = np.searchsorted(nodes, sources)
        self.owners = np.full(occupancy.cells.shape, -1, np.int32)
        self.owners[tuple(occupancy.cell_of(plan.nodes_m[sources >= 0]).T)] = self._position_of[sources >= 0]
        roads = np.hstack([self._straight_roads(), self._winding_roads(to_position_m)])
        starts, ends = roads[:2, np.argsort(roads[2], kind="stable")].astype(int)
        _, shortest = np.unique(starts * len(nodes) + ends, return_index=True)
        self._roads_m = sparse.csr_matrix(
            (np.sort(roads[2])[shortest] + _BEND_M, (starts[shortest], ends[shortest])), (len(nodes),) * 2
        )
        # Rows are kept as bytes, which NumPy copies far faster than records.
        self._ways: OrderedDict[int, bytes] = OrderedDict()
        self._last: tuple[list[float], int] = [], 0
        if len(nodes) <= _GOALS_KEPT // 2:
            self._remember(list(range(len(nodes))))

    def position_at(self, xy_m: Floats) -> int:
        """The nearest one, by the way that the robot would drive."""
        if xy_m.tolist() != self._last[0]:
            self._last = xy_m.tolist(), int(self._position_of[self._plan.nearest_node(xy_m)])
        return self._last[1]

    def ways(self, goals: Ints, pose: Pose2D) -> Records:
        """(goals, positions) of WAY. `pose` takes the place of the position nearest to it."""
        self._remember(wanted := goals.tolist())
        ways = np.frombuffer(bytearray().join(map(self._ways.__getitem__, wanted)), WAY).reshape(
            len(goals), -1
        )
        here = self.position_at(pose.xy_m)
        first = ways[:, here]
        corners_m = self._positions_m[first["corner"]]
        x_m, y_m = (corners_m - pose.xy_m).T
        further_m = np.hypot(x_m, y_m) - np.hypot(*(corners_m - self._positions_m[here]).T)
        first["time_s"] += np.where(goals == here, 0, further_m / self._profile.speed_m_s)
        first["course_rad"] = np.arctan2(y_m, x_m)
        first["last_rad"] = np.where(first["corner"] == goals, first["course_rad"], first["last_rad"])
        return ways

    def times_s(self, pose: Pose2D) -> Floats:
        """The driving time between the pose and each position."""
        return np.asarray(self.ways(np.array([self.position_at(pose.xy_m)]), pose)["time_s"][0])

    def _remember(self, goals: list[int]) -> None:
        if missing := [goal for goal in goals if goal not in self._ways]:
            self._ways.update(zip(missing, (row.tobytes() for row in self._find(missing)), strict=True))
        for goal in goals:
            self._ways.move_to_end(goal)
        while len(self._ways) > max(_GOALS_KEPT, len(goals)):
            self._ways.popitem(last=False)

    def _find(self, goals: list[int]) -> Records:
        ways_m, corners = dijkstra(self._roads_m, indices=goals, return_predecessors=True)
        corners = np.where(corners < 0, np.arange(corners.shape[1]), corners)
        ways = np.zeros(corners.shape, WAY)
        roads_m = self._positions_m[corners] - self._positions_m
        lengths_m = np.hypot(roads_m[..., 0], roads_m[..., 1])
        ways["corner"], ways["course_rad"] = corners, np.arctan2(roads_m[..., 1], roads_m[..., 0])
        strides_m = self._positions_m + roads_m * (_STRIDE_M / np.maximum(lengths_m, _STRIDE_M))[..., None]
        passed = self.owners[tuple(np.moveaxis(self._map.cell_of(strides_m), -1, 0))]
        is_nearer = (passed >= 0) & (np.take_along_axis(ways_m, passed, 1) < ways_m - 0.2)
        ways["next"] = np.where(is_nearer, passed, corners)
        _add_up(ways, ways_m / self._profile.speed_m_s, np.argsort(ways_m), self._profile.turn_rad_s)
        return ways

    def _straight_roads(self) -> Floats:
        """(3, roads): start, end and length."""
        pairs = KDTree(self._positions_m).query_pairs(_LONGEST_ROAD_M, output_type="ndarray")
        # Positions hug the walls as closely as the robot may, so roads get a cell of grace.
        fits = ndimage.binary_dilation(self.owners >= 0)
        for share in np.linspace(0, 1, 32)[1:-1]:
            points_m = (1 - share) * self._positions_m[pairs[:, 0]] + share * self._positions_m[pairs[:, 1]]
            pairs = pairs[fits[tuple(self._map.cell_of(points_m).T)]]
        starts, ends = np.vstack([pairs, pairs[:, ::-1]]).T
        return np.array([starts, ends, np.hypot(*(self._positions_m[starts] - self._positions_m[ends]).T)])

    def _winding_roads(self, to_position_m: Floats) -> Floats:
        """Between positions whose catchments touch, so that no narrow door is lost."""
        edges = self._plan.edges_m.tocoo()
        starts, ends = self._position_of.take(edges.row), self._position_of.take(edges.col)
        at = np.flatnonzero(starts != ends)
        lengths_m = to_position_m[edges.row[at]] + edges.data[at] + to_position_m[edges.col[at]]
        return np.array([starts[at], ends[at], lengths_m])[:, np.isfinite(lengths_m)]


@compiled
def _add_up(ways: Records, driving_s: Floats, orders: Ints, turn_rad_s: float) -> None:
    """From each goal outwards: the time with the turns at the bends, and the last course."""
    for goal in range(len(ways)):
        for position in orders[goal, 1:]:
            way = ways[goal, position]
            rest = ways[goal, way["corner"]]
            way["time_s"] = driving_s[goal, position] - driving_s[goal, way["corner"]] + rest["time_s"]
            way["last_rad"] = way["course_rad"]
            if way["corner"] != orders[goal, 0]:
                bend_rad = (rest["course_rad"] - way["course_rad"] + math.pi) % math.tau - math.pi
                way["time_s"] += abs(bend_rad) / turn_rad_s
                way["last_rad"] = rest["last_rad"]
