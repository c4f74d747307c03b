"""Detections of the target, until they are confirmed or refuted."""

import math
from dataclasses import dataclass, field

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.graph.sighting import Sighting, sightings
from sgg_ros.graph.view import View
from sgg_ros.graph.vocabulary import kind_of

VIEWPOINTS_APART_M = 0.5
_PRIOR_LOG_ODDS = -1.5
_REFUTED_LOG_ODDS = -2.5
_MIN_SCORE = 0.3


@dataclass(eq=False)
class Look:
    """`evidence` is a log likelihood ratio: above 0 for a detection, below for a miss."""

    eye_m: Floats
    evidence: float

    @property
    def rank(self) -> tuple[bool, float]:
        return self.evidence > 0, abs(self.evidence)


@dataclass(eq=False)
class Candidate:
    """Its looks are VIEWPOINTS_APART_M from each other, since a detector repeats itself in one spot."""

    position_m: Floats
    best_view: View
    best_sighting: Sighting
    looks: list[Look] = field(default_factory=list)
    weight: float = 0.0

    @property
    def log_odds(self) -> float:
        return _PRIOR_LOG_ODDS + sum(look.evidence for look in self.looks)

    @property
    def confidence(self) -> float:
        return 1 / (1 + math.exp(-self.log_odds))

    @property
    def seen_from_m(self) -> list[Floats]:
        return [look.eye_m for look in self.looks if look.evidence > 0]

    def hit(self, sighting: Sighting, view: View, score: float) -> None:
        weight = 1 / max(sighting.range_m, 0.5) ** 2
        self.weight += weight
        self.position_m = self.position_m + (sighting.centre_m - self.position_m) * weight / self.weight
        if sighting.range_m < self.best_sighting.range_m:
            self.best_view, self.best_sighting = view, sighting
        self.count(Look(view.eye_m, float(np.interp(score, [0.3, 0.5, 0.8, 0.95], [0.1, 0.6, 1.7, 2.7]))))

    def count(self, look: Look) -> None:
        """Of looks from one spot, a detection outweighs a miss, and otherwise the stronger stands."""
        near = [
            old for old in self.looks if np.linalg.norm(old.eye_m - look.eye_m) < VIEWPOINTS_APART_M - 1e-6
        ]
        joins_two_detections = sum(old.evidence > 0 for old in near) > 1
        if all(look.rank > old.rank for old in near) and not joins_two_detections:
            self.looks = [old for old in self.looks if old not in near] + [look]


class Candidates:
    def __init__(self, target: str) -> None:
        self._target, self._kind = target, kind_of(target)
        self._all: list[Candidate] = []

    @property
    def open(self) -> list[Candidate]:
        """Refuted ones are kept, so that the same mistake does not lure the robot twice."""
        return [candidate for candidate in self._all if candidate.log_odds > _REFUTED_LOG_ODDS]

    def update(self, view: View) -> None:
        hit = set()
        for sighting in sightings(view):
            if (score := sighting.thing.scores.get(self._target, 0.0)) >= _MIN_SCORE:
                candidate = self._at(sighting, view)
                candidate.hit(sighting, view, score)
                hit.add(candidate)
        for candidate in self._all:
            points_m = candidate.best_sighting.points_m
            if candidate not in hit and (visible := np.mean(view.free_behind_m(points_m) > -0.15)) > 0.5:
                range_m = float(np.linalg.norm(candidate.position_m - view.eye_m))
                candidate.count(
                    Look(view.eye_m, math.log(1 - 0.9 * visible * self._kind.detection_chance(range_m)))
                )

    def confirmed(self, min_confidence: float) -> Candidate | None:
        sure = [c for c in self._all if c.confidence >= min_confidence and len(c.seen_from_m) >= 2]
        return max(sure, key=lambda candidate: candidate.log_odds, default=None)

    def _at(self, sighting: Sighting, view: View) -> Candidate:
        gaps_m = [np.linalg.norm(candidate.position_m - sighting.centre_m) for candidate in self._all]
        if gaps_m and min(gaps_m) < 0.2 + 0.5 * self._kind.rough_size_m:
            return self._all[int(np.argmin(gaps_m))]
        self._all.append(Candidate(sighting.centre_m, view, sighting))
        return self._all[-1]
