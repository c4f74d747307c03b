"""Search, as the action `sgg/search`."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass
from queue import SimpleQueue
from typing import TypeAlias

from nav_msgs.msg import OccupancyGrid
from pydantic import Field
from rclpy.action import ActionClient, ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future
from std_msgs.msg import String

import sgg_ros.action as action
from sgg_ros.errors import InputError
from sgg_ros.msg import Labels
from sgg_ros.nodes import topics
from sgg_ros.nodes.endpoints import LATCHED, every
from sgg_ros.nodes.inbox import Inbox, Latest
from sgg_ros.nodes.lockstep_robot import LockstepRobot
from sgg_ros.nodes.parameters import read_parameters
from sgg_ros.nodes.process import in_background
from sgg_ros.nodes.search_displays import SearchDisplays
from sgg_ros.nodes.search_messages import (
    GoalMessage,
    goal_to_msg,
    polygon_from_msg,
    result_to_msg,
    settings_from_msg,
    target_from_msg,
)
from sgg_ros.search import Search, SearchSettings, Step
from sgg_ros.search.planners import planner_named
from sgg_ros.sensing.messages import map_from_msg
from sgg_ros.settings import Settings

Result: TypeAlias = action.Search.Result


class Parameters(Settings):
    search: SearchSettings = SearchSettings()
    target: str = Field("", description="What to search for at once; empty to wait for a goal.")
    within: str = Field("", description="Confines that search to a room, or a polygon such as 0,0 4,0 4,3.")


class _Stopped(Exception):
    """Unwinds the search. Its arguments are the outcome and the message."""


@dataclass(eq=False)
class _Goal:
    handle: ServerGoalHandle
    result: Future


class PlannerNode:
    """The executor takes goals; one thread searches for them in turn, each until a newer one comes."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._parameters = read_parameters(node, Parameters)
        planner_named(self._parameters.search.planner)
        if self._parameters.within and not self._parameters.target:
            raise InputError("within confines the search for target, and there is none; goals have their own")
        first_goal = goal_to_msg(self._parameters.target, self._parameters.within)
        self._goals: SimpleQueue[_Goal] = SimpleQueue()
        self._goal: _Goal
        inbox = Inbox(node, self._check)
        self._robot = LockstepRobot(inbox)
        self._map = Latest(inbox, OccupancyGrid, topics.MAP, map_from_msg)
        self._labels = Latest(inbox, Labels, topics.LABELS, lambda labels: tuple(labels.labels))
        self._target = node.create_publisher(String, "sgg/target", LATCHED)
        self._displays = SearchDisplays(node)
        ActionServer(
            node,
            action.Search,
            topics.SEARCH,
            self._execute,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=ReentrantCallbackGroup(),
        )
        in_background(self._search_forever)
        if self._parameters.target:
            # A real goal, so that it can be watched, cancelled and replaced like any other.
            self._client = ActionClient(node, action.Search, topics.SEARCH)
            self._first_goal = every(node, 0.1, lambda: self._send_first_goal(first_goal))

    def _send_first_goal(self, goal: GoalMessage) -> None:
        if self._client.server_is_ready():
            self._first_goal.cancel()
            self._client.send_goal_async(goal)

    async def _execute(self, handle: ServerGoalHandle) -> Result:
        try:
            self._vet(handle.request)
        except InputError as error:
            result = Result(outcome=Result.FAILED, message=str(error))
        else:
            goal = _Goal(handle, Future())
            self._goals.put(goal)
            result = await goal.result
        self._node.get_logger().info(result.message)
        ends: dict[str, Callable[[], None]] = {Result.FOUND: handle.succeed, Result.CANCELED: handle.canceled}
        ends.get(result.outcome, handle.abort)()
        return result

    def _vet(self, goal: GoalMessage) -> None:
        """A slip of the keyboard should not end the search that is under way."""
        settings_from_msg(goal, self._parameters.search)
        polygon_from_msg(goal)
        labels, graph, occupancy = self._labels.value, self._robot.latest_graph, self._map.value
        if labels and occupancy and graph and graph.layer("room"):
            target_from_msg(goal, labels, graph, occupancy)

    def _check(self) -> None:
        if self._goal.handle.is_cancel_requested:
            raise _Stopped(Result.CANCELED, "the search was cancelled")
        if not self._goals.empty():
            raise _Stopped(Result.REPLACED, "a newer goal replaced the search")

    def _search_forever(self) -> None:
        while True:
            self._goal = self._goals.get()
            try:
                result = self._search(self._goal.handle.request)
            except _Stopped as stop:
                result = Result(outcome=stop.args[0], message=stop.args[1])
            except InputError as error:
                result = Result(outcome=Result.FAILED, message=str(error))
            except Exception:
                result = Result(outcome=Result.FAILED, message=traceback.format_exc())
            self._target.publish(String())
            self._displays.end(result)
            # As a task, because that wakes the executor, which then resumes `_execute`.
            self._node.executor.create_task(self._goal.result.set_result, result)

    def _search(self, goal: GoalMessage) -> Result:
        labels, profile, occupancy = self._labels.wait(), self._robot.connect(), self._map.wait()
        target = target_from_msg(goal, labels, self._robot.graph, occupancy)
        self._target.publish(String(data=", ".join(dict.fromkeys(thing.label for thing in target.things))))
        self._node.get_logger().info(f"searching for {target.title}")
        search = Search(target, occupancy, profile, settings_from_msg(goal, self._parameters.search))
        self._displays.begin(search, profile.radius_m)
        return result_to_msg(search.run(self._robot, self._report), self._robot.stamped_pose.header)

    def _report(self, step: Step) -> None:
        pose = self._robot.stamped_pose
        self._goal.handle.publish_feedback(
            action.Search.Feedback(
                elapsed_s=float(step.elapsed_s), pose=pose, absent=float(step.absent), reason=step.reason
            )
        )
        self._displays.step(step, pose.header.frame_id)
