"""The chance that a box shows a word's thing: a logistic regression on what the three models say."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from pydantic import FiniteFloat, model_validator

from sgg_ros.arrays import Floats, Mask
from sgg_ros.files import DATA, refuse_newer
from sgg_ros.settings import Settings, read_json_as, written_path

UNSEEN = -7.5  # OWL-ViT's least logit, which also stands where it has drawn no box
_PLAUSIBLE_LOGIT = -6.0  # of OWL-ViT, below which a word is plainly wrong for a box
_PLAUSIBLE_QUICK = 0.1  # likewise, the quick detector's score
_IMPLAUSIBLE = 0.01  # the factor on the chance of such a word, which only keeps the words in order
_USUAL_SIDE = 0.135  # of a box, as a share of the image's; it only centres the regression
_USUAL_LOGIT = -3.0  # likewise, of OWL-ViT
_LEAST_QUICK = 0.02  # the quick detector's scores are cut off this near to 0, and a tenth of it to 1


@dataclass(frozen=True, eq=False)
class Opinions:
    """What the models say of each box and word, as (boxes, words) logits.

    `leads` are OWL-ViT's `logits` less that of the best rival, and `lags` the same less that of the word's
    best box in the image. `verdicts` are SigLIP's log odds of the word against all rivals. `sides` are the
    (boxes,) square roots of the boxes' shares of the image. `quick` has the quick detector's scores, for the
    (words,) that it `has_class` for. A word `is_asked` if a user gave it, and not only the word list, and
    `is_target` if a search is for it and it could be carried, as the targets in the fit could.
    """

    logits: Floats
    leads: Floats
    lags: Floats
    verdicts: Floats
    sides: Floats
    quick: Floats
    has_class: Mask
    is_asked: Mask
    is_target: Mask

    @property
    def is_plausible(self) -> Mask:
        """The boxes and words that a detector speaks for. The many others are neither fitted nor believed."""
        return (self.logits > _PLAUSIBLE_LOGIT) | (self.quick > _PLAUSIBLE_QUICK)

    def features(self) -> dict[str, Floats]:
        """OWL-ViT scores small things low, so its logit counts together with the size."""
        size = np.broadcast_to(np.log(self.sides / _USUAL_SIDE)[:, None], self.logits.shape)
        quick = self.quick.clip(_LEAST_QUICK, 1 - _LEAST_QUICK / 10)
        return {
            "bias": np.ones_like(size),
            "logit": self.logits,
            "lead": self.leads,
            "lag": self.lags,
            "log_verified": -np.logaddexp(0, -self.verdicts),
            "verdict_above_even": np.maximum(self.verdicts, 0),
            "size": size,
            "size_by_logit": size * (self.logits - _USUAL_LOGIT),
            "size_by_lag": size * self.lags,
            "unseen": np.asarray(self.logits <= UNSEEN, float),
            "has_class": np.broadcast_to(self.has_class, size.shape),
            "quick": np.log(quick / (1 - quick) / (_LEAST_QUICK / (1 - _LEAST_QUICK))),
        }


class Weights(Settings):
    """The weight of each of `Opinions.features`."""

    bias: FiniteFloat
    logit: FiniteFloat
    lead: FiniteFloat
    lag: FiniteFloat
    log_verified: FiniteFloat
    verdict_above_even: FiniteFloat
    size: FiniteFloat
    size_by_logit: FiniteFloat
    size_by_lag: FiniteFloat
    unseen: FiniteFloat = 0
    has_class: FiniteFloat = 0
    quick: FiniteFloat = 0

    def weighted(self, features: dict[str, Floats]) -> Floats:
        return np.asarray(sum(getattr(self, name) * each for name, each in features.items()))


class Evidence(Weights):
    """A file from `sgg-ros train --model words`, fitted beside the quick `detector` of that name, if any.

    A word is likelier to be there if it is a search's `target`, and less so if it is only `listed`. Those two
    have weights that are added to the others.
    """

    format_version: Literal[1] = 1
    detector: str = ""
    listed: Weights | None = None
    target: Weights | None = None

    @model_validator(mode="before")
    @classmethod
    def _refuse_newer_formats(cls, values: Any) -> Any:
        return refuse_newer(values)

    @classmethod
    def load(cls, file: str) -> "Evidence":
        return read_json_as(cls, written_path(file) if file else DATA / "word_evidence.json")

    def chances(self, opinions: Opinions) -> Floats:
        features = opinions.features()
        added = (self.listed, ~opinions.is_asked), (self.target, opinions.is_target)
        log_odds = self.weighted(features) + sum(each.weighted(features) * on for each, on in added if each)
        return np.asarray(np.where(opinions.is_plausible, 1, _IMPLAUSIBLE) / (1 + np.exp(-log_odds)))
