"""Annotated images as batches with their targets, varied so that a network cannot learn them by heart."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import torch
from torch import Tensor

from sgg_ros.arrays import Ints
from sgg_ros.perception.relations.batch import Batch, Encoding
from sgg_ros.perception.relations.checkpoint import CheckpointHeader
from sgg_ros.perception.relations.geometry import BOX_COLUMNS, PAIR_COLUMNS
from sgg_ros.perception.relations.labels import KnownLabels
from sgg_ros.perception.relations.model import Regions
from sgg_ros.training.relations.annotated import AnnotatedImage

_JITTER = 0.05  # of a box's sides
_DISGUISED = 0.2  # the share of labels that are shown as if they had never been seen
_UNNAMED = 0.25  # the share of batches without labels, if there are features to name things by
_FEATURE_NOISE = 2.0  # spreads; with less, a network recognises each training scene by its features
_SAMPLE = 1000  # the most images from which the encoding's means and spreads are taken


@dataclass(frozen=True, eq=False)
class Targets:
    """What a network should answer for a batch."""

    predicates: Tensor  # (M, predicates): how often each was annotated
    labels: Tensor  # (N,), -1 if unknown
    weights: Tensor | None = None  # (M,), for a sample of the pairs: its weighted mean stands for all pairs


class BatchMaker:
    """Makes batches and targets. `images` is the training split, whose labels and predicates `run` lists."""

    def __init__(
        self, images: list[AnnotatedImage], run: CheckpointHeader, mirrors: bool, device: torch.device
    ) -> None:
        self._device, self._mirrors = device, mirrors
        self.encoding = _encoding(images, KnownLabels(run.labels))
        self._stand_ins = self.encoding.labels.stand_ins()
        self._row = {label: row for row, label in enumerate(run.labels)}
        self._column = {predicate: column for column, predicate in enumerate(run.predicates)}

    def plain(self, images: Sequence[AnnotatedImage]) -> tuple[Batch[Tensor], Targets]:
        return self._on_device(self.encoding.batch([image.regions for image in images]), images)

    def varied(
        self, images: Sequence[AnnotatedImage], random: np.random.Generator
    ) -> tuple[Batch[Tensor], Targets]:
        has_features = images[0].features is not None
        if self._mirrors and not has_features:
            images = [_mirrored(image) if random.random() < 0.5 else image for image in images]
        regions = [_jittered(image.regions, random) for image in images]
        if has_features and random.random() < _UNNAMED:
            regions = [replace(each, labels=None) for each in regions]
        batch = self.encoding.batch(regions)
        disguised = random.random(len(batch.labels)) < _DISGUISED
        batch.labels[disguised] = batch.labels[disguised] @ self._stand_ins
        batch.features[:] += _FEATURE_NOISE * random.standard_normal(batch.features.shape, np.float32)
        return self._on_device(batch, images)

    def _on_device(
        self, batch: Batch[Ints], images: Sequence[AnnotatedImage]
    ) -> tuple[Batch[Tensor], Targets]:
        predicates, first = np.zeros((len(batch.subjects), len(self._column)), np.float32), 0
        for image in images:
            others = len(image.labels) - 1
            for s, predicate, o in image.relations:
                if s != o and predicate in self._column:
                    predicates[first + s * others + o - (o > s), self._column[predicate]] += 1
            first += (others + 1) * others
        labels = [self._row.get(label, -1) for image in images for label in image.labels]
        targets = (torch.as_tensor(values, device=self._device) for values in (predicates, labels))
        return batch.converted(lambda array: torch.as_tensor(array, device=self._device)), Targets(*targets)


def sampled(batch: Batch[Tensor], targets: Targets, share: float) -> tuple[Batch[Tensor], Targets]:
    """Every annotated pair, and a `share` of the others."""
    if share == 1:
        return batch, targets
    chances = torch.where(targets.predicates.sum(dim=1) > 0, 1.0, share)
    chances[0] = 1  # so that there is always a pair
    kept = (torch.rand_like(chances) < chances).nonzero()[:, 0]
    weights = len(kept) / len(chances) / chances[kept]
    return batch.with_pairs(kept), Targets(targets.predicates[kept], targets.labels, weights)


def _encoding(images: list[AnnotatedImage], labels: KnownLabels) -> Encoding:
    sample = images[:: len(images) // _SAMPLE + 1]
    each_image = [np.empty((1, 0)) if image.features is None else image.features for image in sample]
    features = np.concatenate(each_image, dtype="f4")
    spread = features.std(axis=0)
    # A channel that was nearly always silent must not shout when it does fire.
    spread += 0.1 * spread.sum() / max(len(spread), 1) + 1e-6
    encoding = Encoding(labels, np.zeros(BOX_COLUMNS), np.zeros(PAIR_COLUMNS), features.mean(axis=0), spread)
    batch = encoding.batch([image.regions for image in sample])
    box, pair = (rows.sum(axis=0) / max(len(rows), 1) for rows in (batch.box_geometry, batch.pair_geometry))
    return replace(encoding, usual_box=box, usual_pair=pair)


def _jittered(regions: Regions, random: np.random.Generator) -> Regions:
    sides = regions.boxes[:, [2, 3, 2, 3]] - regions.boxes[:, [0, 1, 0, 1]]
    return replace(regions, boxes=regions.boxes + sides * random.normal(0, _JITTER, sides.shape))


def _mirrored(image: AnnotatedImage) -> AnnotatedImage:
    boxes = image.boxes.copy()
    boxes[:, [0, 2]] = image.size[0] - image.boxes[:, [2, 0]]
    return replace(image, boxes=boxes, relations=[(s, _swapped(name), o) for s, name, o in image.relations])


@cache
def _swapped(predicate: str) -> str:
    return re.sub(r"\b(left|right)\b", lambda side: "right" if side[0] == "left" else "left", predicate)
