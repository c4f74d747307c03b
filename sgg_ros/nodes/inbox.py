"""Lets a thread that runs blocking library code wait for what the executor receives."""

import math
from collections.abc import Callable
from threading import Event
from time import monotonic
from typing import Any, Generic, TypeVar, overload

from rclpy.node import Node

from sgg_ros.nodes.endpoints import LATCHED, subscribe

Value = TypeVar("Value")
What = str | Callable[[], str | None]

_POLL_S = 0.05
_PATIENCE_S = 10.0
_TELL_S = 1.0


class Inbox:
    """One thread waits at a time. Meanwhile `check` is called, and ends the wait by raising.

    `tell` hears what is waited for, once a second.
    """

    def __init__(self, node: Node, check: Callable[[], None], tell: Callable[[str], None]) -> None:
        self.node, self.check, self._tell = node, check, tell
        self._news = Event()

    def wake(self, *_: object) -> None:
        self._news.set()

    def pause(self) -> None:
        """Until there may be news."""
        self._news.wait(_POLL_S)
        self._news.clear()
        self.check()

    @overload
    def wait(self, what: What, get: Callable[[], Value | None]) -> Value: ...

    @overload
    def wait(self, what: What, get: Callable[[], Value | None], within_s: float) -> Value | None: ...

    def wait(self, what: What, get: Callable[[], Value | None], within_s: float = math.inf) -> Value | None:
        start_s, tell_s, complain_s = monotonic(), _TELL_S, _PATIENCE_S
        self.check()
        while not (value := get()):
            if (waited_s := monotonic() - start_s) > within_s:
                return None
            if waited_s > tell_s and (name := what() if callable(what) else what):
                self._tell(name)
                tell_s = waited_s + _TELL_S
                if waited_s > complain_s:
                    self.node.get_logger().info(f"waiting for {name}")
                    complain_s += _PATIENCE_S
            self.pause()
        return value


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

    @property
    def message(self) -> Any:
        return self._last[0] if self._last else None

    def wait(self, wanted: Callable[[Any], bool] = lambda _: True) -> Value:
        """Until the message, as received, is the one wanted."""

        def arrived() -> tuple[Any, Value] | None:
            last = self._last
            return last if last and wanted(last[0]) else None

        return self._inbox.wait(self._name, arrived)[1]

    def _receive(self, message: Any) -> None:
        self._last = message, self._convert(message)
        self._inbox.wake()
