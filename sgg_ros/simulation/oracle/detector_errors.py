"""How a detector errs: the contents of `oracle_rates.json`."""

import math
from functools import cache
from typing import Literal

import numpy as np
from pydantic import BaseModel

from sgg_ros.arrays import Floats
from sgg_ros.files import DATA
from sgg_ros.settings import read_json_as
from sgg_ros.simulation.oracle.visible_parts import VisiblePart

SCORE_BANDS = 3  # ranges of the chance of detection, each with its own scores; chosen
_TYPICAL_PIXELS = 60  # the side of a box at which the feature for size is zero; chosen


def features(seen: VisiblePart) -> Floats:
    """What makes a thing hard to detect: apparent size, and how much is hidden or out of the image."""
    size = math.log(seen.side_px / _TYPICAL_PIXELS)
    return np.array([1, size, min(size, 0), math.log(seen.visible)])


def score_band(chance: float) -> int:
    """The band of scores for this chance of detection. What is easily detected also scores higher."""
    return min(int(chance * SCORE_BANDS), SCORE_BANDS - 1)


class Chance(BaseModel):
    """A logistic model on `features`, with an offset for each kind of thing that it has seen."""

    weights: list[float]
    offsets: dict[str, float]

    def of(self, seen: VisiblePart) -> float:
        logit = features(seen) @ self.weights + self.offsets.get(seen.kind, 0)
        return (1 + math.tanh(logit / 2)) / 2


class FalseBox(BaseModel):
    """A box on no one thing. Top, bottom and width are shares of the image."""

    label: str
    score: float
    top: float
    bottom: float
    width: float


class DetectorErrors(BaseModel):
    """The measured errors of a detector, which the oracle repeats.

    Scores are quantiles, evenly spaced. Box errors are x0, y0, x1, y1, in sides of the true box.
    """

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
        return read_json_as(DetectorErrors, DATA / "oracle_rates.json")
