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
from sgg_ros.nodes.runtime.action_goal import Errand
from sgg_ros.nodes.runtime.endpoints import LATCHED, every, subscribe
from sgg_ros.sensing.poses import Pose2D

try:
    import nav2_msgs.action as nav2_actions
    from nav2_msgs.action import NavigateToPose
except ImportError:  # mapping needs no Nav2
    NavigateToPose = None

NO_NAV2 = "driving needs nav2_msgs: sudo apt install ros-$ROS_DISTRO-navigation2"
SILENT_S = 6.0  # without an answer, after which Nav2 counts as dead
_PING_S = 1.0  # between questions to a Nav2 that has our goal
_HANDOVER_S = 0.3  # in which the next goal may replace one that is no longer wanted
_TEND_S = 0.1
_MARK_BYTES = 6
_NEGLECTED_S = 0.5
_ACTIVE = GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING


class Navigator:
    """Sends goals to Nav2. The executor cancels them once `may_drive` fails, however busy the search is.

    A new goal replaces one that is still running, so that the robot does not stop in between.
    `is_overruled` is set when Nav2 takes a goal from someone else. Ours are called off until it is cleared.
    The ids of our goals bear a mark of the node's name, by which it cancels those of a killed predecessor.
    """

    def __init__(self, node: Node, may_drive: Callable[[], bool]) -> None:
        self._node, self._may_drive = node, may_drive
        self._mark = sha256(f"{node.get_namespace()}/{node.get_name()}".encode()).digest()[:_MARK_BYTES]
        self._orphans: list[Errand] = []
        # Resolved here, since ROS does not apply remapping rules to the name of an action.
        self.name: str = node.resolve_topic_name(topics.NAVIGATE)
        self._client = NavigateToPose and ActionClient(node, NavigateToPose, self.name)
        self._errands: list[Errand] = []  # the last is the present one
        self._known_goals: set[bytes] = set()
        self._tended_s, self.is_overruled = monotonic(), False
        self._wanted_until_s, self._pinged_s, self._answered_s = math.inf, 0.0, monotonic()
        subscribe(node, GoalStatusArray, f"{self.name}/_action/status", self._on_statuses, LATCHED)
        every(node, _TEND_S, self._tend)

    def is_ready(self) -> bool:
        if not self._client:
            raise InputError(NO_NAV2)
        return bool(self._client.server_is_ready())

    def is_idle(self) -> bool:
        return all(errand.end for errand in [*self._errands, *self._orphans])

    def is_cancelling(self) -> bool:
        """Meanwhile no goal may be sent: Nav2 aborts one that comes while it cancels the last."""
        return any(errand.is_called_off and not errand.end for errand in [*self._errands, *self._orphans])

    def is_silent(self) -> bool:
        """Whether Nav2 has our goal and no longer answers. DDS lists a killed server for 20 s."""
        return not self.is_idle() and monotonic() > self._answered_s + SILENT_S

    def send(self, goal: Pose2D, frame_id: str) -> Errand:
        # No stamp means "the latest", so the clocks of two computers need not agree.
        pose = PoseStamped(header=Header(frame_id=frame_id), pose=pose_to_msg(goal))
        errand = Errand(self._client, NavigateToPose.Goal(pose=pose), mark=self._mark)
        self._known_goals.add(errand.id)  # before the executor can send it
        self._wanted_until_s = math.inf
        self._errands = [*(each for each in self._errands if not each.end), errand]
        return errand

    def release(self) -> None:
        """Cancel the present goal, unless another is sent in a moment."""
        self._wanted_until_s = monotonic() + _HANDOVER_S

    def stop(self, within_s: float) -> bool:
        """Whether Nav2 confirmed it in time. If not, the cancelling goes on."""
        errands, deadline = self._errands, monotonic() + within_s
        for errand in errands:
            errand.call_off()
        while running := [errand for errand in errands if not errand.end]:
            is_neglected = monotonic() > self._tended_s + _NEGLECTED_S  # the executor is stuck or has died
            for errand in running if is_neglected else ():
                errand.repeat_cancel()
            if monotonic() > deadline or (self.is_silent() and not is_neglected):
                return False
            sleep(0.02)
        return True

    def _on_statuses(self, statuses: GoalStatusArray) -> None:
        active = {
            bytes(goal.goal_info.goal_id.uuid) for goal in statuses.status_list if goal.status in _ACTIVE
        }
        self._orphans = [errand for errand in self._orphans if errand.id in active]
        for goal_id in active - self._known_goals:
            self._known_goals.add(goal_id)
            if self._client and goal_id.startswith(self._mark):
                self._node.get_logger().warning("cancelling the Nav2 goal from before the restart")
                self._orphans.append(Errand.orphaned(self._client, goal_id))
            else:
                self.is_overruled = True

    def _tend(self) -> None:
        self._tended_s, errands = monotonic(), self._errands
        self._ping()
        if running := [errand for errand in errands if not errand.end]:
            is_wanted = monotonic() < self._wanted_until_s and not errands[-1].end
            if not is_wanted or self.is_overruled or not self._may_drive():
                for errand in running:
                    errand.call_off()
        for errand in [*self._orphans, *running]:
            if errand.is_called_off or not self.is_cancelling():
                errand.tend()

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
