"""Nav2's speed limit, which others may set too: the controller obeys whoever spoke last."""

import math
from pathlib import Path
from threading import Lock
from time import monotonic
from typing import Any

from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.qos import QoSProfile
from std_msgs.msg import Header

from sgg_ros.errors import InputError
from sgg_ros.navigation.speed import NO_LIMIT, Limit, SharedLimit
from sgg_ros.nodes import topics
from sgg_ros.nodes.runtime.endpoints import subscribe
from sgg_ros.nodes.runtime.run_files import SavedValue

try:
    from nav2_msgs.msg import SpeedLimit
except ImportError:  # mapping needs no Nav2
    SpeedLimit = None

_OURS = "sgg_ros"  # in the header, which Nav2 does not read
_QOS = QoSProfile(depth=10)  # reliable, with room for a burst of limits
_LIFT_WITHIN = Duration(seconds=1)  # a time-out for the last message, when the node ends
_UNNAMED = "_NODE_NAME_UNKNOWN_"  # ROS's name for a node until it learns the true one


def beside_nav2(node: Node, name: str) -> str:
    """A name in the namespace of Nav2's action. A simulation renames that, so it slows no real robot."""
    return f"{node.resolve_topic_name(topics.NAVIGATE).rpartition('/')[0]}/{name}"


class SpeedLimiter:
    """Publishes the lower of our limit and anyone else's, and puts theirs back when it is done.

    It sends nothing while another publisher has yet to be heard, whose limit may be from before our start.
    The file `note` holds that limit, for the successor of a node that is killed.
    """

    def __init__(self, node: Node, top_speed_m_s: float, note: Path) -> None:
        self._node, self._topic, self._lock = node, beside_nav2(node, topics.SPEED_LIMIT), Lock()
        self._is_closed = self._has_heard = self._has_company = False
        self._saved = SavedValue(node, "the speed limit", note, tuple[Limit, bool], (NO_LIMIT, False))
        self._shared = SharedLimit(top_speed_m_s, *self._saved.value)
        self._publisher: Any = None
        if SpeedLimit:
            self._publisher = node.create_publisher(SpeedLimit, self._topic, _QOS)
            subscribe(node, SpeedLimit, self._topic, self._on_limit, _QOS)

    def knows_theirs(self) -> bool:
        """Whether the limit that the controller would have without us is known."""
        publishers = self._node.get_publishers_info_by_topic(self._topic)
        others = {each.node_name for each in publishers} - {self._node.get_name()}
        self._has_company |= bool(others - {_UNNAMED})  # a limit outlasts its publisher
        return self._has_heard or not (others or self._has_company)

    def limit(self, percent: float) -> None:
        """Call it again and again: Humble's MPPI forgets a limit when it has stood still. 100 lifts it."""
        with self._lock:
            if self._publisher and not self._is_closed:
                self._send(percent)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._publisher and self._shared.is_owed:
                self._send(100)
                self._publisher.wait_for_all_acked(_LIFT_WITHIN)
            if not self._shared.is_owed:  # by the next launch, theirs may be long out of date
                self._shared.theirs = NO_LIMIT
                self._save()

    def _send(self, percent: float) -> None:
        if (percent < 100 or self._shared.is_owed) and self.knows_theirs():
            (speed, is_percent), ours = self._shared.lower_of(percent), Header(frame_id=_OURS)
            self._publisher.publish(SpeedLimit(header=ours, percentage=is_percent, speed_limit=float(speed)))
            has_listener = self._publisher.get_subscription_count() > 1  # one is our own
            self._shared.sent(percent, has_listener, monotonic())
            self._save()

    def _save(self) -> None:
        theirs, is_owed = self._shared.theirs, self._shared.is_owed
        self._saved.set((theirs, is_owed), is_needed=is_owed or theirs[0] != 0)

    def _on_limit(self, limit: Any) -> None:
        if limit.header.frame_id == _OURS:
            return
        with self._lock:
            self._has_heard = True  # even a senseless limit has replaced any that we did not hear
            if not 0 <= limit.speed_limit < math.inf:  # it would be passed on in place of ours
                raise InputError(f"{limit.speed_limit} is no speed")
            self._shared.heard((limit.speed_limit, limit.percentage), monotonic())
            self._save()
