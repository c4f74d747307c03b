"""Nav2's NavigateToPose, the only way in which sgg_ros moves a real robot."""

import math
from collections.abc import Callable
from hashlib import sha256
from time import monotonic, sleep
from typing import Any
from uuid import uuid4

from action_msgs.msg import GoalStatus, GoalStatusArray
from geometry_msgs.msg import PoseStamped
from rclpy.action import ActionClient
from rclpy.action.client import ClientGoalHandle
from rclpy.node import Node
from std_msgs.msg import Header
from unique_identifier_msgs.msg import UUID

from sgg_ros.errors import InputError
from sgg_ros.nodes import topics
from sgg_ros.nodes.conversions.geometry import pose_to_msg
from sgg_ros.nodes.runtime.action_goal import ActionGoal
from sgg_ros.nodes.runtime.endpoints import LATCHED, every, subscribe
from sgg_ros.sensing.poses import Pose2D

try:
    import nav2_msgs.action as nav2_actions
    from nav2_msgs.action import NavigateToPose
except ImportError:  # mapping needs no Nav2
    NavigateToPose = None

NO_NAV2 = "driving needs nav2_msgs: sudo apt install ros-$ROS_DISTRO-navigation2"
SILENT_S = 6.0  # a time-out: Nav2 counts as dead after this long without an answer
_PING_S = 1.0  # the period of our questions to a Nav2 that has our goal
_HANDOVER_S = 0.3  # the time in which the next goal may replace one that is no longer wanted
_SUPERVISE_EVERY_S = 0.1  # a timer's period, and so the longest delay of a cancel
_MARK_BYTES = 6  # of the 16 in a goal's id
_NEGLECTED_S = 0.5  # five of those periods: the executor then counts as stuck or dead
_ACTIVE = GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING


class Navigator:
    """Sends goals to Nav2. The executor cancels them once `may_drive` fails, however busy the search is.

    A new goal replaces one that is still running, so that the robot does not stop in between.
    `is_overruled` is set when Nav2 takes a goal from someone else. Ours are cancelled until it is cleared.
    The ids of our goals begin with a hash of the node's name, so it can cancel those of a killed predecessor.
    """

    def __init__(self, node: Node, may_drive: Callable[[], bool]) -> None:
        self._node, self._may_drive = node, may_drive
        self._mark = sha256(f"{node.get_namespace()}/{node.get_name()}".encode()).digest()[:_MARK_BYTES]
        self._orphans: list[ActionGoal] = []
        # Resolved here, since ROS does not apply remapping rules to the name of an action.
        self.name: str = node.resolve_topic_name(topics.NAVIGATE)
        self._client = NavigateToPose and ActionClient(node, NavigateToPose, self.name)
        self._goals: list[ActionGoal] = []  # the last is the present one
        self._known_goals: set[bytes] = set()
        self._supervised_s, self.is_overruled = monotonic(), False
        self._wanted_until_s, self._pinged_s, self._answered_s = math.inf, 0.0, monotonic()
        subscribe(node, GoalStatusArray, f"{self.name}/_action/status", self._on_statuses, LATCHED)
        every(node, _SUPERVISE_EVERY_S, self._supervise)

    def is_ready(self) -> bool:
        if not self._client:
            raise InputError(NO_NAV2)
        return bool(self._client.server_is_ready())

    def is_idle(self) -> bool:
        return all(goal.end for goal in [*self._goals, *self._orphans])

    def is_cancelling(self) -> bool:
        """Whether a cancel is under way. Nav2 would abort a new goal that came meanwhile."""
        return any(goal.is_cancel_requested and not goal.end for goal in [*self._goals, *self._orphans])

    def is_silent(self) -> bool:
        """Whether Nav2 has our goal and no longer answers. DDS lists a killed server for 20 s."""
        return not self.is_idle() and monotonic() > self._answered_s + SILENT_S

    def send(self, target: Pose2D, frame_id: str) -> ActionGoal:
        # No stamp means "the latest", so the clocks of two computers need not agree.
        pose = PoseStamped(header=Header(frame_id=frame_id), pose=pose_to_msg(target))
        goal = ActionGoal(self._client, NavigateToPose.Goal(pose=pose), mark=self._mark)
        self._known_goals.add(goal.id)  # before the executor can send it
        self._wanted_until_s = math.inf
        self._goals = [*(each for each in self._goals if not each.end), goal]
        return goal

    def release(self) -> None:
        """Cancel the present goal, unless another is sent in a moment."""
        self._wanted_until_s = monotonic() + _HANDOVER_S

    def stop(self, within_s: float) -> bool:
        """Cancel our goals, and return whether Nav2 confirmed it in time. If not, the cancelling goes on."""
        goals, deadline = self._goals, monotonic() + within_s
        for goal in goals:
            goal.cancel()
        while running := [goal for goal in goals if not goal.end]:
            if is_neglected := monotonic() > self._supervised_s + _NEGLECTED_S:
                for goal in running:
                    goal.repeat_cancel()
            if monotonic() > deadline or (self.is_silent() and not is_neglected):
                return False
            sleep(0.02)
        return True

    def _on_statuses(self, statuses: GoalStatusArray) -> None:
        active = {
            bytes(goal.goal_info.goal_id.uuid) for goal in statuses.status_list if goal.status in _ACTIVE
        }
        self._orphans = [goal for goal in self._orphans if goal.id in active]
        for goal_id in active - self._known_goals:
            self._known_goals.add(goal_id)
            if self._client and goal_id.startswith(self._mark):
                self._node.get_logger().warning("cancelling the Nav2 goal from before the restart")
                self._orphans.append(ActionGoal.orphaned(self._client, goal_id))
            else:
                self.is_overruled = True

    def _supervise(self) -> None:
        self._supervised_s, goals = monotonic(), self._goals
        self._ping()
        if running := [goal for goal in goals if not goal.end]:
            is_wanted = monotonic() < self._wanted_until_s and not goals[-1].end
            if not is_wanted or self.is_overruled or not self._may_drive():
                for goal in running:
                    goal.cancel()
        for goal in [*self._orphans, *running]:
            if goal.is_cancel_requested or not self.is_cancelling():
                goal.poll()

    def _ping(self) -> None:
        """Ask for the result of a goal that never was. A live server answers at once."""

        def on_answer(_: object) -> None:
            self._answered_s = monotonic()

        if self.is_idle():
            self._answered_s = monotonic()
        elif monotonic() > max(self._pinged_s, self._answered_s) + _PING_S:
            self._pinged_s, unknown = monotonic(), UUID(uuid=list(uuid4().bytes))
            ClientGoalHandle(self._client, unknown, None).get_result_async().add_done_callback(on_answer)


def error_of(result: Any) -> str:
    """Nav2's own error code and message, such as " with error 208 (NO_VALID_PATH)". Humble gives neither."""
    code, message = getattr(result, "error_code", 0), getattr(result, "error_msg", "")
    # The code is one of the planner's, the controller's or a behaviour's, each of which has its own action.
    results = [each.Result for each in vars(nav2_actions).values() if hasattr(each, "Result")]
    names = {name for each in results for name in dir(each) if name.isupper() and getattr(each, name) == code}
    words = [f" with error {code}", *(f" ({name})" for name in sorted(names))] if code else []
    return "".join([*words, f": {message}" if message else ""])
