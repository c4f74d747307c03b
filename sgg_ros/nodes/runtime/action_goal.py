"""One goal for an action server, which can be cancelled at any time, even before the server answers."""

from collections.abc import Callable
from time import monotonic
from typing import Any, Literal
from uuid import uuid4

from action_msgs.msg import GoalStatus
from action_msgs.srv import CancelGoal
from rclpy.action import ActionClient
from rclpy.action.client import ClientGoalHandle
from rclpy.task import Future
from unique_identifier_msgs.msg import UUID

End = Literal["succeeded", "aborted", "canceled", "rejected", "lost"]

_ENDS: dict[int, End] = {GoalStatus.STATUS_SUCCEEDED: "succeeded", GoalStatus.STATUS_CANCELED: "canceled"}
_REPEAT_S = 0.5  # the period at which a cancel is sent again
_IN_TRANSIT_S = 10.0  # a time-out: a goal that the server does not know by then was lost


class ActionGoal:
    """A goal that any thread may make and cancel. The executor's thread must `poll` it until its `end`.

    That thread does the sending, since rclpy drops an answer that overtakes another thread's bookkeeping.
    """

    def __init__(
        self,
        client: ActionClient,
        goal: Any,
        on_feedback: Callable[[Any], None] | None = None,
        mark: bytes = b"",
    ) -> None:
        """The goal's id begins with `mark`."""
        self._client, self._goal, self._on_feedback = client, goal, on_feedback
        self.id = mark + uuid4().bytes[len(mark) :]
        self._id = UUID(uuid=list(self.id))
        self._is_sent = self._is_accepted = False
        self._cancel_requested_s: float | None = None
        self._next_cancel_s = 0.0
        self.end: End | None = None
        self.result: Any = None

    @classmethod
    def orphaned(cls, client: ActionClient, goal_id: bytes) -> "ActionGoal":
        """A goal that a dead process has sent, to be cancelled. Its result is not asked for."""
        goal = cls(client, None, mark=goal_id)
        goal._is_sent = True
        goal.cancel()
        return goal

    def cancel(self) -> None:
        self._cancel_requested_s = self._cancel_requested_s or monotonic()

    @property
    def is_cancel_requested(self) -> bool:
        return self._cancel_requested_s is not None

    def poll(self) -> None:
        if self.end:
            return
        if self.is_cancel_requested and not self._is_sent:
            self.end = "canceled"
        elif not self._is_sent:
            self._is_sent = True
            sent = self._client.send_goal_async(self._goal, self._on_feedback, self._id)
            sent.add_done_callback(self._on_answer)
        elif self.is_cancel_requested:
            self.repeat_cancel()

    def repeat_cancel(self) -> None:
        if monotonic() > self._next_cancel_s and self._client.server_is_ready():
            self._send_cancel()

    def _send_cancel(self) -> None:
        """Cancel by the goal's id, which works even if the server's answer was lost."""
        self._next_cancel_s = monotonic() + _REPEAT_S
        should_be_known = self._is_accepted or monotonic() > (self._cancel_requested_s or 0) + _IN_TRANSIT_S

        def on_answer(answer: Future) -> None:
            code, codes = answer.result().return_code, CancelGoal.Response
            # Only an answered goal's result has been asked for.
            ended_unheard = code == codes.ERROR_GOAL_TERMINATED and not self._is_accepted
            if should_be_known and (code == codes.ERROR_UNKNOWN_GOAL_ID or ended_unheard):
                self.end = self.end or "lost"

        ClientGoalHandle(self._client, self._id, None).cancel_goal_async().add_done_callback(on_answer)

    def _on_answer(self, answer: Future) -> None:
        handle = answer.result()
        if not handle.accepted:
            self.end = "rejected"
            return
        self._is_accepted = True
        handle.get_result_async().add_done_callback(self._on_result)
        if self.is_cancel_requested:
            self._send_cancel()

    def _on_result(self, answer: Future) -> None:
        self.result = answer.result().result
        self.end = _ENDS.get(answer.result().status, "aborted")
