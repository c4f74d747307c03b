"""The one interface of relation models."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sgg_ros.arrays import Floats


@dataclass(frozen=True, eq=False)
class Regions:
    """The things in one image. `boxes` is (N, 4): x0, y0, x1, y1 in pixels. `size` is width and height.

    `features` is (N, C), for a model that has a `backbone`. Such a model names the things itself if `labels`
    is None. `scores` is the detector's confidence in each.
    """

    labels: Sequence[str] | None
    boxes: Floats
    size: tuple[float, float]
    features: Floats | None = None
    scores: Floats | None = None


@dataclass(frozen=True, eq=False)
class Prediction:
    """`related` is (N, N): the chance that subject and object are related at all, and 0 on its diagonal.

    `logits` is (N, N, predicates), given that they are. `label_scores` is 1 for a label that was given.
    """

    labels: Sequence[str]
    label_scores: Floats
    related: Floats
    logits: Floats

    @classmethod
    def of_named(cls, regions: Regions, related: Floats, logits: Floats) -> "Prediction":
        return cls(regions.labels or (), np.ones(len(related)), related * (1 - np.eye(len(related))), logits)


class RelationModel:
    """`prior` is each predicate's share of the training data.

    `backbone` is the digest of the detector whose region features it reads, if it reads any.
    """

    name: str
    predicates: Sequence[str]
    prior: Floats
    backbone: str | None = None

    def predict(self, regions: Regions) -> Prediction:
        raise NotImplementedError

    def counterfactual(self, regions: Regions) -> Floats:
        """The logits if it knew only the labels, and nothing of how the things look or where they are."""
        raise NotImplementedError


def softmax(logits: Floats) -> Floats:
    """Over the last axis. SciPy's would take a tenth of a second to import."""
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))
