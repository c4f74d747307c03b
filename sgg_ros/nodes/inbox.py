"""Lets a thread that runs blocking library code wait for what the executor receives."""

from collections.abc import Callable
from threading import Event
from time import monotonic
from typing import Any, Generic, TypeVar

from rclpy.node import Node

from sgg_ros.nodes.endpoints import LATCHED, subscribe

Value = TypeVar("Value")

_POLL_S = 0.05
_PATIENCE_S = 10.0


class Inbox:
    """One thread waits at a time. Meanwhile `check` is called, and ends the wait by raising."""

    def __init__(self, node: Node, check: Callable[[], None]) -> None:
        self.node, self._check = node, check
        self._news = Event()

    def wake(self, *_: object) -> None:
        self._news.set()

    def wait(self, what: str, get: Callable[[], Value | None]) -> Value:
        complain_at = monotonic() + _PATIENCE_S
        while True:
            self._news.clear()
            self._check()
            if value := get():
                return value
            if monotonic() > complain_at:
                self.node.get_logger().info(f"waiting for {what}")
                complain_at += _PATIENCE_S
            self._news.wait(_POLL_S)


class Latest(Generic[Value]):
    """The last good message of a latched topic, converted."""

    def __init__(self, inbox: Inbox, kind: type, topic: str, convert: Callable[[Any], Value]) -> None:
        self._inbox, self._convert = inbox, convert
        self._name = inbox.node.resolve_topic_name(topic)
        self._last: tuple[Any, Value] | None = None
        subscribe(inbox.node, kind, topic, self._receive, LATCHED)

    @property
    def value(self) -> Value | None:
        return self._last[1] if self._last else None

    def wait(self, wanted: Callable[[Any], bool] = lambda _: True) -> Value:
        """Until the message, as received, is the one wanted."""

        def arrived() -> tuple[Any, Value] | None:
            last = self._last
            return last if last and wanted(last[0]) else None

        return self._inbox.wait(self._name, arrived)[1]

    def _receive(self, message: Any) -> None:
        self._last = message, self._convert(message)
        self._inbox.wake()
