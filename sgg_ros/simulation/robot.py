"""The simulator, a detector and fusion, as the robot that a search drives."""

from collections.abc import Callable, Generator, Iterator
from typing import Protocol

from sgg_ros.arrays import Floats
from sgg_ros.fusion import Fusion
from sgg_ros.graph.local_graph import LocalGraph
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.graph.view import View
from sgg_ros.search.robot import Unreachable
from sgg_ros.sensing.frame import Frame
from sgg_ros.sensing.occupancy import OccupancyMap
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile


class Vehicle(Protocol):
    """The built-in `Simulator`, a `SlamVehicle` or a `GazeboRobot`, as of the present frame."""

    profile: RobotProfile
    map: OccupancyMap

    @property
    def pose(self) -> Pose2D: ...

    @property
    def time_s(self) -> float: ...

    @property
    def map_from_camera(self) -> Floats: ...

    def frame(self) -> Frame: ...

    def drive(self, goal: Pose2D) -> Iterator[Pose2D] | None: ...


class SimulatedRobot:
    """`look` gives the local graph at the simulator's current pose. The robot waits for it.

    Views are fused when the graph is asked for, so a planner that never asks does not pay for it.
    """

    def __init__(self, simulator: Vehicle, look: Callable[[], LocalGraph], fusion: Fusion) -> None:
        self._simulator, self._look, self._fusion = simulator, look, fusion
        self._unfused: list[View] = []
        fusion.set_map(simulator.map)

    @property
    def pose(self) -> Pose2D:
        return self._simulator.pose

    @property
    def time_s(self) -> float:
        return self._simulator.time_s

    @property
    def map(self) -> OccupancyMap:
        return self._simulator.map

    @property
    def graph(self) -> SceneGraph:
        self._fusion.set_map(self.map)
        for view in self._unfused:
            self._fusion.update(view)
        self._unfused.clear()
        return self._fusion.graph()

    def go_to(self, viewpoint: Pose2D) -> Generator[View, None, None]:
        poses = self._simulator.drive(viewpoint)
        if poses is None:
            raise Unreachable
        for _ in poses:
            view = View(self._look(), self._simulator.map_from_camera)
            self._unfused.append(view)
            yield view
