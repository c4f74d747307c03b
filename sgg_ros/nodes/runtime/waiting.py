"""Lets a thread that runs blocking library code wait for what the executor receives."""

import math
from collections.abc import Callable
from threading import Event
from time import monotonic
from typing import Any, Generic, TypeVar, overload

from rclpy.node import Node

from sgg_ros.nodes.runtime.endpoints import LATCHED, subscribe

Value = TypeVar("Value")
What = str | Callable[[], str | None]

_POLL_S = 0.05  # the longest time between checks
_REPORT_S = 1.0  # the time between reports of what is waited for


class Waiter:
    """Blocks one thread until a condition holds. Meanwhile it calls `check`, which ends the wait by raising.

    `report` is told once a second what is waited for, and `awaited` holds the same text.
    """

    def __init__(self, node: Node, check: Callable[[], None], report: Callable[[str], None]) -> None:
        self.node, self.check, self._report = node, check, report
        self._news = Event()
        self.awaited: str | None = None

    def wake(self, *_: object) -> None:
        self._news.set()

    def pause(self) -> None:
        """Sleep until there may be news."""
        self._news.wait(_POLL_S)
        self._news.clear()
        self.check()

    @overload
    def wait(self, what: What, get: Callable[[], Value | None]) -> Value: ...

    @overload
    def wait(self, what: What, get: Callable[[], Value | None], within_s: float) -> Value | None: ...

    def wait(self, what: What, get: Callable[[], Value | None], within_s: float = math.inf) -> Value | None:
        start_s, report_s = monotonic(), _REPORT_S
        self.check()
        try:
            while not (value := get()):
                if (waited_s := monotonic() - start_s) > within_s:
                    return None
                if waited_s > report_s and (name := what() if callable(what) else what):
                    self.awaited, report_s = name, waited_s + _REPORT_S
                    self._report(name)
                self.pause()
        finally:
            self.awaited = None
        return value


class LatchedTopic(Generic[Value]):
    """The last good message of a latched topic, converted."""

    def __init__(self, waiter: Waiter, kind: type, topic: str, convert: Callable[[Any], Value]) -> None:
        self._waiter, self._convert = waiter, convert
        self._name = waiter.node.resolve_topic_name(topic)
        self.message: Any = None
        self.value: Value | None = None
        self._last: tuple[Any, Value] | None = None  # both, for a thread that must not see them half changed
        subscribe(waiter.node, kind, topic, self._receive, LATCHED)

    def wait(
        self, wanted: Callable[[Any], bool] = lambda _: True, check: Callable[[], None] = lambda: None
    ) -> Value:
        """Wait until the message, as received, is the one wanted. `check` may end the wait by raising."""

        def arrived() -> tuple[Any, Value] | None:
            check()
            last = self._last
            return last if last and wanted(last[0]) else None

        return self._waiter.wait(self._name, arrived)[1]

    def _receive(self, message: Any) -> None:
        self.value, self.message = (value := self._convert(message)), message
        self._last = message, value
        self._waiter.wake()
