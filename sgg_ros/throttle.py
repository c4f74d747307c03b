"""A limit on how often slow work is repeated."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic


class Throttle:
    """Says when work is due again: `stretch` times its duration after it began, plus `rest_s`."""

    def __init__(self, stretch: float = 1.0, rest_s: float = 0.0) -> None:
        self._stretch, self._rest_s, self._due_s = stretch, rest_s, 0.0

    def is_due(self) -> bool:
        return monotonic() >= self._due_s

    @contextmanager
    def timing(self, retry_s: float = 0.0) -> Iterator[None]:
        """Time the work. Work that raises is not due again for `retry_s`."""
        start_s = monotonic()
        self._due_s = max(self._due_s, start_s + retry_s)
        yield
        self._due_s = start_s + self._stretch * (monotonic() - start_s) + self._rest_s
