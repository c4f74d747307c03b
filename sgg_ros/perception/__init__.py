"""Frame to LocalGraph. Images stop here."""

from collections.abc import Sequence
from typing import Any

import cv2

from sgg_ros.arrays import Floats, Pixels
from sgg_ros.graph.local_graph import NO_POINTS, LocalGraph, LocalObject, depth_camera
from sgg_ros.perception.attributes import colors_at, middle_pixels
from sgg_ros.perception.detections import Detections, merge_doubles
from sgg_ros.perception.detectors import load_detector
from sgg_ros.perception.detectors.model_card import ModelCard
from sgg_ros.perception.lifting import lift, own_pixels
from sgg_ros.perception.relations import Relater
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.perception.stillness import looks_the_same, thumbnail
from sgg_ros.sensing.frame import Frame


class Perception:
    def __init__(self, settings: PerceptionSettings | None = None) -> None:
        self._settings = settings = settings or PerceptionSettings()
        self.relater = Relater(settings)
        card = ModelCard.of(settings.model)
        self.labels = card.labels
        self.detector = load_detector(card, settings)
        self._last_detected: dict[str, tuple[Pixels, Floats]] = {}

    def perceive(self, frame: Frame) -> LocalGraph:
        return self.perceive_all([frame])[0]

    def perceive_all(self, frames: Sequence[Frame]) -> list[LocalGraph]:
        """The frames of several cameras, in one batch."""
        settings = self._settings
        outputs = (
            self._detect_changed(frames)
            if settings.skip_still
            else self.detector.detect([f.color for f in frames])
        )
        return [
            describe(
                frame,
                Detections.above(settings.min_score, output, frame.camera, self.labels),
                self.relater,
            )
            for frame, output in zip(frames, outputs, strict=True)
        ]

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


def describe(frame: Frame, detections: Detections, relater: Relater) -> LocalGraph:
    """Everything after the detector."""
    found = merge_doubles(detections)
    pixels = middle_pixels(found.boxes)
    points_m = [NO_POINTS] * len(pixels)
    grid_m: Any = None
    if frame.depth_m is not None:
        own, has_depth = own_pixels(frame.depth_m, found.boxes)
        pixels[has_depth] = own[has_depth]
        lifted_m = lift(frame.depth_m, frame.camera, own)
        points_m = [points if ok else NO_POINTS for points, ok in zip(lifted_m, has_depth, strict=True)]
        grid = depth_camera(frame.camera)
        grid_m = cv2.resize(frame.depth_m, (grid.width, grid.height), interpolation=cv2.INTER_NEAREST_EXACT)
    colors = colors_at(frame.color, pixels)
    objects = tuple(
        LocalObject(index, found.label_scores(index), tuple(box), points_m[index], {"color": colors[index]})
        for index, box in enumerate(found.boxes.tolist())
    )
    relations = relater.relate(objects, frame.camera, frame.color)
    return LocalGraph(frame.stamp_s, frame.frame_id, frame.camera, objects, relations, grid_m)
