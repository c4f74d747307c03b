"""FREQ in the data set's own words, as in Neural Motifs: label counts, and whether two boxes overlap.

Departure: rare pairs of labels back off to each label's own counts, which makes it stronger.
"""

import numpy as np

from sgg_ros.arrays import Floats, Ints, Mask
from sgg_ros.perception.detections import intersections
from sgg_ros.perception.relations.labels import KnownLabels
from sgg_ros.perception.relations.model import Prediction, Regions, RelationModel
from sgg_ros.training.relations.annotated import AnnotatedImage, count_predicates, labels_in
from sgg_ros.training.relations.counts import frequencies, label_counts

# What a pair counts for if its boxes are apart. The paper's FREQ+overlap drops it; freq ranks it last.
BASELINES = {"freq": 1e-6, "freq-overlap": 0.0}


class LabelFrequencies(RelationModel):
    """Predicts predicates from the counts of label pairs in the training images."""

    def __init__(self, name: str, images: list[AnnotatedImage]) -> None:
        self.name = name
        self._labels, self.predicates = KnownLabels(labels_in(images)), list(count_predicates(images))
        counts = label_counts(images, self._labels.names, self.predicates)
        self.prior, self._logits = counts.sum(axis=(0, 1)) / counts.sum(), np.log(frequencies(counts))
        related, overlapping = counts.sum(axis=2), np.zeros(counts.shape[:2])
        for image in images:
            np.add.at(overlapping, self._rows(image.regions), _overlap(image.boxes))
        self._related = (related + 0.5) / (related + overlapping + 2)

    def predict(self, regions: Regions) -> Prediction:
        weights = np.maximum(_overlap(regions.boxes), BASELINES[self.name])
        related = self._related[self._rows(regions)] * weights
        return Prediction.of_named(regions, related, self.counterfactual(regions))

    def counterfactual(self, regions: Regions) -> Floats:
        return np.asarray(self._logits[self._rows(regions)])

    def _rows(self, regions: Regions) -> tuple[Ints, Ints]:
        rows = self._labels.mixtures(regions.labels or ()).argmax(axis=1)
        return rows[:, None], rows


def _overlap(boxes: Floats) -> Mask:
    return np.asarray((intersections(boxes[:, None], boxes) > 0) & ~np.eye(len(boxes), dtype=bool))
