"""Nav2's speed limit, which others may set too: the controller obeys whoever spoke last."""

import math
from pathlib import Path
from threading import Lock
from time import monotonic
from typing import Any

from pydantic import RootModel
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.qos import QoSProfile
from std_msgs.msg import Header

from sgg_ros.errors import InputError
from sgg_ros.files import read_json, write_json
from sgg_ros.nodes import topics
from sgg_ros.nodes.runtime.endpoints import subscribe, surviving
from sgg_ros.settings import validate

try:
    from nav2_msgs.msg import SpeedLimit
except ImportError:  # mapping needs no Nav2
    SpeedLimit = None

_Limit = tuple[float, bool]  # and whether it is in percent
_Note = RootModel[tuple[_Limit, bool]]  # theirs, and whether it has yet to be put back

_OURS = "sgg_ros"  # in the header, which Nav2 does not read
_NO_LIMIT = 0.0
_QOS = QoSProfile(depth=10)
_LIFT_WITHIN = Duration(seconds=1)
_CROSSING_S = 0.5  # a generous time in transit: within it, our message may have arrived after theirs
_UNNAMED = "_NODE_NAME_UNKNOWN_"  # ROS's name for a node until it learns the true one


def beside_nav2(node: Node, name: str) -> str:
    """In the namespace of Nav2's action, so a simulation that renames the action cannot slow a real robot."""
    return f"{node.resolve_topic_name(topics.NAVIGATE).rpartition('/')[0]}/{name}"


class SpeedLimiter:
    """It never sends more than the last limit of anyone else, and puts that limit back when it is done.

    It sends nothing while another publisher has yet to be heard, whose limit may be from before our start.
    The file `note` holds that limit, for the successor of a node that is killed.
    """

    def __init__(self, node: Node, top_speed_m_s: float, note: Path) -> None:
        self._node, self._top_speed_m_s, self._note, self._lock = node, top_speed_m_s, note, Lock()
        self._theirs: _Limit = _NO_LIMIT, True
        self._is_owed = self._is_closed = self._has_heard = self._has_company = self._is_slowing = False
        self._topic, self._sent_s = beside_nav2(node, topics.SPEED_LIMIT), -math.inf
        with surviving(node, "the note of the speed limit"):
            if note.exists():
                self._theirs, self._is_owed = validate(_Note, read_json(note), note).root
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
        """Call it again and again: Humble's MPPI forgets a limit whenever it has stood still. 100 lifts it.

        It is in percent, since RPP and MPPI take metres a second as their top speed even if that is faster.
        """
        with self._lock:
            if self._publisher and not self._is_closed:
                self._send(percent)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._publisher and self._is_owed:
                self._send(100)
                self._publisher.wait_for_all_acked(_LIFT_WITHIN)
            if not self._is_owed:  # by the next launch, theirs may be long out of date
                self._remember((_NO_LIMIT, True), False)

    def _send(self, percent: float) -> None:
        if (percent >= 100 and not self._is_owed) or not self.knows_theirs():
            return
        value, is_percent = self._theirs
        if percent < 100 and value == _NO_LIMIT:
            value, is_percent = percent, True
        elif percent < 100:
            value = min(value, percent if is_percent else percent / 100 * self._top_speed_m_s)
        header = Header(frame_id=_OURS)
        self._publisher.publish(SpeedLimit(header=header, percentage=is_percent, speed_limit=float(value)))
        if percent < 100 or self._is_slowing:  # a mere repeat must not cause the next
            self._sent_s = monotonic()
        self._is_slowing = percent < 100
        is_heard = self._publisher.get_subscription_count() > 1  # one is our own
        self._remember(self._theirs, percent < 100 or not is_heard)

    def _remember(self, theirs: _Limit, is_owed: bool) -> None:
        if (theirs, is_owed) != (self._theirs, self._is_owed):
            self._theirs, self._is_owed = theirs, is_owed
            with surviving(self._node, "the note of the speed limit"):
                if is_owed or theirs[0] != _NO_LIMIT:
                    write_json((theirs, is_owed), self._note)
                else:
                    self._note.unlink(missing_ok=True)

    def _on_limit(self, limit: Any) -> None:
        if limit.header.frame_id == _OURS:
            return
        with self._lock:
            self._has_company, self._has_heard = True, 0 <= limit.speed_limit < math.inf
            if not self._has_heard:  # it would be passed on in place of ours
                raise InputError(f"{limit.speed_limit} is no speed")
            has_crossed = monotonic() < self._sent_s + _CROSSING_S
            self._remember((limit.speed_limit, limit.percentage), self._is_owed or has_crossed)
