"""Frame to LocalGraph. Images stop here."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, cast

import cv2
import numpy as np

from sgg_ros.arrays import Floats, Pixels
from sgg_ros.graph.appearance import Example, PhotoSet
from sgg_ros.graph.local_graph import NO_POINTS, LocalGraph, LocalObject, depth_camera
from sgg_ros.graph.vocabulary import kind_of
from sgg_ros.perception.attributes import colors_at, middle_pixels
from sgg_ros.perception.blank_frames import is_blank
from sgg_ros.perception.change_detection import looks_the_same, thumbnail
from sgg_ros.perception.detections import Detections, iou, merge_doubles
from sgg_ros.perception.detectors import load_detector
from sgg_ros.perception.detectors.model_card import ModelCard
from sgg_ros.perception.lifting import lift, own_pixels
from sgg_ros.perception.parts import without_parts
from sgg_ros.perception.proposals import standing_out
from sgg_ros.perception.relations import Relater
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.sensing.frame import Frame

if TYPE_CHECKING:
    from sgg_ros.perception.appearance import Embedder
    from sgg_ros.perception.detectors.prompted import PromptedDetector

_SURE_OF_A_PHOTO, _SAME_IOU = 0.98, 0.6


class Perception:
    """Unless `is_stream`, each frame is detected anew, and no seconds go into recording the network."""

    def __init__(self, settings: PerceptionSettings | None = None, is_stream: bool = True) -> None:
        settings = settings or PerceptionSettings()
        self._settings = settings.model_copy(update={} if is_stream else {"skip_still": False})
        self.relater = Relater(settings)
        self._card = card = ModelCard.of(settings.model)
        self.labels = card.labels
        self.detector = load_detector(card, settings, is_stream)
        self._last_detected: dict[str, tuple[Pixels, Floats]] = {}
        self._examples: tuple[Example, ...] = ()
        self._embedder = self._loaded_embedder if settings.embed else None

    @property
    def takes_prompts(self) -> bool:
        return self._card.takes_prompts

    def prompt(self, labels: Sequence[str]) -> None:
        """An open-vocabulary detector looks for these too, until the next call. Others ignore them."""
        if self.takes_prompts:
            self.labels = tuple(dict.fromkeys([*labels, *self._card.labels]))
            cast("PromptedDetector", self.detector).labels = self.labels
            self._last_detected.clear()

    def look_for(self, things: Sequence[PhotoSet]) -> tuple[Example, ...]:
        """Until the next call, whatever looks like one of these has an embedding, and the example's label."""
        self._examples = tuple(map(self._example, things))
        self._embedder = self._loaded_embedder if things or self._settings.embed else None
        return self._examples

    def perceive(self, frame: Frame) -> LocalGraph:
        return self.perceive_all([frame])[0]

    def perceive_all(self, frames: Sequence[Frame]) -> list[LocalGraph]:
        """The frames of several cameras, in one batch."""
        outputs = (
            self._detect_changed(frames)
            if self._settings.skip_still
            else self.detector.detect([f.color for f in frames])
        )
        return [
            describe(
                frame,
                Detections.above(self._settings.min_score, output, frame.camera, self.labels),
                self.relater,
                self._embedder,
                self._examples,
            )
            for frame, output in zip(frames, outputs, strict=True)
        ]

    @cached_property
    def _loaded_embedder(self) -> "Embedder":
        from sgg_ros.perception.appearance import Embedder

        return Embedder(self._settings)

    def _example(self, thing: PhotoSet) -> Example:
        embeddings, colors, boxes = zip(*map(self._loaded_embedder.of_photo, thing.photos), strict=True)
        label = thing.kind or self._class_of(colors[0], boxes[0]) or thing.name
        return Example(label, np.vstack(embeddings))

    def _class_of(self, color: Pixels, box: Floats) -> str | None:
        """Of the thing in that box, if the detector is sure. It has taken headphones for a kite."""
        (output,) = self.detector.detect([color])
        fits = iou(output[:, :4] * (color.shape[1::-1] * 2), box) > _SAME_IOU
        scores = output[fits, 4:].max(axis=0, initial=0)
        label = self.labels[int(scores.argmax())]
        return label if scores.max() >= _SURE_OF_A_PHOTO and kind_of(label).is_portable else None

    def _detect_changed(self, frames: Sequence[Frame]) -> list[Floats]:
        """A frame is compared with the last that was detected, so that slow change adds up."""
        thumbnails = [thumbnail(frame.color) for frame in frames]
        outputs = {}
        for index, frame in enumerate(frames):
            last = self._last_detected.get(frame.frame_id)
            if last and looks_the_same(last[0], thumbnails[index]):
                outputs[index] = last[1]
        changed = [index for index in range(len(frames)) if index not in outputs]
        for index, output in zip(
            changed, self.detector.detect([frames[i].color for i in changed]), strict=True
        ):
            outputs[index] = output
            self._last_detected[frames[index].frame_id] = thumbnails[index], output
        return [outputs[index] for index in range(len(frames))]


def describe(
    frame: Frame,
    detections: Detections,
    relater: Relater,
    embedder: "Embedder | None" = None,
    examples: Sequence[Example] = (),
) -> LocalGraph:
    """Everything after the detector."""
    found = merge_doubles(detections)
    if frame.depth_m is not None:
        found = without_parts(found, frame.depth_m, frame.camera)
    objects = _objects(frame, found.boxes, [found.label_scores(i) for i in range(len(found.boxes))])
    if embedder:
        boxes = standing_out(frame.depth_m, frame.camera) if examples and frame.depth_m is not None else ()
        proposed = _objects(frame, np.reshape(boxes, (-1, 4)), [{}] * len(boxes))
        objects = embedder.recognised(frame, objects, proposed, examples)
    grid_m: Floats | None = None
    if frame.depth_m is not None:
        grid = depth_camera(frame.camera)
        grid_m = np.asarray(
            cv2.resize(frame.depth_m, (grid.width, grid.height), interpolation=cv2.INTER_NEAREST_EXACT)
        )
    relations = relater.relate(objects, frame.camera, frame.color)
    blank = is_blank(frame.color, grid_m)
    return LocalGraph(frame.stamp_s, frame.frame_id, frame.camera, objects, relations, grid_m, blank)


def _objects(frame: Frame, boxes: Floats, scores: Sequence[dict[str, float]]) -> tuple[LocalObject, ...]:
    pixels = middle_pixels(boxes)
    points_m = [NO_POINTS] * len(pixels)
    if frame.depth_m is not None:
        own, has_depth = own_pixels(frame.depth_m, boxes)
        pixels[has_depth] = own[has_depth]
        lifted_m = lift(frame.depth_m, frame.camera, own)
        points_m = [points if ok else NO_POINTS for points, ok in zip(lifted_m, has_depth, strict=True)]
    colors = colors_at(frame.color, pixels)
    return tuple(
        LocalObject(index, scores[index], tuple(box), points_m[index], {"color": colors[index]})
        for index, box in enumerate(boxes.tolist())
    )
