"""The search's Robot, made of sim_node's steps and fusion_node's topics."""

import math
from collections.abc import Generator
from contextlib import suppress
from time import monotonic
from typing import Any

from geometry_msgs.msg import PoseStamped

import sgg_ros.msg as msg
from sgg_ros.arrays import Floats
from sgg_ros.errors import Fault
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.graph.view import View
from sgg_ros.nodes import topics
from sgg_ros.nodes.conversions.geometry import pose_to_msg
from sgg_ros.nodes.conversions.graphs import scene_graph_from_msg, view_from_msg
from sgg_ros.nodes.diagnostics.peers import PULSE, RestartDetector
from sgg_ros.nodes.runtime.managed_node import NOT_ACTIVE
from sgg_ros.nodes.runtime.waiting import LatchedTopic, Waiter
from sgg_ros.search.robot import Unreachable
from sgg_ros.sensing.messages import nanoseconds, pose_from_msg
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.srv import SimStep

_ANSWER_WITHIN_S = 120.0  # a time-out for one step
_ASK_AGAIN_S = 1.5  # the period of requests to an inactive sim_node
_GONE_AFTER_S = 3.0  # a time-out: the service seems gone for a moment while DDS forgets a killed predecessor


class _SimulatorLost(Fault):
    """The simulator with which the search began has ended or restarted."""


class LockstepRobot:
    """A simulated robot. It takes a step only when the search has read the fused view of the last one."""

    slack_m = 0.0
    max_drive_m = math.inf
    camera = None

    def __init__(self, waiter: Waiter) -> None:
        self._waiter = waiter
        self._simulator = waiter.node.create_client(SimStep, topics.SIM_STEP)
        self._service = waiter.node.resolve_service_name(topics.SIM_STEP)
        self._restarts = RestartDetector(waiter.node, PULSE, "sim_node")
        self._missed_s: float | None = None
        self._views = LatchedTopic(waiter, msg.View, topics.VIEWS, view_from_msg)
        self._graphs = LatchedTopic(waiter, msg.SceneGraph, topics.GRAPH, scene_graph_from_msg)
        self.stamped_pose, self.graph = PoseStamped(), SceneGraph()

    @property
    def pose(self) -> Pose2D:
        return pose_from_msg(self.stamped_pose.pose)

    @property
    def time_s(self) -> float:
        return nanoseconds(self.stamped_pose.header.stamp) / 1e9

    @property
    def latest_graph(self) -> SceneGraph | None:
        """The newest graph. `graph` is that of the last step, which may be from before a load or a reset."""
        return self._graphs.value

    def connect(self) -> RobotProfile:
        """Wait until every stage has dealt with the frame at the present pose, however long that takes."""
        while True:
            with suppress(_SimulatorLost):
                return self._connect()

    def _connect(self) -> RobotProfile:
        self._waiter.wait(f"sim_node's {self._service}", self._simulator.service_is_ready)
        self._restarts = RestartDetector(self._waiter.node, PULSE, "sim_node")
        answer = self._ask(SimStep.Request(command=SimStep.Request.STAY))
        self._view_at(answer.pose)
        if not self.graph.layer("room"):
            # After sgg/reset, the rooms and their names come back with the next view.
            list(self.go_to(self.pose))
        return RobotProfile.model_validate_json(answer.robot_profile)

    def go_to(self, viewpoint: Pose2D) -> Generator[View, None, None]:
        answer = self._ask(SimStep.Request(command=SimStep.Request.START, goal=pose_to_msg(viewpoint)))
        while answer.moved:
            yield self._view_at(answer.pose)
            answer = self._ask(SimStep.Request(command=SimStep.Request.CONTINUE))
        if not answer.success:
            is_unreachable = answer.message.startswith(topics.UNREACHABLE)
            raise (Unreachable if is_unreachable else Fault)(answer.message.removeprefix(topics.UNREACHABLE))

    def face(self, position_m: Floats) -> None:
        """Do nothing: a simulated search ends where it is scored."""

    def stop(self, within_s: float) -> None:
        """Stop a robot in Gazebo, which rolls on between steps."""
        if self._simulator.service_is_ready():
            self._simulator.call_async(SimStep.Request(command=SimStep.Request.STAY))

    def _ask(self, request: SimStep.Request) -> Any:
        while (answer := self._call(request)).message.endswith(NOT_ACTIVE):
            self._waiter.wait("sim_node to be activated", lambda: None, _ASK_AGAIN_S)
        is_earlier = nanoseconds(answer.pose.header.stamp) < nanoseconds(self.stamped_pose.header.stamp)
        self._check_simulator(answer.success and is_earlier and request.command != request.STAY)
        return answer

    def _call(self, request: SimStep.Request) -> Any:
        def is_answered() -> bool:
            self._check_simulator()
            return bool(answer.done())

        answer = self._simulator.call_async(request)
        answer.add_done_callback(self._waiter.wake)
        try:
            if not self._waiter.wait("sim_node's answer", is_answered, _ANSWER_WITHIN_S):
                raise _SimulatorLost(f"sim_node did not answer within {_ANSWER_WITHIN_S:.0f} s")
        finally:
            self._simulator.remove_pending_request(answer)
        return answer.result()

    def _check_simulator(self, has_gone_back: bool = False) -> None:
        """Raise if sim_node has ended or restarted. The jump to its start would count as a drive."""
        if has_gone_back or self._restarts.has_restarted():
            raise _SimulatorLost("sim_node has restarted, with the robot back at its start")
        self._missed_s = None if self._simulator.service_is_ready() else self._missed_s or monotonic()
        if self._missed_s and monotonic() > self._missed_s + _GONE_AFTER_S:
            raise _SimulatorLost("sim_node has ended")

    def _view_at(self, pose: PoseStamped) -> View:
        def taken_there(message: Any) -> bool:
            return bool(message.header.stamp == pose.header.stamp)

        view = self._views.wait(taken_there, self._check_simulator)
        self.graph, self.stamped_pose = self._graphs.wait(taken_there, self._check_simulator), pose
        return view
