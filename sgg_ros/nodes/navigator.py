"""Nav2's NavigateToPose, the only way in which sgg_ros moves a real robot."""

from collections.abc import Callable
from time import monotonic, sleep

from geometry_msgs.msg import PoseStamped
from rclpy.action import ActionClient
from rclpy.node import Node
from std_msgs.msg import Header

from sgg_ros.errors import InputError
from sgg_ros.nodes import topics
from sgg_ros.nodes.endpoints import every
from sgg_ros.nodes.errand import Errand
from sgg_ros.nodes.geometry_messages import pose_to_msg
from sgg_ros.sensing.poses import Pose2D

try:
    from nav2_msgs.action import NavigateToPose
except ImportError:  # mapping needs no Nav2
    NavigateToPose = None

NO_NAV2 = "driving needs nav2_msgs: sudo apt install ros-$ROS_DISTRO-navigation2"
_TEND_S = 0.1


class Navigator:
    """One goal at a time. The executor cancels it once `may_drive` fails, however busy the search is."""

    def __init__(self, node: Node, may_drive: Callable[[], bool]) -> None:
        self._may_drive = may_drive
        # Resolved here, since ROS does not apply remapping rules to the name of an action.
        self.name: str = node.resolve_topic_name(topics.NAVIGATE)
        self._client = NavigateToPose and ActionClient(node, NavigateToPose, self.name)
        self._errand: Errand | None = None
        every(node, _TEND_S, self._tend)

    def is_ready(self) -> bool:
        if not self._client:
            raise InputError(NO_NAV2)
        return bool(self._client.server_is_ready())

    def is_idle(self) -> bool:
        """Only then may a goal be sent: Nav2 aborts one that comes while it cancels the last."""
        return self._errand is None or self._errand.end is not None

    def send(self, goal: Pose2D, frame_id: str) -> Errand:
        # No stamp means "the latest", so the clocks of two computers need not agree.
        pose = PoseStamped(header=Header(frame_id=frame_id), pose=pose_to_msg(goal))
        self._errand = Errand(self._client, NavigateToPose.Goal(pose=pose))
        return self._errand

    def stop(self, within_s: float) -> bool:
        """Whether Nav2 confirmed it in time. If not, the cancelling goes on."""
        errand, deadline = self._errand, monotonic() + within_s
        if errand is None:
            return True
        errand.call_off()
        while not errand.end and monotonic() < deadline:
            sleep(0.02)
        if not errand.end:
            errand.send_cancel()  # in case the executor has died
        return errand.end is not None

    def _tend(self) -> None:
        if (errand := self._errand) and not errand.end:
            if not self._may_drive():
                errand.call_off()
            errand.tend()
