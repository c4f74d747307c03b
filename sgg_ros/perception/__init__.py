"""Frame to LocalGraph. Images stop here."""

from pathlib import Path

import cv2

from sgg_ros.graph.local_graph import NO_POINTS, LocalGraph, LocalObject, depth_camera
from sgg_ros.perception.attributes import colors_at, middle_pixels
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
    pixels = middle_pixels(found.boxes)
    points_m = [NO_POINTS] * len(pixels)
    grid_m = None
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
    return LocalGraph(frame.stamp_s, frame.frame_id, frame.camera, objects, relations.relate(objects), grid_m)
