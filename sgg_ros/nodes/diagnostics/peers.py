"""What the nodes of one namespace tell each other each second: their computer's time, and their troubles."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from rclpy.time import Time

from sgg_ros.nodes.diagnostics.meters import Meter

PULSE = "sgg/pulse"
SKEW_S = 0.5  # the limit above which a difference between clocks is reported


@dataclass
class _Peer:
    """What another node last said. A pulse's age is its delay plus the difference of the clocks."""

    ages: Meter = field(default_factory=Meter)
    our_age_s: float = 0.0
    says: str = ""
    host: str = ""


class Peers:
    """Sends this node's pulse, and keeps those of the others."""

    def __init__(self, node: Node) -> None:
        self._name = node.get_name()
        self._peers: dict[str, _Peer] = {}
        self._pulses = node.create_publisher(DiagnosticArray, PULSE, qos_profile_sensor_data)
        node.create_subscription(DiagnosticArray, PULSE, self._receive, qos_profile_sensor_data)

    def pulse(self, host: str, trouble: str) -> None:
        ages = [KeyValue(key=name, value=f"{age_s:.3f}") for name, _, age_s in self._alive()]
        status = DiagnosticStatus(name=self._name, hardware_id=host, message=trouble, values=ages)
        pulse = DiagnosticArray(status=[status])
        pulse.header.stamp = Time(nanoseconds=time.time_ns()).to_msg()
        self._pulses.publish(pulse)

    def troubles(self) -> dict[str, str]:
        """The trouble of each node that is heard, or empty if it has none."""
        return {name: peer.says for name, peer, _ in self._alive()}

    def skews(self) -> Iterator[str]:
        """The clocks that differ. Only a pulse that arrives before it was sent counts, so no delay does."""
        for name, peer, age_s in self._alive():
            if (skew_s := -min(age_s, peer.our_age_s)) > SKEW_S:
                way = "ahead of" if age_s < peer.our_age_s else "behind"
                yield f"the clock of {name} on {peer.host} is {skew_s:.1f} s {way} this one"

    def _alive(self) -> Iterator[tuple[str, _Peer, float]]:
        for name, peer in self._peers.copy().items():
            if ages_s := peer.ages.recent_s("age"):
                yield name, peer, min(ages_s)

    def _receive(self, pulse: DiagnosticArray) -> None:
        for status in pulse.status:
            if status.name != self._name:
                peer = self._peers.setdefault(status.name, _Peer())
                peer.ages.count(age=time.time() - pulse.header.stamp.sec - pulse.header.stamp.nanosec / 1e9)
                peer.says, peer.host = status.message, status.hardware_id
                with suppress(ValueError):
                    peer.our_age_s = float(next((v.value for v in status.values if v.key == self._name), 0))


class RestartDetector:
    """Detects a node's restart by its new publisher. DDS goes on listing a killed node for many seconds."""

    def __init__(self, node: Node, topic: str, publisher_name: str | None = None) -> None:
        self._node, self._topic, self._name = node, node.resolve_topic_name(topic), publisher_name
        self._known = {bytes(each.endpoint_gid) for each in node.get_publishers_info_by_topic(self._topic)}

    def has_restarted(self) -> bool:
        return any(
            bytes(each.endpoint_gid) not in self._known and self._name in (each.node_name, None)
            for each in self._node.get_publishers_info_by_topic(self._topic)
        )
