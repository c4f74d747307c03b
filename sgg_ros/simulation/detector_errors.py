"""How a detector errs: the contents of `oracle_rates.json`."""

import math
from functools import cache
from typing import Literal

import numpy as np
from pydantic import BaseModel

from sgg_ros.arrays import Floats
from sgg_ros.files import DATA, read_json
from sgg_ros.settings import validate
from sgg_ros.simulation.sightings import Sighting

SCORE_BANDS = 3
_TYPICAL_PIXELS = 60


def features(sighting: Sighting) -> Floats:
    """What makes a thing hard to detect: apparent size, and how much is hidden or out of the image."""
    width, height = sighting.box[2:] - sighting.box[:2] + 1
    size = math.log(math.sqrt(width * height) / _TYPICAL_PIXELS)
    return np.array([1, size, min(size, 0), math.log(sighting.visible)])


def score_band(chance: float) -> int:
    """What is easily detected also scores higher, so scores are kept apart by that chance."""
    return min(int(chance * SCORE_BANDS), SCORE_BANDS - 1)


class Chance(BaseModel):
    """A logistic model on `features`, with an offset for each kind of thing that it has seen."""

    weights: list[float]
    offsets: dict[str, float]

    def of(self, sighting: Sighting) -> float:
        logit = features(sighting) @ self.weights + self.offsets.get(sighting.kind, 0)
        return (1 + math.tanh(logit / 2)) / 2


class FalseBox(BaseModel):
    """A box on no one thing. Top, bottom and width are shares of the image."""

    label: str
    score: float
    top: float
    bottom: float
    width: float


class DetectorErrors(BaseModel):
    """Scores are quantiles, evenly spaced. Box errors are x0, y0, x1, y1, in sides of the true box."""

    format_version: Literal[1] = 1
    views: int
    seed: int
    found: Chance
    found_scores: list[list[float]]
    doubled: Chance
    mislabelled: Chance
    wrong_labels: dict[str, dict[str, int]]
    error_scores: list[float]
    box_bias: list[float]
    box_spread: list[float]
    false_boxes: list[FalseBox]

    @staticmethod
    @cache
    def shipped() -> "DetectorErrors":
        path = DATA / "oracle_rates.json"
        return validate(DetectorErrors, read_json(path), path)
