"""Scored triplets for one image, from a model or from another tool's file."""

from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

import numpy as np

from sgg_ros.arrays import Floats, Ints, Records
from sgg_ros.errors import InputError
from sgg_ros.perception.relations.batch import pairs_among
from sgg_ros.perception.relations.model import Prediction, softmax
from sgg_ros.training.relations.own_format import ImageGraph, read_graphs


@dataclass(frozen=True, eq=False)
class Ranking:
    """The things of one image, and the triplets between them in the order of their scores."""

    labels: Records
    boxes: Floats  # (N, 4)
    predicates: Records
    triplets: Ints  # (T, 3), best first: indices of subject, predicate and object

    @classmethod
    def of(cls, prediction: Prediction, boxes: Floats, predicates: Records, weights: Floats) -> "Ranking":
        """Rank a prediction's triplets, each times its pair's weight in (N, N). A weight of 0 drops it."""
        subjects, objects = pairs_among(len(boxes))[:, weights[tuple(pairs_among(len(boxes)))] > 0]
        scores = softmax(prediction.logits[subjects, objects]) * weights[subjects, objects, None]
        pair, predicate = np.divmod(np.argsort(-scores, axis=None), len(predicates))
        triplets = np.column_stack([subjects[pair], predicate, objects[pair]])
        return cls(np.array(prediction.labels, str), boxes, predicates, triplets)

    @classmethod
    def listed(cls, labels: list[str], boxes: Floats, relations: list[tuple[int, str, int]]) -> "Ranking":
        predicates, kinds = np.unique(np.array([name for _, name, _ in relations], str), return_inverse=True)
        triplets = np.array([(s, kind, o) for (s, _, o), kind in zip(relations, kinds, strict=True)], int)
        return cls(np.array(labels, str), boxes, predicates, triplets.reshape(-1, 3))


NOTHING = Ranking.listed([], np.empty((0, 4)), [])  # the ranking of an image without an answer


def read_predictions(path: Path, names: set[str]) -> dict[str, Ranking]:
    """Return each image's ranking. The file may name an image with another folder before it."""
    guesses = {}
    for graph in read_graphs(path):
        parts = PureWindowsPath(graph.image).parts  # it splits at either slash
        endings = [graph.image, *("/".join(parts[first:]) for first in range(len(parts)))]
        name = next((ending for ending in endings if ending in names), None)
        if name is None or name in guesses:
            raise InputError(f"{path}: {graph.image} is {'listed twice' if name else 'not in this split'}")
        guesses[name] = _ranked(graph)
    return guesses


def _ranked(graph: ImageGraph) -> Ranking:
    order, relations = np.argsort([-each.score for each in graph.relations], kind="stable"), graph.indexed
    return Ranking.listed(graph.labels, graph.boxes, [relations[index] for index in order])
