"""What a network reads: the objects of some images, and every ordered pair within each image."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Generic, TypeVar

import numpy as np

from sgg_ros.arrays import Floats, Ints
from sgg_ros.perception.relations.geometry import box_geometry, pair_geometry
from sgg_ros.perception.relations.labels import KnownLabels
from sgg_ros.perception.relations.model import Regions

Array = TypeVar("Array")
Other = TypeVar("Other")


@dataclass(frozen=True, eq=False)
class Batch(Generic[Array]):
    """N objects and M pairs, both in the order of their images. Pairs are in the order of `pairs_among`."""

    labels: Array  # (N, labels): a mixture of the known labels
    scores: Array  # (N,): the detector's confidence
    features: Array  # (N, C), standardised; C is 0 without appearance
    boxes: Array  # (N, 4), as shares of the image's sides
    box_geometry: Array  # (N, BOX_COLUMNS)
    image: Array  # (N,): the index of its image
    subjects: Array  # (M,): indices of objects
    objects: Array  # (M,)
    pair_geometry: Array  # (M, PAIR_COLUMNS)
    named: bool  # if not, `labels` is a guess that the network may correct

    def converted(self, convert: Callable[[Array], Other]) -> "Batch[Other]":
        arrays = {name: convert(array) for name, array in vars(self).items() if name != "named"}
        return Batch(**arrays, named=self.named)

    def with_pairs(self: "Batch[Any]", kept: Array) -> "Batch[Array]":
        subjects, objects, geometry = self.subjects[kept], self.objects[kept], self.pair_geometry[kept]
        return replace(self, subjects=subjects, objects=objects, pair_geometry=geometry)


@dataclass(frozen=True, eq=False)
class Encoding:
    """Turns regions into a batch. Its arrays are means and spreads over the training data."""

    labels: KnownLabels
    usual_box: Floats
    usual_pair: Floats
    usual_features: Floats
    feature_spread: Floats

    def batch(self, images: Sequence[Regions]) -> Batch[Any]:
        counts = [len(image.boxes) for image in images]
        boxes = np.concatenate([image.boxes for image in images])
        sizes = np.repeat([image.size for image in images], counts, axis=0)
        starts = np.cumsum([0, *counts])
        pairs = [pairs_among(len(image.boxes)) if image.pairs is None else image.pairs for image in images]
        subjects, objects = np.hstack([each + start for each, start in zip(pairs, starts, strict=False)])
        labels, scores, features = map(np.concatenate, zip(*map(self._objects, images), strict=True))
        return Batch(
            labels=labels,
            scores=scores.astype(np.float32),
            features=((features - self.usual_features) / self.feature_spread).astype(np.float32),
            boxes=(boxes / np.tile(sizes, 2)).astype(np.float32),
            box_geometry=box_geometry(boxes, sizes),
            image=np.repeat(np.arange(len(images)), counts),
            subjects=subjects,
            objects=objects,
            pair_geometry=pair_geometry(boxes[subjects], boxes[objects]),
            named=all(image.labels is not None for image in images),
        )

    def wiped(self, batch: Batch[Any]) -> Batch[Any]:
        """Return the batch with the usual geometry and features in place of its own."""
        return replace(
            batch,
            features=np.zeros_like(batch.features),
            boxes=np.zeros_like(batch.boxes) + np.array([0.25, 0.25, 0.75, 0.75], np.float32),
            box_geometry=np.zeros_like(batch.box_geometry) + self.usual_box,
            pair_geometry=np.zeros_like(batch.pair_geometry) + self.usual_pair,
        )

    def _objects(self, image: Regions) -> tuple[Floats, Floats, Floats]:
        count = len(image.boxes)
        unnamed = np.zeros((count, len(self.labels.names)), np.float32)
        return (
            unnamed if image.labels is None else self.labels.mixtures(image.labels),
            np.ones(count) if image.scores is None else image.scores,
            np.empty((count, 0)) if image.features is None else image.features,
        )


@lru_cache(maxsize=64)
def pairs_among(count: int) -> Ints:
    """(2, M): subjects and objects, row by row of a square without its diagonal."""
    return np.array(np.nonzero(~np.eye(count, dtype=bool)))
