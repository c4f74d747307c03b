"""Frame to LocalGraph. Images stop here."""

from pathlib import Path

import cv2

from sgg_ros.graph.local_graph import LocalGraph, LocalObject, depth_camera
from sgg_ros.perception.attributes import color_of
from sgg_ros.perception.detections import Detections, merge_doubles
from sgg_ros.perception.lifting import lift, own_pixels
from sgg_ros.perception.relations.frequency import FrequencyModel
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.sensing.frame import Frame


class Perception:
    def __init__(self, settings: PerceptionSettings | None = None) -> None:
        from sgg_ros.perception.detector import Detector  # torch takes seconds to load

        settings = settings or PerceptionSettings()
        path = settings.relation_model
        self._relations = FrequencyModel.load(Path(path)) if path else FrequencyModel.shipped()
        self._detector = Detector(settings)
        self.labels = self._detector.labels

    def perceive(self, frame: Frame) -> LocalGraph:
        return describe(frame, self._detector.detect(frame.color), self._relations)


def describe(frame: Frame, detections: Detections, relations: FrequencyModel) -> LocalGraph:
    """Everything after the detector."""
    found = merge_doubles(detections)
    objects = tuple(_object(frame, found, index) for index in range(len(found.boxes)))
    grid, depth_m = depth_camera(frame.camera), frame.depth_m
    if depth_m is not None:
        depth_m = cv2.resize(depth_m, (grid.width, grid.height), interpolation=cv2.INTER_NEAREST_EXACT)
    return LocalGraph(
        frame.stamp_s, frame.frame_id, frame.camera, objects, relations.relate(objects), depth_m
    )


def _object(frame: Frame, found: Detections, index: int) -> LocalObject:
    box = found.boxes[index]
    pixels = own_pixels(frame.depth_m, box)
    scores, attributes = found.label_scores(index), {"color": color_of(frame.color, box, pixels)}
    if frame.depth_m is None:
        return LocalObject(index, scores, tuple(box.tolist()), attributes=attributes)
    return LocalObject(
        index, scores, tuple(box.tolist()), lift(frame.depth_m, frame.camera, pixels), attributes
    )
