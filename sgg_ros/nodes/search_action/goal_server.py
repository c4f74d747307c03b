"""The server of the action `sgg/search`."""

import gc
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from queue import SimpleQueue
from uuid import uuid4

from rclpy.action import ActionClient, ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from unique_identifier_msgs.msg import UUID

import sgg_ros.action as action
from sgg_ros.errors import Fault, InputError
from sgg_ros.nodes import topics
from sgg_ros.nodes.conversions.search import GoalMessage, ResultMessage
from sgg_ros.nodes.runtime.endpoints import every
from sgg_ros.nodes.runtime.managed_node import ManagedNode
from sgg_ros.nodes.runtime.process import in_background

_LAUNCH_MARK = b"launch"  # begins the id of a goal that a node sends to itself


class SearchStopped(Exception):
    """Unwinds the search. Its arguments are the outcome and the message."""


@dataclass(eq=False)
class _Goal:
    handle: ServerGoalHandle
    result: Future
    deactivations: int


class GoalServer:
    """Checks goals on one thread and works on them on another, so the executor is free to stop the robot.

    A goal replaces the last one unless `check` refuses it. `finish` follows `work`, however that ends.
    """

    def __init__(
        self,
        node: ManagedNode,
        check: Callable[[GoalMessage], None],
        work: Callable[[GoalMessage], ResultMessage],
        finish: Callable[[ResultMessage], None],
    ) -> None:
        self._node, self._check, self._work, self._finish = node, check, work, finish
        self._unchecked: SimpleQueue[_Goal] = SimpleQueue()
        self._goals: SimpleQueue[_Goal] = SimpleQueue()
        self._goal: _Goal | None = None
        self._own_goal_id = _LAUNCH_MARK + uuid4().bytes[len(_LAUNCH_MARK) :]
        self.is_halted, self.deactivations = False, 0
        ActionServer(
            self._node,
            action.Search,
            topics.SEARCH,
            self._execute,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=ReentrantCallbackGroup(),
        )

    def start(self) -> None:
        """Start the threads. Goals that come earlier wait for them."""
        in_background(self._check_forever)
        in_background(self._work_forever)

    def send_to_self(self, goal: GoalMessage) -> None:
        """Send the launch's target as a real goal, so that it can be watched, cancelled and replaced."""
        client = ActionClient(self._node, action.Search, topics.SEARCH)

        def send() -> None:
            if client.server_is_ready():
                timer.cancel()
                client.send_goal_async(goal, goal_uuid=UUID(uuid=list(self._own_goal_id)))

        timer = every(self._node, 0.1, send)

    def give_feedback(self, **fields: object) -> None:
        assert self._goal
        self._goal.handle.publish_feedback(action.Search.Feedback(**fields))

    def cause_to_stop(self) -> SearchStopped | None:
        assert self._goal
        if self._goal.handle.is_cancel_requested:
            return SearchStopped(ResultMessage.CANCELED, "the search was cancelled")
        if not self._goals.empty():
            return SearchStopped(ResultMessage.REPLACED, "a newer goal replaced the search")
        if self._goal.deactivations != self.deactivations:
            return SearchStopped(ResultMessage.FAILED, "planner_node was deactivated")
        if self.is_halted:
            return SearchStopped(ResultMessage.FAILED, "planner_node is shutting down")
        return None

    async def _execute(self, handle: ServerGoalHandle) -> ResultMessage:
        goal = _Goal(handle, Future(), self.deactivations)
        goal_id = bytes(handle.goal_id.uuid)
        if self._node.is_paused:
            result = _ended_by(Fault(self._node.refusal))
        elif goal_id.startswith(_LAUNCH_MARK) and goal_id != self._own_goal_id:
            result = _ended_by(InputError("that goal is the target of another launch in this namespace"))
        else:
            self._unchecked.put(goal)
            result = await goal.result
        self._node.get_logger().info(result.message)
        ends: dict[str, Callable[[], None]] = {
            ResultMessage.FOUND: handle.succeed,
            ResultMessage.EXPLORED: handle.succeed,
            ResultMessage.CANCELED: handle.canceled,
        }
        ends.get(result.outcome, handle.abort)()
        return result

    def _check_forever(self) -> None:
        while True:
            goal = self._unchecked.get()
            try:
                self._check(goal.handle.request)
            except Exception as error:
                self._end(goal, _ended_by(error))
            else:
                self._goals.put(goal)

    def _work_forever(self) -> None:
        while True:
            self._goal = self._goals.get()
            try:
                result = self._work(self._goal.handle.request)
            except Exception as error:
                result = _ended_by(error)
            self._finish(result)
            self._end(self._goal, result)
            # A search's arrays hang in cycles, which Python would leave for dozens of searches.
            gc.collect()

    def _end(self, goal: _Goal, result: ResultMessage) -> None:
        # As a task, because that wakes the executor, which then resumes `_execute`.
        self._node.executor.create_task(goal.result.set_result, result)


def _ended_by(error: Exception) -> ResultMessage:
    if isinstance(error, SearchStopped):
        return ResultMessage(outcome=error.args[0], message=error.args[1])
    is_bad_goal = isinstance(error, InputError)
    is_known = is_bad_goal or isinstance(error, Fault)
    message = str(error) if is_known else "".join(traceback.format_exception(error))
    return ResultMessage(outcome=ResultMessage.FAILED, message=message, is_bad_goal=is_bad_goal)
