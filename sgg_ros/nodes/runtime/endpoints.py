"""Subscriptions, services, timers and displays as every node uses them."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from sgg_ros.errors import InputError
from sgg_ros.nodes.runtime.managed_node import ManagedNode
from sgg_ros.nodes.runtime.process import LEAVING

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


@contextmanager
def surviving(node: Node, what: str) -> Iterator[None]:
    """Log an error as "dropped `what`" and go on, so that one bad message does not end the node."""
    try:
        yield
        return
    except InputError as error:
        drop = f"dropped {what}: {error}"
        node.get_logger().warning(drop, throttle_duration_sec=1.0)
    except Exception as error:
        if LEAVING.is_set():
            return
        drop = f"dropped {what}: {error!r}"
        node.get_logger().error(f"dropped {what}: {traceback.format_exc()}", throttle_duration_sec=1.0)
    if isinstance(node, ManagedNode):  # a command's node has no diagnostics
        node.health.dropped(drop)


def subscribe(node: Node, kind: type, topic: str, receive: Callable[[Any], None], qos: QoSProfile) -> Any:
    def guarded(message: Any) -> None:
        with surviving(node, f"a message on {topic}"):
            receive(message)

    return node.create_subscription(kind, topic, guarded, qos)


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
        """Set the message. `build` runs later, on the executor's thread, so what it reads must not change."""
        self._build = build

    def _publish(self) -> None:
        build, before = self._build, self._listeners
        self._listeners = self._publisher.get_subscription_count()
        if build and self.watched and (build is not self._built or self._listeners > before):
            self._built = build
            with surviving(self._node, self._topic):
                self._publisher.publish(build())
