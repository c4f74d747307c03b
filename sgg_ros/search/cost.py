"""What a search has cost so far: time, distance and the planner's CPU time."""

import math
from time import thread_time

from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.search.robot import Robot


class CostMeter:
    """Measures one search. `decisions_s` has the CPU time of each decision, without fusion's share."""

    def __init__(self, robot: Robot) -> None:
        self._robot, self._start_s, self._pose = robot, robot.time_s, robot.pose
        self.path_m = self._fusing_s = 0.0
        self._paused_at_s: float | None = None
        self.decisions_s: list[float] = []
        self.views = 0

    def pause(self) -> None:
        self._add_path()
        self._paused_at_s = self.elapsed_s

    def resume(self) -> None:
        """What the robot did during the pause does not count."""
        if self._paused_at_s is not None:
            self._start_s, self._pose = self._robot.time_s - self._paused_at_s, self._robot.pose

    def count_view(self) -> None:
        self.views += 1
        self._add_path()

    def _add_path(self) -> None:
        before, self._pose = self._pose, self._robot.pose
        self.path_m += math.dist(self._pose.xy_m, before.xy_m)

    @property
    def elapsed_s(self) -> float:
        return self._robot.time_s - self._start_s

    @property
    def cpu_s(self) -> float:
        return thread_time() - self._fusing_s

    def graph(self) -> SceneGraph:
        """The robot's scene graph. The time that fusion takes to make it is not the planner's."""
        began_s = thread_time()
        graph = self._robot.graph
        self._fusing_s += thread_time() - began_s
        return graph
