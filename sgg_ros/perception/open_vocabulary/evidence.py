"""The chance that a box shows a word's thing: a logistic regression on what the two models say."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from pydantic import FiniteFloat, model_validator
from scipy.special import log_expit

from sgg_ros.arrays import Floats
from sgg_ros.files import DATA, refuse_newer
from sgg_ros.settings import Settings, read_json_as, written_path

_USUAL_SIDE = 0.135  # of a box, as a share of the image's; it only centres the regression
_USUAL_LOGIT = -3.0  # likewise, of the detector


@dataclass(frozen=True, eq=False)
class Opinions:
    """What the models say of each box and word, as (boxes, words) logits.

    `leads` are the detector's `logits` less that of the best rival, and `lags` the same less that of the
    word's best box in the image. `verdicts` are the verifier's log odds of
    the word against all rivals. `sides` are the (boxes,) square roots of the boxes' shares of the image.
    """

    logits: Floats
    leads: Floats
    lags: Floats
    verdicts: Floats
    sides: Floats

    def features(self) -> dict[str, Floats]:
        """The detector scores small things low, so its logit counts together with the size."""
        size = np.broadcast_to(np.log(self.sides / _USUAL_SIDE)[:, None], self.logits.shape)
        return {
            "bias": np.ones_like(size),
            "logit": self.logits,
            "lead": self.leads,
            "lag": self.lags,
            "log_verified": log_expit(self.verdicts),
            "verdict_above_even": np.maximum(self.verdicts, 0),
            "size": size,
            "size_by_logit": size * (self.logits - _USUAL_LOGIT),
            "size_by_lag": size * self.lags,
        }


class Evidence(Settings):
    """The weight of each of `Opinions.features`: a file from `sgg-ros train --model words`."""

    format_version: Literal[1] = 1
    bias: FiniteFloat
    logit: FiniteFloat
    lead: FiniteFloat
    lag: FiniteFloat
    log_verified: FiniteFloat
    verdict_above_even: FiniteFloat
    size: FiniteFloat
    size_by_logit: FiniteFloat
    size_by_lag: FiniteFloat

    @model_validator(mode="before")
    @classmethod
    def _refuse_newer_formats(cls, values: Any) -> Any:
        return refuse_newer(values)

    @classmethod
    def load(cls, file: str) -> "Evidence":
        return read_json_as(cls, written_path(file) if file else DATA / "word_evidence.json")

    def log_odds(self, opinions: Opinions) -> Floats:
        return np.asarray(sum(getattr(self, name) * each for name, each in opinions.features().items()))
