"""Rates and latencies of a node's topics and services, over the last few seconds."""

from collections import deque
from statistics import median
from time import monotonic

WINDOW_S = 5.0  # the time over which rates and medians are taken
_MOST_SAMPLES = 1000  # a limit on the memory for a fast topic


class Meter:
    """Counts events, each with its named durations. Any thread may count."""

    def __init__(self) -> None:
        self._since_s = monotonic()
        self._samples: deque[tuple[float, dict[str, float]]] = deque(maxlen=_MOST_SAMPLES)

    def count(self, **durations_s: float) -> None:
        self._samples.append((monotonic(), durations_s))

    def recent_s(self, name: str) -> list[float]:
        return [each[name] for _, each in self._recent() if name in each]

    def readings(self) -> dict[str, str]:
        """The rate, and the median of each duration."""
        recent = self._recent()
        start_s = recent[0][0] if len(recent) == _MOST_SAMPLES else self._since_s
        span_s = min(max(monotonic() - start_s, 0.1), WINDOW_S)
        names = sorted({name for _, each in recent for name in each})
        return {"Hz": f"{len(recent) / span_s:.1f}"} | {
            f"{name} ms": f"{1000 * median(each[name] for _, each in recent if name in each):.0f}"
            for name in names
        }

    def _recent(self) -> list[tuple[float, dict[str, float]]]:
        start_s = monotonic() - WINDOW_S
        return [sample for sample in self._samples.copy() if sample[0] > start_s]
