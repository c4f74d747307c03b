"""Detections of the target, until they are confirmed or refuted."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.graph.appearance import Example
from sgg_ros.graph.sighting import Sighting, sightings
from sgg_ros.graph.view import View
from sgg_ros.graph.vocabulary import kind_of
from sgg_ros.search.environment.elevation_map import Terrain
from sgg_ros.search.environment.map_alignment import Drift
from sgg_ros.search.environment.place_grid import LAYER_M
from sgg_ros.search.pomdp.observation_model import HIDDEN_M, Sensor, miss_chance

VIEWPOINTS_APART_M = 0.5
_PRIOR_LOG_ODDS = -1.3
_REFUTED_LOG_ODDS = -3.0
_HOME_M2 = 130.0
_NEAR, _FAR_SPOTS = 4 / 3, 6
_UNCONVINCING_SPOTS = 8
_MIN_SCORE = 0.3
_SCORES, _EVIDENCE = [0.3, 0.5, 0.7, 0.85, 0.95, 0.985, 0.995], [0.1, 0.4, 0.9, 1.6, 2.3, 2.7, 3.6]
_RIVAL, _OUTVOTED = -0.7, 0.15
_FLAT_ON_A_WALL, _AFLOAT = 1.6, 1.2


@dataclass(eq=False)
class Glimpse:
    """`evidence` is a log likelihood ratio: above 0 for a detection, below for a miss."""

    eye_m: Floats
    evidence: float

    @property
    def rank(self) -> tuple[bool, float]:
        return self.evidence > 0, abs(self.evidence)


@dataclass(eq=False)
class Candidate:
    """Its looks are VIEWPOINTS_APART_M from each other, since a detector repeats itself in one spot.

    `oddness` is the evidence against it from its size and surroundings. `furthest_m` is the longest range
    at which it was detected.
    """

    position_m: Floats
    best_view: View
    best_sighting: Sighting
    prior_log_odds: float
    looks: list[Glimpse] = field(default_factory=list)
    weight: float = 0.0
    oddness: float = 0.0
    furthest_m: float = 0.0
    best_score: float = 0.0

    @property
    def log_odds(self) -> float:
        return self.prior_log_odds - self.oddness + sum(look.evidence for look in self.looks)

    @property
    def confidence(self) -> float:
        return 1 / (1 + math.exp(-self.log_odds))

    @property
    def seen_from_m(self) -> list[Floats]:
        return [look.eye_m for look in self.looks if look.evidence > 0]

    @property
    def front_m(self) -> Floats:
        """A point on its near side and top, clear of its own bulk."""
        box_m, towards_m = self.best_sighting.box_m, (self.best_view.eye_m - self.position_m)[:2]
        out_m = (
            (0.05 + np.ptp(box_m[:, :2], axis=0).max() / 2) * towards_m / (np.linalg.norm(towards_m) + 1e-9)
        )
        return np.append(self.position_m[:2] + out_m, min(box_m[1, 2], 1.5) + 0.03)

    def hit(self, sighting: Sighting, view: View, evidence: float, oddness: float) -> None:
        weight = 1 / max(sighting.range_m, 0.5) ** 2
        self.weight += weight
        self.position_m = self.position_m + (sighting.centre_m - self.position_m) * weight / self.weight
        self.oddness += (oddness - self.oddness) * weight / self.weight
        self.furthest_m = max(self.furthest_m, sighting.range_m)
        if sighting.range_m < self.best_sighting.range_m:
            self.best_view, self.best_sighting = view, sighting
        self.count(Glimpse(view.eye_m, evidence))

    def shift(self, by_m: Floats) -> None:
        self.position_m, sighting = self.position_m + by_m, self.best_sighting
        self.best_sighting = replace(sighting, points_m=sighting.points_m + by_m, box_m=sighting.box_m + by_m)
        self.looks = [Glimpse(look.eye_m + by_m, look.evidence) for look in self.looks]

    def reject(self) -> None:
        """The user says that it is not the target, which no sighting outweighs."""
        self.prior_log_odds = -math.inf

    def count(self, look: Glimpse) -> None:
        """Of looks from one spot, a detection outweighs a miss, and otherwise the stronger stands."""
        near = [old for old in self.looks if math.dist(old.eye_m, look.eye_m) < VIEWPOINTS_APART_M - 1e-6]
        joins_two_detections = sum(old.evidence > 0 for old in near) > 1
        if all(look.rank > old.rank for old in near) and not joins_two_detections:
            self.looks = [old for old in self.looks if old not in near] + [look]


class Candidates:
    """With an `example`, a sighting's score is how much it looks like that, whatever its label."""

    def __init__(self, target: str, sensor: Sensor, terrain: Terrain, example: Example | None = None) -> None:
        self._target, self._kind, self._sensor = target, kind_of(target), sensor
        self._terrain, self._example = terrain, example
        self._stands_on_the_floor = self._kind.is_furniture and self._kind.on_floor
        self._least_best = example.least_best_score if example else 0.0
        self._all: list[Candidate] = []

    def move(self, drift: Drift) -> None:
        for candidate in self._all:
            xy_m = candidate.position_m[:2]
            candidate.shift(np.append(drift.onward(xy_m) - xy_m, 0))

    @property
    def _prior_log_odds(self) -> float:
        """Look-alikes grow in number with the building, and the target does not."""
        homes = max(float(self._terrain.places.floor_m2.sum()) / _HOME_M2, 1)
        return _PRIOR_LOG_ODDS - 0.8 * math.log(homes)

    @property
    def open(self) -> list[Candidate]:
        """Refuted ones are kept, so that the same mistake does not lure the robot twice."""
        return [
            candidate
            for candidate in self._all
            if candidate.log_odds > _REFUTED_LOG_ODDS
            and (candidate.best_score >= self._least_best or len(candidate.seen_from_m) < _UNCONVINCING_SPOTS)
        ]

    def update(self, view: View) -> None:
        if not self._all and not any(self._target in thing.scores for thing in view.graph.objects):
            return
        seen, hit = sightings(view), set()
        rivals = [] if self._example else seen
        for sighting in seen:
            thing = sighting.thing
            score = self._example.score(thing) if self._example else thing.scores.get(self._target, 0.0)
            if score >= _MIN_SCORE:
                candidate = self._at(sighting, view)
                is_outvoted = _rival_score(sighting, rivals, self._target) > score
                evidence = float(np.interp(score, _SCORES, _EVIDENCE)) * (_OUTVOTED if is_outvoted else 1)
                candidate.hit(sighting, view, evidence, self._oddness(sighting, view))
                candidate.best_score = max(candidate.best_score, score)
                hit.add(candidate)
        for candidate in self._all:
            points_m = candidate.best_sighting.points_m
            if candidate not in hit and (visible := np.mean(view.free_behind_m(points_m) > -HIDDEN_M)) > 0.5:
                strength = self.sensor_for(candidate).strength(math.dist(candidate.position_m, view.eye_m))
                evidence = math.log(1 - 0.85 * visible * (1 - float(miss_chance(strength))))
                evidence += _RIVAL * _rival_score(candidate.best_sighting, rivals, self._target)
                candidate.count(Glimpse(view.eye_m, evidence))

    def confirmed(self, min_confidence: float) -> list[Candidate]:
        """The surest first. From afar, the detector makes the same mistake at every step."""
        near_m = _NEAR * self._kind.clear_range_m
        sure = [
            candidate
            for candidate in self._all
            if candidate.confidence >= min_confidence
            and candidate.best_score >= self._least_best
            and len(candidate.seen_from_m) >= (2 if candidate.best_sighting.range_m < near_m else _FAR_SPOTS)
        ]
        return sorted(sure, key=lambda candidate: -candidate.log_odds)

    def sensor_for(self, candidate: Candidate) -> Sensor:
        """If it is real, it is a thing that can be detected from as far as it was."""
        return Sensor(max(self._sensor.even_m, 0.8 * candidate.furthest_m))

    def _oddness(self, sighting: Sighting, view: View) -> float:
        """Most false boxes lie on a wall or on the side of some furniture, and are the wrong size."""
        oddness = min(-math.log(self._kind.size_fit(sighting.longest_m) + 1e-9), 2.0)
        if self._stands_on_the_floor:
            return oddness
        (low_m, high_m), centre_m = sighting.box_m[:, 2], sighting.centre_m
        above_m = np.append(centre_m[:2], high_m + 0.1)
        layer = max(round(low_m / LAYER_M), 0)
        under = self._terrain.support[
            self._terrain.places.near(centre_m[:2], 0.2), max(layer - 1, 0) : layer + 1
        ]
        oddness += _FLAT_ON_A_WALL * (view.free_behind_m(above_m[None])[0] < 0.1)
        return float(oddness + _AFLOAT * (under.max(initial=0) < 0.3))

    def _at(self, sighting: Sighting, view: View) -> Candidate:
        gaps_m = [np.linalg.norm(candidate.position_m - sighting.centre_m) for candidate in self._all]
        if gaps_m and min(gaps_m) < 0.2 + 0.5 * self._kind.rough_size_m:
            return self._all[int(np.argmin(gaps_m))]
        self._all.append(Candidate(sighting.centre_m, view, sighting, self._prior_log_odds))
        return self._all[-1]


def _rival_score(sighting: Sighting, seen: list[Sighting], target: str) -> float:
    """How sure the detector is that the same thing is something else."""
    same = [other for other in seen if np.abs(other.box_m - sighting.box_m).max() < 0.3 * sighting.longest_m]
    return max((other.score for other in same if other.label != target), default=0.0)
