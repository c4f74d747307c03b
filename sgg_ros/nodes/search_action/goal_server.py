"""The action `sgg/search`. One thread vets the goals; another works on each until a newer one comes.

Neither is the executor's, which must always be free to stop the robot.
"""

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


class Stopped(Exception):
    """Unwinds the search. Its arguments are the outcome and the message."""


@dataclass(eq=False)
class _Goal:
    handle: ServerGoalHandle
    result: Future
    deactivations: int


class GoalServer:
    def __init__(self, node: ManagedNode) -> None:
        self._node = node
        self._unvetted: SimpleQueue[_Goal] = SimpleQueue()
        self._goals: SimpleQueue[_Goal] = SimpleQueue()
        self._goal: _Goal
        self._own_goal_id = _LAUNCH_MARK + uuid4().bytes[len(_LAUNCH_MARK) :]
        self.is_halted, self.deactivations = False, 0

    def open(
        self,
        vet: Callable[[GoalMessage], None],
        work: Callable[[GoalMessage], ResultMessage],
        finish: Callable[[ResultMessage], None],
    ) -> None:
        """A goal that `vet` refuses replaces no other. `finish` follows `work`, however that ends."""
        ActionServer(
            self._node,
            action.Search,
            topics.SEARCH,
            self._execute,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=ReentrantCallbackGroup(),
        )
        in_background(lambda: self._vet_forever(vet))
        in_background(lambda: self._work_forever(work, finish))

    def send_to_self(self, goal: GoalMessage) -> None:
        """A real goal, so that it can be watched, cancelled and replaced like any other."""
        client = ActionClient(self._node, action.Search, topics.SEARCH)

        def send() -> None:
            if client.server_is_ready():
                timer.cancel()
                client.send_goal_async(goal, goal_uuid=UUID(uuid=list(self._own_goal_id)))

        timer = every(self._node, 0.1, send)

    def give_feedback(self, **fields: object) -> None:
        self._goal.handle.publish_feedback(action.Search.Feedback(**fields))

    def cause_to_stop(self) -> Stopped | None:
        if self._goal.handle.is_cancel_requested:
            return Stopped(ResultMessage.CANCELED, "the search was cancelled")
        if not self._goals.empty():
            return Stopped(ResultMessage.REPLACED, "a newer goal replaced the search")
        if self._goal.deactivations != self.deactivations:
            return Stopped(ResultMessage.FAILED, "planner_node was deactivated")
        if self.is_halted:
            return Stopped(ResultMessage.FAILED, "planner_node is shutting down")
        return None

    async def _execute(self, handle: ServerGoalHandle) -> ResultMessage:
        goal = _Goal(handle, Future(), self.deactivations)
        goal_id = bytes(handle.goal_id.uuid)
        if self._node.is_paused:
            result = _ended_by(Fault(self._node.refusal))
        elif goal_id.startswith(_LAUNCH_MARK) and goal_id != self._own_goal_id:
            result = _ended_by(InputError("that goal is the target of another launch in this namespace"))
        else:
            self._unvetted.put(goal)
            result = await goal.result
        self._node.get_logger().info(result.message)
        ends: dict[str, Callable[[], None]] = {
            ResultMessage.FOUND: handle.succeed,
            ResultMessage.EXPLORED: handle.succeed,
            ResultMessage.CANCELED: handle.canceled,
        }
        ends.get(result.outcome, handle.abort)()
        return result

    def _vet_forever(self, vet: Callable[[GoalMessage], None]) -> None:
        while True:
            goal = self._unvetted.get()
            try:
                vet(goal.handle.request)
            except Exception as error:
                self._end(goal, _ended_by(error))
            else:
                self._goals.put(goal)

    def _work_forever(
        self, work: Callable[[GoalMessage], ResultMessage], finish: Callable[[ResultMessage], None]
    ) -> None:
        while True:
            self._goal = self._goals.get()
            try:
                result = work(self._goal.handle.request)
            except Exception as error:
                result = _ended_by(error)
            finish(result)
            self._end(self._goal, result)
            # A search's arrays hang in cycles, which Python would leave for dozens of searches.
            gc.collect()

    def _end(self, goal: _Goal, result: ResultMessage) -> None:
        # As a task, because that wakes the executor, which then resumes `_execute`.
        self._node.executor.create_task(goal.result.set_result, result)


def _ended_by(error: Exception) -> ResultMessage:
    if isinstance(error, Stopped):
        return ResultMessage(outcome=error.args[0], message=error.args[1])
    is_known = isinstance(error, InputError | Fault)
    message = str(error) if is_known else "".join(traceback.format_exception(error))
    return ResultMessage(
        outcome=ResultMessage.FAILED, message=message, is_bad_goal=isinstance(error, InputError)
    )
