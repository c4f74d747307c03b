"""What a search has cost so far."""

import math
from time import thread_time

from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.search.robot import Robot


class Logbook:
    """`decisions_s` has the CPU time of each decision, without what fusion takes meanwhile."""

    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self.path_m = self._fusing_s = self._paused_at_s = 0.0
        self.decisions_s: list[float] = []
        self.resume()

    def pause(self) -> None:
        self._paused_at_s = self.elapsed_s

    def resume(self) -> None:
        self._start_s, self._pose = self._robot.time_s - self._paused_at_s, self._robot.pose

    def moved(self) -> None:
        before, self._pose = self._pose, self._robot.pose
        self.path_m += math.dist(self._pose.xy_m, before.xy_m)

    @property
    def elapsed_s(self) -> float:
        return self._robot.time_s - self._start_s

    @property
    def cpu_s(self) -> float:
        return thread_time() - self._fusing_s

    def graph(self) -> SceneGraph:
        """The robot's, with the time for it set apart."""
        began_s = thread_time()
        graph = self._robot.graph
        self._fusing_s += thread_time() - began_s
        return graph
