"""How far a robot has driven since a recent time."""

import math
from collections import deque

import numpy as np

from sgg_ros.arrays import Floats

_PERIOD_S = 0.05  # between the samples that are kept
_SAMPLES = 1200  # a minute of them
_SPEED_OVER_S = 0.5  # long enough to smooth the steps of localisation


class Odometer:
    """Adds up the distance between positions. One thread may add positions while another reads."""

    def __init__(self) -> None:
        self._samples: deque[tuple[float, float]] = deque(maxlen=_SAMPLES)
        self._xy_m: Floats = np.zeros(2)

    def add(self, time_s: float, xy_m: Floats) -> None:
        """Add a position. A time before the last one starts the count again."""
        if not self._samples or time_s < self._samples[-1][0]:
            self._samples, self._xy_m = deque([(time_s, 0.0)], _SAMPLES), xy_m
        elif time_s >= self._samples[-1][0] + _PERIOD_S:
            self._samples.append((time_s, self._samples[-1][1] + math.dist(xy_m, self._xy_m)))
            self._xy_m = xy_m

    def driven_m(self, since_s: float, ahead_s: float = 0.0) -> float:
        """The distance from that time to the last position, and for `ahead_s` more at the present speed."""
        if not (samples := self._samples.copy()):
            return 0.0
        times_s, totals_m = np.transpose(samples)
        then_m, lately_m = np.interp([since_s, times_s[-1] - _SPEED_OVER_S], times_s, totals_m)
        return float(totals_m[-1] - then_m + (totals_m[-1] - lately_m) * ahead_s / _SPEED_OVER_S)
