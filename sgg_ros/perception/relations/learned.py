"""A trained network as a relation model."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.perception.relations.batch import Batch
from sgg_ros.perception.relations.checkpoint import Checkpoint
from sgg_ros.perception.relations.model import Prediction, Regions, RelationModel, softmax

# The logits of each pair's predicates, of its being related, and of the labels if they were not given.
Forward = Callable[[Batch[Any]], tuple[Floats, Floats, Floats | None]]


class LearnedModel(RelationModel):
    """Runs a checkpoint's network, on NumPy or on torch as `forward` does."""

    def __init__(self, checkpoint: Checkpoint, forward: Forward) -> None:
        self.header, self.encoding, self._forward = checkpoint.header, checkpoint.encoding, forward
        self.name, self.backbone = self.header.model, self.header.backbone
        self.predicates = list(self.header.predicates)
        counts = np.array(list(self.header.predicates.values()), np.float32)
        self.prior = counts / counts.sum()

    def predict(self, regions: Regions) -> Prediction:
        batch = self.encoding.batch([regions])
        predicates, related, labels = self._forward(batch)
        related, predicates = _square(batch, (1 + np.tanh(related / 2)) / 2), _square(batch, predicates)
        if labels is None:
            return Prediction.of_named(regions, related, predicates)
        names = [self.header.labels[label] for label in labels.argmax(axis=1)]
        return Prediction(names, softmax(labels).max(axis=1), related, predicates)

    def counterfactual(self, regions: Regions) -> Floats:
        batch = self.encoding.wiped(self.encoding.batch([regions]))
        return _square(batch, self._forward(batch)[0])


def _square(batch: Batch[Any], of_pairs: Floats) -> Floats:
    square = np.zeros((len(batch.image), len(batch.image), *of_pairs.shape[1:]), np.float32)
    square[batch.subjects, batch.objects] = of_pairs
    return square
