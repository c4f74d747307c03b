"""From the objects of a frame to their relations. `model.py` is the interface of the models."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sgg_ros.arrays import Floats, Ints, Mask, Pixels
from sgg_ros.errors import InputError
from sgg_ros.graph.local_graph import LocalObject, Relation
from sgg_ros.graph.ontology import load_ontology
from sgg_ros.perception.detections import areas
from sgg_ros.perception.relations.debias import debiased
from sgg_ros.perception.relations.loading import load_model
from sgg_ros.perception.relations.model import Regions, softmax
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.sensing.camera import Camera

_MIN_SCORE = 0.2  # a weaker relation stays out of the graph
_CROWD = 16  # objects, above which only close pairs are asked about, since pairs grow with the square
_NEIGHBOURS = 8  # of each object in such a crowd
_PER_SUBJECT = 2  # the most relations that one object is the subject of


class Relater:
    """Asks the relation model about every pair of objects, and keeps the few relations that count."""

    def __init__(self, settings: PerceptionSettings | None = None, has_images: bool = True) -> None:
        self._settings = settings = settings or PerceptionSettings()
        self._ontology = load_ontology(settings.ontology)
        self._model, self._backbone = load_model(settings), None
        if self._model.backbone:
            if not has_images:
                raise InputError(f"{settings.relation_model}: it reads pixels, and the oracle has none")
            from sgg_ros.perception.detectors.backbone import Backbone

            self._backbone = Backbone(settings, self._model.backbone)
        # Synonyms vote together, so "beside" and "near" do not split the vote.
        meanings = list(map(self._ontology.meaning, self._model.predicates))
        self._predicates = tuple(dict.fromkeys(meanings))
        self._merging = np.equal.outer(meanings, self._predicates).astype(np.float32)

    def relate(
        self, objects: Sequence[LocalObject], camera: Camera, color: Pixels | None = None
    ) -> tuple[Relation, ...]:
        """The likeliest relations, best first, and at most one between two things."""
        if len(objects) < 2:
            return ()
        labels, boxes = [thing.label for thing in objects], np.array([thing.box for thing in objects])
        features = self._backbone.features(color, boxes) if self._backbone and color is not None else None
        confidences = np.array([thing.score for thing in objects])
        regions = Regions(labels, boxes, (camera.width, camera.height), features, confidences)
        if self._model.name == "default" and len(objects) > _CROWD:  # the other networks need every pair
            regions = replace(regions, pairs=_close_pairs(boxes))
        prediction = debiased(self._model, regions, self._settings)
        as_subject, as_object = self._ontology.roles(labels, self._predicates)
        chances = np.zeros((*prediction.related.shape, len(self._predicates)), np.float32)
        # A weaker pair cannot reach the least score.
        pairs = np.nonzero(prediction.related >= _MIN_SCORE**2)
        allowed = as_subject[pairs[0]] & as_object[pairs[1]]
        chances[pairs] = softmax(prediction.logits[pairs]) @ self._merging * allowed
        # Annotators list only some of the relations that hold; the root lifts their rates.
        scores = chances.max(axis=2) * np.sqrt(prediction.related)
        is_larger = areas(boxes)[:, None] > areas(boxes)
        relations = []
        for s, o in _best_pairs(scores, is_larger):
            predicate, score = self._predicates[chances[s, o].argmax()], min(float(scores[s, o]), 1.0)
            inverse = self._ontology.inverse(predicate)
            if is_larger[s, o] and inverse and self._ontology.allows(labels[o], inverse, labels[s]):
                s, predicate, o = o, inverse, s
            relations.append(Relation(objects[s].id, predicate, objects[o].id, score))
        return tuple(sorted(relations, key=lambda relation: -relation.score))


def _close_pairs(boxes: Floats) -> Ints:
    """(2, M): each box with the few whose edges, and then whose centres, are nearest; in both orders."""
    low, high = boxes.T[:2, :, None], boxes.T[2:, :, None]
    gaps = np.maximum(np.maximum(low - boxes.T[2:, None], boxes.T[:2, None] - high), 0).sum(axis=0)
    gaps += 0.1 * np.abs(low + high - (boxes.T[:2] + boxes.T[2:])[:, None]).sum(axis=0)
    np.fill_diagonal(gaps, np.inf)
    is_close = gaps <= np.partition(gaps, _NEIGHBOURS - 1, axis=1)[:, _NEIGHBOURS - 1, None]
    return np.array(np.nonzero(is_close | is_close.T))


def _best_pairs(scores: Floats, is_larger: Mask) -> list[tuple[int, int]]:
    # "Banana on table" says more than "table has banana", so the smaller thing is favoured as subject.
    rank = scores * np.where(is_larger, 0.6, 1) * (scores >= _MIN_SCORE)
    rank[(rank < rank.T) | np.tril(rank == rank.T)] = 0
    best = np.argsort(-rank, axis=1)[:, :_PER_SUBJECT]
    return [(s, o) for s, row in enumerate(best.tolist()) for o in row if rank[s, o]]
