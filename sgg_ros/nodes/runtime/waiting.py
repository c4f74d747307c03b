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

_POLL_S = 0.05
_TELL_S = 1.0


class Inbox:
    """One thread waits at a time. Meanwhile `check` is called, and ends the wait by raising.

    `tell` hears what is waited for, once a second, and `awaited` holds it.
    """

    def __init__(self, node: Node, check: Callable[[], None], tell: Callable[[str], None]) -> None:
        self.node, self.check, self._tell = node, check, tell
        self._news = Event()
        self.awaited: str | None = None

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
        start_s, tell_s = monotonic(), _TELL_S
        self.check()
        try:
            while not (value := get()):
                if (waited_s := monotonic() - start_s) > within_s:
                    return None
                if waited_s > tell_s and (name := what() if callable(what) else what):
                    self.awaited, tell_s = name, waited_s + _TELL_S
                    self._tell(name)
                self.pause()
        finally:
            self.awaited = None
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

    def wait(
        self, wanted: Callable[[Any], bool] = lambda _: True, check: Callable[[], None] = lambda: None
    ) -> Value:
        """Until the message, as received, is the one wanted. `check` may end the wait by raising."""

        def arrived() -> tuple[Any, Value] | None:
            check()
            last = self._last
            return last if last and wanted(last[0]) else None

        return self._inbox.wait(self._name, arrived)[1]

    def _receive(self, message: Any) -> None:
        self._last = message, self._convert(message)
        self._inbox.wake()
