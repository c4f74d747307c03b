"""The model of the detector that fusion and search share: when it sees a thing, and what a score is worth.

Each clear look has a strength, which falls steeply with range. Things of one kind differ in how much they
need before they are detected, so a run of misses suggests a hard one, for which only a closer look will do:
after looks of a total `strength`, the chance that all have missed is 1 / (1 + strength).
"""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.graph.local_graph import LocalGraph, LocalObject
from sgg_ros.graph.vocabulary import kind_of, labels_meeting
from sgg_ros.sensing.camera import Camera

FURTHEST_M = 5.2  # beyond which a look counts for nothing
HIDDEN_M = 0.15  # how far behind the measured depth a point is out of sight
DETECTOR_WIDTH_PX = 640  # of the image in which sizes are given; a wider one is scaled down to it
FIRM_SCORE = 0.8  # the quick score above which one detection can split, join or rename tracks; chosen
EVEN_PX = 27.0  # the size in that image at which half of the quick detector's looks detect
EVEN_PX_BY_WORD = 62.0  # likewise, for the open vocabulary; measured on 118 rendered views
_STEEPNESS = 3.5  # the power by which a look's strength falls with range
_STRONGEST = 25.0  # the strength of the closest look, which still misses once in 26 times
_LOOKS_IN_PASSING = 1.5  # that a visit to a viewpoint is worth, with the frames on the way
_THIN = 0.5  # the share of its size that a flat or slender thing shows
_MIN_EVEN_M = 1.25  # the least `even_m`, which the robot can still get within
_MAX_EVEN_M = 4.5  # the greatest, at which depth still places a thing
_SEEN_AGAIN = 0.8  # of the range at which a thing was detected, where half of all looks detect it again
_FROM_AFAR = 0.2  # n distant detections are worth n ** this of them, so that no two of them make a find
_SCORES = [0.0, 0.3, 0.5, 0.7, 0.85, 0.95, 0.985, 0.995, 1.01]  # of the quick detector
_EVIDENCE = [0.0, 0.1, 0.4, 0.9, 1.6, 2.3, 2.7, 3.6, 3.6]  # the log likelihood ratio of each; set by hand


@dataclass(frozen=True)
class DetectionModel:
    """The chance of detecting one kind of thing, by range. At `even_m`, one look in two detects it."""

    even_m: float

    @staticmethod
    @lru_cache(maxsize=4096)
    def of(label: str, camera: Camera, even_px: float = EVEN_PX) -> "DetectionModel":
        kind = kind_of(label)
        size_m = (kind.size_m or 0.15) * (_THIN if kind.thin else 1)
        focal = camera.fx * min(1, DETECTOR_WIDTH_PX / camera.width)
        return DetectionModel(min(max(focal * size_m / even_px, _MIN_EVEN_M), _MAX_EVEN_M))

    @staticmethod
    def in_frame(label: str, graph: LocalGraph) -> "DetectionModel | None":
        """The model of what was run on this frame; None if nothing looked for the label."""
        if graph.looked_for is None:
            return DetectionModel.of(label, graph.camera)
        sizes_px = [graph.looked_for[each] for each in labels_meeting(label, graph.looked_for)]
        return DetectionModel.of(label, graph.camera, min(sizes_px)) if sizes_px else None

    def seen_from(self, range_m: float) -> "DetectionModel":
        """The model for one thing: if it is real, it can be detected from as far as it was."""
        return DetectionModel(max(self.even_m, _SEEN_AGAIN * range_m))

    def strength(self, range_m: float | Floats) -> Floats:
        strength = np.minimum((self.even_m / np.maximum(range_m, 0.1)) ** _STEEPNESS, _STRONGEST)
        return np.asarray(strength * (np.asarray(range_m) < FURTHEST_M))

    def chance(self, range_m: float) -> float:
        """The chance that one clear look detects the thing."""
        return 1 - 1 / (1 + float(self.strength(range_m)))

    def reach_m(self, strength: Floats, quantiles: Floats) -> Floats:
        """How close a look must be, for a thing that `strength` has missed, at each quantile in (0, 1)."""
        needed = (1 + strength) * (1 - quantiles) / quantiles / _LOOKS_IN_PASSING
        return np.asarray(np.clip(self.even_m / needed ** (1 / _STEEPNESS), 1.0, FURTHEST_M))


def miss_chance(strength: float | Floats) -> Floats:
    return np.asarray(1 / (1 + strength))


def quick_score(thing: LocalObject, label: str) -> float:
    """The thing's score on the quick detector's scale, whose odds are about the square of the true ones."""
    score = thing.scores.get(label, 0.0)
    return score**2 / (score**2 + (1 - score) ** 2) if thing.check == "done" else score


def from_afar(evidence: Sequence[float]) -> float:
    """What these detections of one thing add up to, if all are from afar, where mistakes repeat."""
    best_first = enumerate(sorted(evidence, reverse=True))
    return sum(each * ((rank + 1) ** _FROM_AFAR - rank**_FROM_AFAR) for rank, each in best_first)


def evidence_of(score: float) -> float:
    """The log likelihood ratio of a detection with this `quick_score`."""
    above = bisect(_SCORES, score)  # np.interp takes several times as long for one number
    share = (score - _SCORES[above - 1]) / (_SCORES[above] - _SCORES[above - 1])
    return _EVIDENCE[above - 1] + share * (_EVIDENCE[above] - _EVIDENCE[above - 1])
