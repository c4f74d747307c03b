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
class Guess:
    """`triplets` is (T, 3), best first: indices of subject, predicate and object. `boxes` is (N, 4)."""

    labels: Records
    boxes: Floats
    predicates: Records
    triplets: Ints

    @classmethod
    def of(cls, prediction: Prediction, boxes: Floats, predicates: Records, weights: Floats) -> "Guess":
        """`weights` is (N, N): what a pair's chances are multiplied by. Pairs of weight 0 are left out."""
        subjects, objects = pairs_among(len(boxes))[:, weights[tuple(pairs_among(len(boxes)))] > 0]
        scores = softmax(prediction.logits[subjects, objects]) * weights[subjects, objects, None]
        pair, predicate = np.divmod(np.argsort(-scores, axis=None), len(predicates))
        triplets = np.column_stack([subjects[pair], predicate, objects[pair]])
        return cls(np.array(prediction.labels, str), boxes, predicates, triplets)

    @classmethod
    def listed(cls, labels: list[str], boxes: Floats, relations: list[tuple[int, str, int]]) -> "Guess":
        predicates, kinds = np.unique(np.array([name for _, name, _ in relations], str), return_inverse=True)
        triplets = np.array([(s, kind, o) for (s, _, o), kind in zip(relations, kinds, strict=True)], int)
        return cls(np.array(labels, str), boxes, predicates, triplets.reshape(-1, 3))


NOTHING = Guess.listed([], np.empty((0, 4)), [])


def read_guesses(path: Path, names: set[str]) -> dict[str, Guess]:
    """By image. The file may name an image with another folder before it."""
    guesses = {}
    for graph in read_graphs(path):
        parts = PureWindowsPath(graph.image).parts  # it splits at either slash
        endings = [graph.image, *("/".join(parts[first:]) for first in range(len(parts)))]
        name = next((ending for ending in endings if ending in names), None)
        if name is None or name in guesses:
            raise InputError(f"{path}: {graph.image} is {'listed twice' if name else 'not in this split'}")
        guesses[name] = _ranked(graph)
    return guesses


def _ranked(graph: ImageGraph) -> Guess:
    order, relations = np.argsort([-each.score for each in graph.relations], kind="stable"), graph.indexed
    return Guess.listed(graph.labels, graph.boxes, [relations[index] for index in order])
