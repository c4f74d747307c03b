"""How likely the detector is to see a thing, by its size and range.

Each clear look has a strength, which falls steeply with range. Things of one kind differ in how much they
need before they are detected, so a run of misses suggests a hard one, for which only a closer look will do:
after looks of a total `strength`, the chance that all have missed is 1 / (1 + strength).
"""

from dataclasses import dataclass

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.graph.vocabulary import kind_of
from sgg_ros.sensing.camera import Camera

FURTHEST_M = 5.2  # beyond which a look counts for nothing
HIDDEN_M = 0.15  # how far behind the measured depth a point is out of sight
_EVEN_PIXELS = 27.0  # the size in the picture at which half of all looks detect
_EVEN_PIXELS_BY_WORD = 62.0  # likewise, for the open vocabulary; measured on 118 rendered views
_STEEPNESS = 3.5  # the power by which a look's strength falls with range
_STRONGEST = 25.0  # the strength of the closest look, which still misses once in 26 times
_LOOKS_IN_PASSING = 1.5  # that a visit to a viewpoint is worth, with the frames on the way
_THIN = 0.5  # the share of its size that a flat or slender thing shows
_MIN_EVEN_M = 1.25  # the least `even_m`, which the robot can still get within
_MAX_EVEN_M = 4.5  # the greatest, at which depth still places a thing


@dataclass(frozen=True)
class DetectionModel:
    """The chance of detecting one kind of thing, by range. At `even_m`, one look in two detects it."""

    even_m: float

    @classmethod
    def of(cls, label: str, camera: Camera, is_by_word: bool = False) -> "DetectionModel":
        kind = kind_of(label)
        size_m = (kind.size_m or 0.15) * (_THIN if kind.thin else 1)
        # The detector is given no more than 640 pixels across.
        focal = camera.fx * min(1, 640 / camera.width)
        pixels = _EVEN_PIXELS_BY_WORD if is_by_word else _EVEN_PIXELS
        return cls(min(max(focal * size_m / pixels, _MIN_EVEN_M), _MAX_EVEN_M))

    def strength(self, range_m: float | Floats) -> Floats:
        strength = np.minimum((self.even_m / np.maximum(range_m, 0.1)) ** _STEEPNESS, _STRONGEST)
        return np.asarray(strength * (np.asarray(range_m) < FURTHEST_M))

    def reach_m(self, strength: Floats, quantiles: Floats) -> Floats:
        """How close a look must be, for a thing that `strength` has missed, at each quantile in (0, 1)."""
        needed = (1 + strength) * (1 - quantiles) / quantiles / _LOOKS_IN_PASSING
        return np.asarray(np.clip(self.even_m / needed ** (1 / _STEEPNESS), 1.0, FURTHEST_M))


def miss_chance(strength: float | Floats) -> Floats:
    return np.asarray(1 / (1 + strength))
