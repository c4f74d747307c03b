"""Pairing the colour and depth images of one moment, which arrive apart."""

from collections import deque
from typing import Generic, TypeVar

Image = TypeVar("Image")

_WAITING_IMAGES = 8  # the most images of one kind that wait for a partner; chosen


class _Stream(Generic[Image]):
    """The few newest images of one kind that have no partner yet."""

    def __init__(self) -> None:
        self.waiting: deque[tuple[int, Image]] = deque(maxlen=_WAITING_IMAGES)
        self.last_stamp_ns: int | None = None


class Pairing(Generic[Image]):
    """Pairs images by their stamps. Each `add` returns the (colour, depth) pair that it completes, if any.

    An image is used once, and one that repeats the last stamp is ignored. Keep the tolerance under half the
    camera's period, so that only one partner fits.
    """

    def __init__(self, tolerance_s: float) -> None:
        self._tolerance_ns = round(tolerance_s * 1e9)
        self._colors: _Stream[Image] = _Stream()
        self._depths: _Stream[Image] = _Stream()

    def add_color(self, stamp_ns: int, color: Image) -> tuple[Image, Image] | None:
        depth = self._partner(stamp_ns, color, self._colors, self._depths)
        return None if depth is None else (color, depth)

    def add_depth(self, stamp_ns: int, depth: Image) -> tuple[Image, Image] | None:
        color = self._partner(stamp_ns, depth, self._depths, self._colors)
        return None if color is None else (color, depth)

    def _partner(
        self, stamp_ns: int, image: Image, own: _Stream[Image], other: _Stream[Image]
    ) -> Image | None:
        if stamp_ns == own.last_stamp_ns:
            return None
        own.last_stamp_ns = stamp_ns
        gaps_ns = [abs(other_ns - stamp_ns) for other_ns, _ in other.waiting]
        if not gaps_ns or min(gaps_ns) > self._tolerance_ns:
            own.waiting.append((stamp_ns, image))
            return None
        # Whatever came before this pair could only make an older one.
        own.waiting.clear()
        for _ in range(gaps_ns.index(min(gaps_ns))):
            other.waiting.popleft()
        return other.waiting.popleft()[1]
