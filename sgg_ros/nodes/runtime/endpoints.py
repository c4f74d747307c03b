"""Subscriptions, services, timers and displays as every node uses them."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from sgg_ros.errors import InputError
from sgg_ros.nodes.runtime.managed_node import ManagedNode
from sgg_ros.nodes.runtime.process import LEAVING

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_GUESS_AFTER_S = 1.0  # the time that discovery gets to show a camera's publisher


@contextmanager
def surviving(node: Node, what: str) -> Iterator[None]:
    """One bad message costs that message, not the node."""
    try:
        yield
    except InputError as error:
        node.get_logger().warning(f"dropped {what}: {error}", throttle_duration_sec=1.0)
        _diagnose(node, f"dropped {what}: {error}")
    except Exception as error:
        if LEAVING.is_set():
            return
        node.get_logger().error(f"dropped {what}: {traceback.format_exc()}", throttle_duration_sec=1.0)
        _diagnose(node, f"dropped {what}: {error!r}")


def _diagnose(node: Node, drop: str) -> None:
    if isinstance(node, ManagedNode):  # a command's node has no diagnostics
        node.health.dropped(drop)


def subscribe(node: Node, kind: type, topic: str, receive: Callable[[Any], None], qos: QoSProfile) -> Any:
    def guarded(message: Any) -> None:
        with surviving(node, f"a message on {topic}"):
            receive(message)

    return node.create_subscription(kind, topic, guarded, qos)


def subscribe_to_camera(
    node: Node,
    kinds: list[type],
    topic: str,
    receive: Callable[[Any], None],
    is_needed: Callable[[], bool] = lambda: True,
) -> None:
    """Subscribe to whichever of these kinds (raw, then compressed) is published, as reliably as it allows.

    Neither fixed choice will do: a reliable subscription never hears a best-effort driver, and a best-effort
    one loses most full-size images on Fast DDS's default transport, even from a reliable driver.
    While no publisher is known it subscribes by a guess, since a discovery server tells a plain client only
    of the topics that the client uses.
    """
    subscription: Any = None
    current: tuple[type, ReliabilityPolicy] | None = None
    known = {f"sensor_msgs/msg/{kind.__name__}": kind for kind in kinds}
    name, guess_s = node.resolve_topic_name(topic), monotonic() + _GUESS_AFTER_S
    likeliest = kinds[-1] if name.rpartition("/")[2].startswith("compressed") else kinds[0]
    if isinstance(node, ManagedNode):
        node.health.expected[name] = kinds

    def match() -> None:
        nonlocal subscription, current, guess_s
        if not is_needed():
            wanted, guess_s = None, monotonic() + _GUESS_AFTER_S
        elif publishers := [
            each for each in node.get_publishers_info_by_topic(name) if each.topic_type in known
        ]:
            lossy = any(each.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for each in publishers)
            reliability = ReliabilityPolicy.BEST_EFFORT if lossy else ReliabilityPolicy.RELIABLE
            wanted = known[publishers[0].topic_type], reliability
        else:
            wanted = current or (
                (likeliest, ReliabilityPolicy.BEST_EFFORT) if monotonic() > guess_s else None
            )
        if wanted != current:
            if current:
                node.destroy_subscription(subscription)
            if current := wanted:
                qos = QoSProfile(depth=2, reliability=current[1])
                subscription = subscribe(node, current[0], topic, receive, qos)

    every(node, 0.5, match)


def serve(node: ManagedNode, kind: Any, name: str, answer: Callable[[Any], dict[str, Any]]) -> None:
    """A service whose response has `success` and `message`. `answer` returns its fields or raises."""
    meter = node.health.meter(f"{node.resolve_service_name(name)} calls")

    def respond(request: Any, _: Any) -> Any:
        if node.is_paused:
            return kind.Response(success=False, message=node.refusal)
        start_s = monotonic()
        try:
            return kind.Response(success=True, **answer(request))
        except InputError as error:
            return kind.Response(success=False, message=str(error))
        except Exception:
            return kind.Response(success=False, message=traceback.format_exc())
        finally:
            meter.count(latency=monotonic() - start_s)

    node.create_service(kind, name, respond, callback_group=node.once_started)


def every(node: Node, period_s: float, call: Callable[[], None]) -> Any:
    """A timer that goes on while simulated time stands still."""
    return node.create_timer(period_s, call, clock=Clock(clock_type=ClockType.STEADY_TIME))


class Display:
    """A topic for people. Its message is built only while someone listens, and again for each newcomer."""

    def __init__(self, node: Node, kind: type, topic: str) -> None:
        self._node, self._topic = node, topic
        self._publisher = node.create_publisher(kind, topic, 5)
        self._build: Callable[[], Any] | None = None
        self._built: Callable[[], Any] | None = None
        self._listeners = 0
        every(node, 0.1, self._publish)

    @property
    def watched(self) -> bool:
        return self._listeners > 0

    def show(self, build: Callable[[], Any]) -> None:
        """`build` runs later, on the executor's thread, so what it reads must not change."""
        self._build = build

    def _publish(self) -> None:
        build, before = self._build, self._listeners
        self._listeners = self._publisher.get_subscription_count()
        if build and self.watched and (build is not self._built or self._listeners > before):
            self._built = build
            with surviving(self._node, self._topic):
                self._publisher.publish(build())
