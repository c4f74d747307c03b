"""A node's status, on /diagnostics and in its log: what it waits for, its rates, and clocks that disagree."""

import re
import socket
from collections.abc import Callable, Iterator
from time import monotonic
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from sgg_ros.nodes import topics
from sgg_ros.nodes.diagnostics.discovery_hints import ACTION_STATUS, service_hint, topic_hint
from sgg_ros.nodes.diagnostics.meters import WINDOW_S, Meter
from sgg_ros.nodes.diagnostics.peers import Peers
from sgg_ros.nodes.diagnostics.tf_monitor import TfMonitor

CLOCK = "/clock"
_LOG_AFTER_S = 5.0  # nodes wait for each other at every start, and a shorter wait is not worth a line
_LOG_EVERY_S = 60.0  # the period at which a lasting trouble is logged again
_MOST_STAMPS = 256  # a limit on the arrivals that are kept for measuring latency
_MOST_CHARACTERS = 1000  # a limit on the length of one explanation


class Health:
    """Gathers a node's waits, drops and rates, and reports them once a second."""

    def __init__(self, node: Node, state: Callable[[], str]) -> None:
        self._node, self._state, self._host = node, state, socket.gethostname()
        self.name = _status_name(node)
        self._watched: list[Callable[[], str | None]] = [lambda: None if self.has_time() else CLOCK]
        # The types of each topic that is subscribed to only once it is published.
        self.expected: dict[str, list[type]] = {}
        self._meters: dict[str, Meter] = {}
        self._arrivals_s: dict[int, float] = {}
        self._drop, self._log_at_s = ("", 0.0), dict[str, float]()
        self.peers, self._tf = Peers(node), TfMonitor()
        self._diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        node.create_timer(1.0, self._report, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def watch(self, missing: Callable[[], str | None]) -> None:
        """Ask `missing` each second what the node waits for, if anything."""
        self._watched.append(missing)

    def explained(self, missing: str) -> str:
        """The text, with a hint for each subscription, client or action that it names."""
        node, seen = self._node, []
        words = set(re.findall(r"'[^' ]*'|[\w/]+", missing))  # a frame, in its quotes, is no topic
        named = {
            each.topic_name: ([each.msg_type], each.qos_profile)
            for each in list(node.subscriptions)
            if words & {each.topic.removesuffix(ACTION_STATUS), each.topic_name}
        } | {name: (kinds, None) for name, kinds in self.expected.items() if name in words}
        for name, (kinds, qos) in named.items():
            frames = self._tf.frames() if name == node.resolve_topic_name(topics.TF) else ""
            seen.append(frames or topic_hint(node, name, kinds, qos, self.peers.troubles()))
        for each in list(node.clients):
            if (name := node.resolve_service_name(each.srv_name)) in words:
                seen.append(service_hint(node, name, each.srv_type))
        return f"{missing} ({'; '.join(dict.fromkeys(seen))})"[:_MOST_CHARACTERS] if seen else missing

    @property
    def is_simulated(self) -> bool:
        return bool(self._node.get_clock().ros_time_is_active)

    def has_time(self) -> bool:
        """Whether the clock runs. With use_sim_time, it is zero until /clock has been heard."""
        return bool(self._node.get_clock().now().nanoseconds)

    def dropped(self, what: str) -> None:
        self._drop = what, monotonic() + WINDOW_S

    def meter(self, name: str) -> Meter:
        return self._meters.setdefault(name, Meter())

    def metered_callback(self, topic: str, receive: Callable[[Any], Any]) -> Callable[[Any], Any]:
        meter = self.meter(f"{self._node.resolve_topic_name(topic)} in")

        def hear(message: Any) -> Any:
            if stamp_ns := _stamp_ns(message):
                self._arrivals_s[stamp_ns] = monotonic()
                if len(self._arrivals_s) > _MOST_STAMPS:
                    del self._arrivals_s[next(iter(self._arrivals_s))]
            meter.count(**self._durations_s(stamp_ns))
            if links := getattr(message, "transforms", ()):
                now_ns = self._node.get_clock().now().nanoseconds
                for link in links:
                    self._tf.hear(link, (now_ns - _stamp_ns(link)) / 1e9 if topic == topics.TF else None)
            return receive(message)

        return hear

    def metered_publish(self, topic: str, publish: Callable[[Any], None]) -> Callable[[Any], None]:
        meter = self.meter(f"{self._node.resolve_topic_name(topic)} out")

        def send(message: Any) -> None:
            publish(message)
            stamp_ns = _stamp_ns(message)
            meter.count(**self._durations_s(stamp_ns, self._arrivals_s.get(stamp_ns)))

        return send

    def _durations_s(self, stamp_ns: int, arrival_s: float | None = None) -> dict[str, float]:
        ages = {"age": (self._node.get_clock().now().nanoseconds - stamp_ns) / 1e9} if stamp_ns else {}
        return ages | ({"latency": monotonic() - arrival_s} if arrival_s else {})

    def _report(self) -> None:
        if (state := self._state()) == "active":
            idle = [f"waiting for {self.explained(text)}" for missing in self._watched if (text := missing())]
        else:
            idle = ["loading" if state == "configuring" else state]
        skews = list(self._skews())
        self._log(skews + idle * (state == "active"))
        self.peers.pulse(self._host, "; ".join(idle))
        troubles = idle + skews + [self._drop[0]] * (monotonic() < self._drop[1])
        values = {"state": state} | {
            f"{name} {unit}": value
            for name, meter in self._meters.copy().items()
            for unit, value in meter.readings().items()
        }
        status = DiagnosticStatus(
            level=DiagnosticStatus.WARN if troubles else DiagnosticStatus.OK,
            name=self.name,
            message="; ".join(troubles) or "active",
            hardware_id=self._host,
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._diagnostics.publish(report)

    def _skews(self) -> Iterator[str]:
        yield from self.peers.skews()
        if not self.is_simulated and (skew := self._tf.skew()):
            yield skew

    def _log(self, troubles: list[str]) -> None:
        """Log each trouble that lasts, and then seldom. A change in its figures does not make it new."""
        now_s, before = monotonic(), self._log_at_s
        self._log_at_s = {}
        for trouble in troubles:
            kind = re.sub(r"[\d.]+", "", trouble)
            patience_s = _LOG_EVERY_S if " is loading" in trouble else _LOG_AFTER_S
            if (due_s := before.get(kind, now_s + patience_s)) <= now_s:
                self._node.get_logger().warning(trouble)
                due_s = now_s + _LOG_EVERY_S
            self._log_at_s[kind] = due_s


def _status_name(node: Node) -> str:
    """A name such as robot1/sim/fusion_node, since every robot and simulation shares /diagnostics."""
    mode = topics.mode_of(node.resolve_topic_name).removeprefix(topics.VIDEO)
    return f"{node.get_namespace()}/{mode}{node.get_name()}".lstrip("/")


def _stamp_ns(message: Any) -> int:
    header = getattr(message, "header", None)
    return header.stamp.sec * 10**9 + header.stamp.nanosec if header else 0
