"""FREQ (Zellers et al., "Neural Motifs", CVPR 2018): how often two labels stand in each relation.

Departures: rare pairs back off to each label's own counts; the layout of the two boxes enters by Bayes' rule,
and also says how likely they are to be related at all; predicates of contact need boxes that touch.
"""

from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, NonNegativeInt, model_validator

from sgg_ros.arrays import Floats, Ints
from sgg_ros.files import read_json, reading, refuse_newer
from sgg_ros.graph.vocabulary import common_name
from sgg_ros.perception.detections import areas, intersections
from sgg_ros.perception.relations.model import Prediction, Regions, RelationModel
from sgg_ros.settings import validate

LAYOUTS = 5 * 4 * 3 * 2  # classes of overlap, height, size and sideways offset, as `layout` tells them
_BACK_OFF = 4.0  # pseudo-counts of the broader distribution
_CONTACT_PREDICATES = ["on", "in", "has", "wear", "hold", "ride", "carry", "sit on", "stand on"]
_FIRST_APART = LAYOUTS * 3 // 5  # from this layout on, the boxes do not touch


class RelationCounts(BaseModel):
    """The file of a FREQ model."""

    format_version: Literal[1] = 1
    source: str
    triplets: list[tuple[str, str, str, NonNegativeInt]]
    layouts: dict[str, list[NonNegativeInt]]  # how often each predicate occurs in each layout
    pairs_in_layout: list[NonNegativeInt]  # how often any pair, related or not, has each layout

    @model_validator(mode="after")
    def _is_whole(self) -> "RelationCounts":
        if any(len(row) != LAYOUTS for row in [self.pairs_in_layout, *self.layouts.values()]):
            raise ValueError(f"each list of layouts needs {LAYOUTS} counts")
        if not self.triplets or any(triplet[1] not in self.layouts for triplet in self.triplets):
            raise ValueError("it needs triplets, and layouts for each of their predicates")
        return self


def layout(subjects: Floats, objects: Floats) -> Ints:
    """One of LAYOUTS classes for (..., 4) boxes: their overlap, offsets and relative size."""
    subject_area, object_area = np.maximum(areas(subjects), 1), np.maximum(areas(objects), 1)
    shared = intersections(subjects, objects)
    reach = (subjects[..., 2:] - subjects[..., :2] + objects[..., 2:] - objects[..., :2]) / 2
    centres = (subjects[..., :2] + subjects[..., 2:] - objects[..., :2] - objects[..., 2:]) / 2
    offset = centres / np.maximum(reach, 1)
    is_inside, is_around = shared > 0.8 * subject_area, shared > 0.8 * object_area
    is_near = np.abs(offset).max(axis=-1) < 2
    overlap = np.select([is_inside, is_around, shared > 0, is_near], [0, 1, 2, 3], 4)
    height = np.digitize(offset[..., 1], [-0.5, 0, 0.5])
    size = np.digitize(subject_area / object_area, [1 / 3, 3])
    return np.asarray(((overlap * 4 + height) * 3 + size) * 2 + (np.abs(offset[..., 0]) > 0.6))


class FrequencyModel(RelationModel):
    """Predicts a pair's predicate from counts for its two labels and for the layout of its boxes."""

    name = "freq"

    def __init__(self, counts: RelationCounts) -> None:
        self.predicates = list(counts.layouts)
        column = {predicate: index for index, predicate in enumerate(self.predicates)}
        self._counts: dict[tuple[str | None, str | None], Floats] = defaultdict(lambda: np.zeros(len(column)))
        for subject, predicate, thing, count in counts.triplets:
            for key in (subject, thing), (subject, None), (None, thing):
                self._counts[key][column[predicate]] += count
        # Each pair of labels counts alike, or an unknown label would be taken for a person.
        pairs = [row / row.sum() for key, row in self._counts.items() if None not in key and row.any()]
        self._usual = np.mean(pairs, axis=0) + 1e-6
        in_layout = np.array(list(counts.layouts.values()), float).T
        self.prior = (in_layout.sum(axis=0) + 1) / (in_layout.sum() + len(column))
        smoothed = in_layout + 10 * (in_layout.sum(axis=1, keepdims=True) + 1) / (in_layout.sum() + LAYOUTS)
        self._layout_given_predicate = smoothed / smoothed.sum(axis=0)
        self._layout_given_predicate[_FIRST_APART:, np.isin(self.predicates, _CONTACT_PREDICATES)] *= 0.01
        self._related = np.minimum(in_layout.sum(axis=1) / (np.array(counts.pairs_in_layout) + 10), 1)
        self._by_labels = lru_cache(maxsize=20_000)(self._predicates_by_labels)

    @classmethod
    def load(cls, path: Path) -> "FrequencyModel":
        with reading(path):
            return cls(validate(RelationCounts, refuse_newer(read_json(path)), path))

    def predict(self, regions: Regions) -> Prediction:
        layouts = layout(regions.boxes[:, None], regions.boxes)
        logits = self.counterfactual(regions) + np.log(self._layout_given_predicate)[layouts]
        return Prediction.of_named(regions, self._related[layouts], logits)

    def counterfactual(self, regions: Regions) -> Floats:
        kinds, kind = np.unique(regions.labels or (), return_inverse=True)
        by_kinds = np.log([[self._by_labels(subject, thing) for thing in kinds] for subject in kinds])
        return np.asarray(by_kinds[kind[:, None], kind])

    def _predicates_by_labels(self, subject: str, thing: str) -> Floats:
        subject, thing = common_name(subject), common_name(thing)
        keys = (subject, thing), (subject, None), (None, thing)
        of_pair, of_subject, of_object = (self._counts.get(key, 0 * self._usual) for key in keys)
        return backed_off(of_pair, of_subject, of_object, self._usual)


def backed_off(of_pair: Floats, of_subject: Floats, of_object: Floats, usual: Floats) -> Floats:
    """The chances of the predicates, along the last axis, from counts for two labels and for each alone."""
    alone = _smoothed(of_subject, usual) * _smoothed(of_object, usual) / usual
    return _smoothed(of_pair, alone / alone.sum(axis=-1, keepdims=True))


def _smoothed(counts: Floats, prior: Floats) -> Floats:
    weights = counts + _BACK_OFF * prior
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))
