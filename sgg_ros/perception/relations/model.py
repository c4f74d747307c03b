"""The one interface of relation models."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sgg_ros.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Regions:
    """The things in one image, as a relation model is shown them."""

    labels: Sequence[str] | None  # if None, a model that has a `backbone` names the things itself
    boxes: Floats  # (N, 4): x0, y0, x1, y1 in pixels
    size: tuple[float, float]  # the image's width and height
    features: Floats | None = None  # (N, C), for a model that has a `backbone`
    scores: Floats | None = None  # the detector's confidence in each thing
    pairs: Ints | None = None  # (2, M) subjects and objects, if the other pairs need not be related


@dataclass(frozen=True, eq=False)
class Prediction:
    """A relation model's answer for every ordered pair of the things in one image."""

    labels: Sequence[str]
    label_scores: Floats  # (N,): 1 for a label that was given
    related: Floats  # (N, N): the chance that subject and object are related at all; 0 on the diagonal
    logits: Floats  # (N, N, predicates), given that they are related

    @classmethod
    def of_named(cls, regions: Regions, related: Floats, logits: Floats) -> "Prediction":
        return cls(regions.labels or (), np.ones(len(related)), related * (1 - np.eye(len(related))), logits)


class RelationModel:
    """The base of all relation models."""

    name: str
    predicates: Sequence[str]
    prior: Floats  # each predicate's share of the training data
    backbone: str | None = None  # the digest of the detector whose region features it reads

    def predict(self, regions: Regions) -> Prediction:
        raise NotImplementedError

    def counterfactual(self, regions: Regions) -> Floats:
        """The logits if it knew only the labels, and nothing of how the things look or where they are."""
        raise NotImplementedError


def softmax(logits: Floats) -> Floats:
    """Take the softmax over the last axis. SciPy's would take a tenth of a second to import."""
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))
