"""Nav2's NavigateToPose, the only way in which sgg_ros moves a real robot."""

from collections.abc import Callable
from hashlib import sha256
from time import monotonic, sleep

from action_msgs.msg import GoalStatus, GoalStatusArray
from geometry_msgs.msg import PoseStamped
from rclpy.action import ActionClient
from rclpy.node import Node
from std_msgs.msg import Header

from sgg_ros.errors import InputError
from sgg_ros.nodes import topics
from sgg_ros.nodes.endpoints import LATCHED, every, subscribe
from sgg_ros.nodes.errand import Errand
from sgg_ros.nodes.geometry_messages import pose_to_msg
from sgg_ros.sensing.poses import Pose2D

try:
    from nav2_msgs.action import NavigateToPose
except ImportError:  # mapping needs no Nav2
    NavigateToPose = None

NO_NAV2 = "driving needs nav2_msgs: sudo apt install ros-$ROS_DISTRO-navigation2"
_TEND_S = 0.1
_MARK_BYTES = 6
_NEGLECTED_S = 0.5
_ACTIVE = GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING


class Navigator:
    """One goal at a time. The executor cancels it once `may_drive` fails, however busy the search is.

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
        self._errand: Errand | None = None
        self._known_goals: set[bytes] = set()
        self._tended_s, self.is_overruled = monotonic(), False
        subscribe(node, GoalStatusArray, f"{self.name}/_action/status", self._on_statuses, LATCHED)
        every(node, _TEND_S, self._tend)

    def is_ready(self) -> bool:
        if not self._client:
            raise InputError(NO_NAV2)
        return bool(self._client.server_is_ready())

    def is_idle(self) -> bool:
        """Only then may a goal be sent: Nav2 aborts one that comes while it cancels the last."""
        return all(errand.end for errand in [self._errand, *self._orphans] if errand)

    def send(self, goal: Pose2D, frame_id: str) -> Errand:
        # No stamp means "the latest", so the clocks of two computers need not agree.
        pose = PoseStamped(header=Header(frame_id=frame_id), pose=pose_to_msg(goal))
        errand = Errand(self._client, NavigateToPose.Goal(pose=pose), mark=self._mark)
        self._known_goals.add(errand.id)  # before the executor can send it
        self._errand = errand
        return errand

    def stop(self, within_s: float) -> bool:
        """Whether Nav2 confirmed it in time. If not, the cancelling goes on."""
        errand, deadline = self._errand, monotonic() + within_s
        if errand is None:
            return True
        errand.call_off()
        while not errand.end and monotonic() < deadline:
            if monotonic() > self._tended_s + _NEGLECTED_S:  # the executor is stuck or has died
                errand.repeat_cancel()
            sleep(0.02)
        return errand.end is not None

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
        self._tended_s = monotonic()
        for orphan in self._orphans:
            orphan.tend()
        if (errand := self._errand) and not errand.end:
            if self.is_overruled or not self._may_drive():
                errand.call_off()
            errand.tend()
