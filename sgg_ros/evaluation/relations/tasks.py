"""What a model is shown in each task, and how its answer is ranked."""

from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.evaluation.relations.predictions import NOTHING, Ranking
from sgg_ros.perception.detections import Detections, iou, merge_duplicates
from sgg_ros.perception.detectors import Detector, load_detector
from sgg_ros.perception.detectors.model_card import ModelCard
from sgg_ros.perception.relations.debias import debiased
from sgg_ros.perception.relations.labels import KnownLabels
from sgg_ros.perception.relations.model import Regions, RelationModel
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.sensing.camera import Camera
from sgg_ros.training.relations.annotated import AnnotatedImage
from sgg_ros.training.relations.appearance import pixels_of, with_features

TASKS = "predicate_detection", "predcls", "sgcls", "sgdet"
NEED_PIXELS = TASKS[2:]  # the tasks in which things must be named or found


class TaskRunner:
    """Puts each task to a model. `labels` are the data set's, into which the detector's are translated."""

    def __init__(self, model: RelationModel, labels: list[str], settings: PerceptionSettings) -> None:
        self._model, self._labels, self._settings = model, KnownLabels(labels), settings
        self._predicates, self._backbone = np.array(model.predicates), None
        self._detected = lru_cache(maxsize=1)(self._detect)
        if model.backbone:
            from sgg_ros.perception.detectors.backbone import Backbone

            self._backbone = Backbone(settings, model.backbone)

    def prepared(self, images: list[AnnotatedImage]) -> list[AnnotatedImage]:
        return with_features(images, self._backbone) if self._backbone else images

    def guess(self, task: str, image: AnnotatedImage) -> Ranking:
        regions = self._shown(task, image)
        if not len(regions.boxes):
            return NOTHING
        prediction = debiased(self._model, regions, self._settings)
        sure = prediction.label_scores * (1 if regions.scores is None else regions.scores)
        # Predicate detection gives the pairs, so whether they are related does not enter.
        related = np.ones_like(prediction.related) if task == "predicate_detection" else prediction.related
        return Ranking.of(prediction, regions.boxes, self._predicates, related * np.outer(sure, sure))

    def _shown(self, task: str, image: AnnotatedImage) -> Regions:
        if task not in NEED_PIXELS:
            return image.regions
        if task == "sgcls" and self._backbone:
            return replace(image.regions, labels=None)
        found = self._detected(image)
        if task == "sgcls":
            return _named_after(image.regions, found)
        if self._backbone:
            features = self._backbone.features(pixels_of(image), found.boxes)
            return replace(found, labels=None, features=features)
        return found

    def _detect(self, image: AnnotatedImage) -> Regions:
        color, (detector, labels) = pixels_of(image), self._detector
        camera = Camera.from_fov(color.shape[1], color.shape[0], 1.0)  # only its size is used
        output = detector.detect([color])[0]
        found = merge_duplicates(Detections.above(self._settings.min_score, output, camera, labels))
        own = self._labels.mixtures([labels[column] for column in found.scores.argmax(axis=1)]).argmax(axis=1)
        names = [self._labels.names[row] for row in own]
        return Regions(names, found.boxes, image.size, scores=found.scores.max(axis=1))

    @cached_property
    def _detector(self) -> tuple[Detector, tuple[str, ...]]:
        card = ModelCard.of(self._settings.model)
        return load_detector(card, self._settings), card.labels


def _named_after(true: Regions, found: Regions) -> Regions:
    """Label each true box after the detection that overlaps it most, for a model that sees no pixels."""
    if not found.labels or found.scores is None:
        return found
    overlaps: Floats = iou(true.boxes[:, None], found.boxes)
    best = overlaps.argmax(axis=1)
    scores = found.scores[best] * overlaps.max(axis=1)
    return replace(true, labels=[found.labels[index] for index in best], scores=scores)
