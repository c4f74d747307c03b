"""What a model is shown in each task, and how its answer is ranked."""

from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.evaluation.relations.predictions import NOTHING, Ranking
from sgg_ros.perception import Perception
from sgg_ros.perception.detections import iou
from sgg_ros.perception.detector_choice import MAX_WORDS, Detectors
from sgg_ros.perception.relations.debias import debiased
from sgg_ros.perception.relations.labels import KnownLabels
from sgg_ros.perception.relations.model import Regions, RelationModel
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.sensing.camera import Camera
from sgg_ros.sensing.frame import Frame
from sgg_ros.training.relations.annotated import AnnotatedImage
from sgg_ros.training.relations.appearance import pixels_of, with_features

TASKS = "predicate_detection", "predcls", "sgcls", "sgdet"
NEED_PIXELS = TASKS[2:]  # the tasks in which things must be named or found
_LEAST_SCORE = 0.05  # of a survey's detection; chosen, since recall at 50 needs the weak ones too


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
        color = pixels_of(image)
        camera = Camera.from_fov(color.shape[1], color.shape[0], 1.0)  # only its size is used
        things = self._perception.perceive(Frame(0.0, "photo", camera, color, None)).objects
        own = self._labels.mixtures([thing.label for thing in things]).argmax(axis=1) if things else []
        boxes, scores = (
            np.reshape([thing.box for thing in things], (-1, 4)),
            [thing.score for thing in things],
        )
        return Regions([self._labels.names[row] for row in own], boxes, image.size, scores=np.array(scores))

    @cached_property
    def _perception(self) -> Perception:
        """With a survey, it looks for the data set's own words. The ranking weighs weak detections down."""
        settings = self._settings.model_copy(
            update={"relation_model": "", "relation_class": "", "debias": "none"}
        )
        if not Detectors(settings).surveys:
            return Perception(settings, is_stream=False)
        lenient = settings.model_copy(update={"min_score": _LEAST_SCORE})
        return Perception(lenient, is_stream=False, only=self._labels.names[:MAX_WORDS])


def _named_after(true: Regions, found: Regions) -> Regions:
    """Label each true box after the detection that overlaps it most, for a model that sees no pixels."""
    if not found.labels or found.scores is None:
        return found
    overlaps: Floats = iou(true.boxes[:, None], found.boxes)
    best = overlaps.argmax(axis=1)
    scores = found.scores[best] * overlaps.max(axis=1)
    return replace(true, labels=[found.labels[index] for index in best], scores=scores)
