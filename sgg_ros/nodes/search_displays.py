"""What RViz shows of a search: the belief, the plan, the robot, the finds and the unseen places."""

from dataclasses import replace

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid, Path
from rclpy.node import Node
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from sgg_ros.arrays import Floats
from sgg_ros.nodes import topics
from sgg_ros.nodes.endpoints import Display
from sgg_ros.nodes.geometry_messages import map_to_msg, pose_to_msg, vector_from_msg
from sgg_ros.nodes.markers import MarkerSet, find_markers, robot_markers, unseen_markers
from sgg_ros.nodes.search_messages import ResultMessage
from sgg_ros.search import Search, Step
from sgg_ros.sensing.occupancy import OccupancyMap
from sgg_ros.sensing.poses import Pose2D

# RViz's costmap colours are clear at 0, run from blue to red up to 98, and mean obstacles above that.
_HOTTEST = 98


class SearchDisplays:
    def __init__(self, node: Node) -> None:
        self._belief = Display(node, OccupancyGrid, "sgg/belief")
        self._plan = Display(node, Path, "sgg/plan")
        self._markers, self._drawn = Display(node, MarkerArray, topics.MARKERS), MarkerSet()
        self._last: tuple[Step, str] | None = None

    def begin(self, search: Search, radius_m: float) -> None:
        self._search, self._radius_m = search, radius_m

    def step(self, step: Step, frame_id: str) -> None:
        self._last = step, frame_id
        self._show(frame_id, (step.pose, *step.plan), ResultMessage())
        if self._belief.watched:
            # Taken now, because the search goes on while the message is built.
            grid, mass = self._search.belief_map()
            self._belief.show(lambda: belief_to_msg(grid, mass, frame_id))

    def end(self, result: ResultMessage) -> None:
        if self._last:
            (step, frame_id), search, self._last = self._last, self._search, None
            self._show(frame_id, (step.pose,), result)
            self._belief.show(lambda: belief_to_msg(*search.belief_map(), frame_id))

    def _show(self, frame_id: str, route: tuple[Pose2D, ...], result: ResultMessage) -> None:
        radius_m = self._radius_m

        def markers() -> MarkerArray:
            finds = [
                (each.text, vector_from_msg(each.position.point)) for each in result.things if each.found
            ]
            unseen = [(vector_from_msg(each.position.point), each.area_m2) for each in result.unseen]
            robot = robot_markers(route[0], radius_m, frame_id)
            return self._drawn.replace(
                [*robot, *find_markers(finds, frame_id), *unseen_markers(unseen, frame_id)]
            )

        self._markers.show(markers)
        self._plan.show(lambda: route_to_msg(route, frame_id))


def belief_to_msg(grid: OccupancyMap, mass: Floats, frame_id: str) -> OccupancyGrid:
    """The square root keeps the lesser places visible beside the likeliest."""
    heat = np.rint(_HOTTEST * np.sqrt(mass / (mass.max() or 1))).astype(np.int8)
    return map_to_msg(replace(grid, cells=heat), Header(frame_id=frame_id))


def route_to_msg(route: tuple[Pose2D, ...], frame_id: str) -> Path:
    header = Header(frame_id=frame_id)
    return Path(header=header, poses=[PoseStamped(header=header, pose=pose_to_msg(pose)) for pose in route])
