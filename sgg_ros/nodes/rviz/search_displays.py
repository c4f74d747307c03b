"""What RViz shows of a search: the belief, the plan, the robot, its trail, finds and unseen places."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid, Path
from rclpy.node import Node
from std_msgs.msg import Header
from visualization_msgs.msg import Marker

from sgg_ros.arrays import Floats
from sgg_ros.graph.scene_graph import Vector
from sgg_ros.nodes.conversions.geometry import map_to_msg, pose_to_msg, vector_from_msg
from sgg_ros.nodes.conversions.search import ResultMessage
from sgg_ros.nodes.runtime.endpoints import Display
from sgg_ros.nodes.rviz.marker_display import WHITE, MarkerDisplay, MarkerSpec, MarkerSpecs, label, lines
from sgg_ros.search import RunningSearch, Step
from sgg_ros.sensing.occupancy import OccupancyMap
from sgg_ros.sensing.poses import Pose2D

_HOTTEST = 98  # RViz's costmap colours run from blue at 1 to red at 98, and mean obstacles above that
_LEFT_CLEAR = 0.2  # the share of the probability, in the least likely places, that is not drawn
_GREEN = 40, 230, 90
_MAGENTA = 200, 0, 160


class SearchDisplays:
    """The displays of planner_node, which show one search after another."""

    def __init__(self, node: Node) -> None:
        self._belief = Display(node, OccupancyGrid, "sgg/belief")
        self._plan = Display(node, Path, "sgg/plan")
        self._markers = MarkerDisplay(node, ("robot", "trail", "find", "unseen"))
        self._search: RunningSearch | None = None
        self._radius_m = 0.0
        self._last: tuple[Step, str] | None = None
        self._trail_m: list[Vector] = []

    def begin(self, search: RunningSearch, radius_m: float) -> None:
        self._search, self._radius_m, self._trail_m = search, radius_m, []

    def step(self, step: Step, frame_id: str) -> None:
        self._last = step, frame_id
        if (at_m := (step.pose.x_m, step.pose.y_m, 0.03)) not in self._trail_m[-1:]:
            self._trail_m.append(at_m)
        self._show(frame_id, (step.pose, *step.plan), ResultMessage())
        if self._search and self._belief.watched:
            # Taken now, because the search goes on while the message is built.
            grid, mass = self._search.beliefs.on_grid()
            self._belief.show(lambda: belief_to_msg(grid, mass, frame_id))

    def end(self, result: ResultMessage) -> None:
        if self._search and self._last:
            (step, frame_id), search, self._last = self._last, self._search, None
            self._show(frame_id, (step.pose,), result)
            self._belief.show(lambda: belief_to_msg(*search.beliefs.on_grid(), frame_id))

    def _show(self, frame_id: str, route: tuple[Pose2D, ...], result: ResultMessage) -> None:
        specs = _robot_markers(route[0], self._radius_m) | _trail_markers(self._trail_m)
        self._markers.show(lambda: specs | _result_markers(result), frame_id)
        self._plan.show(lambda: route_to_msg(route, frame_id))


def _robot_markers(pose: Pose2D, radius_m: float) -> MarkerSpecs:
    x_m, y_m, width_m = pose.x_m, pose.y_m, 2 * radius_m
    arrow_m = 2.5 * radius_m, 0.08, 0.08
    return {
        ("robot", 0): MarkerSpec(Marker.CYLINDER, (x_m, y_m, 0.1), (width_m, width_m, 0.2), WHITE),
        ("robot", 1): MarkerSpec(Marker.ARROW, (x_m, y_m, 0.24), arrow_m, _GREEN, yaw_rad=pose.yaw_rad),
    }


def _trail_markers(trail_m: list[Vector]) -> MarkerSpecs:
    """The trail in pieces, so that a step resends only the last piece."""
    ends_m = [end_m for step_m in pairwise(trail_m) for end_m in step_m]
    return {("trail", at): lines(ends_m[at : at + 100], 0.05, _GREEN) for at in range(0, len(ends_m), 100)}


def _result_markers(result: ResultMessage) -> MarkerSpecs:
    """A named ball around each find, and a disc as large as each unseen place."""
    specs = {}
    for index, find in enumerate(thing for thing in result.things if thing.found):
        x_m, y_m, z_m = at_m = vector_from_msg(find.position.point)
        specs["find", 2 * index] = MarkerSpec(Marker.SPHERE, at_m, (0.5, 0.5, 0.5), _GREEN, 0.5)
        specs["find", 2 * index + 1] = label(find.text, (x_m, y_m, z_m + 1.2), 0.35, _GREEN)
    for index, place in enumerate(result.unseen):
        at_m, width_m = vector_from_msg(place.position.point), 2 * math.sqrt(place.area_m2 / math.pi)
        specs["unseen", index] = MarkerSpec(Marker.CYLINDER, at_m, (width_m, width_m, 0.02), _MAGENTA, 0.5)
    return specs


def belief_to_msg(grid: OccupancyMap, mass: Floats, frame_id: str) -> OccupancyGrid:
    """The belief as a heat map. The square root keeps the lesser places visible beside the likeliest.

    The least likely are left clear, or one shade of blue would hide the whole map.
    """
    rising = np.sort(mass, axis=None)
    coldest = rising[np.searchsorted(np.cumsum(rising), _LEFT_CLEAR * rising.sum())]
    mass = np.where(mass < coldest, 0, mass)
    heat = np.rint(_HOTTEST * np.sqrt(mass / (mass.max() or 1))).astype(np.int8)
    return map_to_msg(replace(grid, cells=heat), Header(frame_id=frame_id))


def route_to_msg(route: tuple[Pose2D, ...], frame_id: str) -> Path:
    header = Header(frame_id=frame_id)
    return Path(header=header, poses=[PoseStamped(header=header, pose=pose_to_msg(pose)) for pose in route])
