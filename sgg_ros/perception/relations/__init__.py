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
        # A weaker pair cannot reach the least score.
        pairs = np.nonzero(prediction.related >= _MIN_SCORE**2)
        allowed = as_subject[pairs[0]] & as_object[pairs[1]]
        chances = softmax(prediction.logits[pairs]) @ self._merging * allowed
        best, scores = np.zeros(prediction.related.shape, int), np.zeros_like(prediction.related)
        best[pairs] = chances.argmax(axis=1)
        # Annotators list only some of the relations that hold; the root lifts their rates.
        scores[pairs] = chances[np.arange(len(chances)), best[pairs]] * np.sqrt(prediction.related[pairs])
        is_larger = areas(boxes)[:, None] > areas(boxes)
        kept, relations = _best_pairs(scores, is_larger), []
        columns = (*kept, best[kept], np.minimum(scores[kept], 1), is_larger[kept])
        for s, o, index, score, may_swap in zip(*(column.tolist() for column in columns), strict=True):
            predicate = self._predicates[index]
            inverse = may_swap and self._ontology.inverse(predicate)
            if inverse and self._ontology.allows(labels[o], inverse, labels[s]):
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


def _best_pairs(scores: Floats, is_larger: Mask) -> tuple[Ints, Ints]:
    """The subjects and the objects."""
    # "Banana on table" says more than "table has banana", so the smaller thing is favoured as subject.
    rank = scores * np.where(is_larger, 0.6, 1) * (scores >= _MIN_SCORE)
    rank[(rank < rank.T) | np.tril(rank == rank.T)] = 0
    best = np.argsort(-rank, axis=1)[:, :_PER_SUBJECT]
    subjects, places = np.take_along_axis(rank, best, axis=1).nonzero()
    return subjects, best[subjects, places]
