"""Local graphs straight from the simulator, with the real detector's errors but without images."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.graph.local_graph import POINTS_PER_OBJECT, LocalGraph, LocalObject, depth_camera
from sgg_ros.perception.relations import Relater
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.sensing.poses import turn_rad
from sgg_ros.simulation.oracle.colors import color_of
from sgg_ros.simulation.oracle.detector_errors import DetectorErrors, score_band
from sgg_ros.simulation.oracle.visible_parts import VisiblePart, VisibleParts
from sgg_ros.simulation.simulator import CAMERA_FRAME, Simulator

CELL_M = 0.5  # the side of a square of floor within which the errors repeat; chosen


@dataclass(frozen=True, eq=False)
class _Detection:
    label: str
    score: float
    box: Floats
    points_m: Floats
    attributes: dict[str, str] = field(default_factory=dict)


class Oracle:
    """A stand-in for perception. Its errors depend on the seed, the thing and the robot's cell only."""

    def __init__(
        self, simulator: Simulator, seed: int = 0, settings: PerceptionSettings | None = None
    ) -> None:
        self._simulator, self._seed = simulator, seed
        self._errors = DetectorErrors.shipped()
        self._camera = simulator.profile.camera
        self._image = np.array([self._camera.width, self._camera.height] * 2)
        self._visible = VisibleParts(simulator.scene, self._camera)
        self._relater = Relater(settings, has_images=False)

    def local_graph(self) -> LocalGraph:
        simulator = self._simulator
        depth_m = simulator.scene.depth_m(depth_camera(self._camera), simulator.map_from_camera)
        found = list(self._false_boxes(depth_m))
        for seen in self._visible.at(simulator.map_from_camera):
            for detection in self._detections_of(seen):
                detection.attributes["color"] = color_of(simulator.scene.bodies[seen.body].thing)
                found.append(detection)
        found.sort(key=lambda detection: -detection.score)
        objects = tuple(
            LocalObject(
                index,
                {detection.label: detection.score},
                tuple(detection.box.clip(0, self._image).tolist()),
                detection.points_m[:POINTS_PER_OBJECT],
                detection.attributes,
            )
            for index, detection in enumerate(found)
        )
        relations = self._relater.relate(objects, self._camera)
        return LocalGraph(simulator.time_s, CAMERA_FRAME, self._camera, objects, relations, depth_m)

    def _random(self, subject: int) -> np.random.Generator:
        cell = [math.floor(side_m / CELL_M) for side_m in self._simulator.pose.xy_m]
        return np.random.default_rng([number % 2**64 for number in (self._seed, subject, *cell)])

    def _detections_of(self, seen: VisiblePart) -> Iterator[_Detection]:
        errors, random = self._errors, self._random(seen.body)
        # All drawn first, so that a turn of the robot changes no draw.
        find, double, mislabel, score, double_score, wrong_score, wrong_label = random.random(7).tolist()
        sides = np.tile(seen.box[2:] - seen.box[:2] + 1, 2)
        box = seen.box + sides * random.normal(errors.box_bias, errors.box_spread).clip(-0.4, 0.4)
        points_m = seen.points_m

        if seen.labelled and find < (chance := errors.found.of(seen)):
            scores = errors.found_scores[score_band(chance)]
            yield _Detection(seen.kind, _quantile(scores, score), box, points_m)
            if double < errors.doubled.of(seen):
                # Perception merges doubles that overlap much; those that get through are on a part.
                part_m = points_m[points_m[:, 0] <= np.median(points_m[:, 0])]
                part = box - np.array([0, 0, (box[2] - box[0]) / 2, 0])
                yield _Detection(seen.kind, _quantile(errors.error_scores, double_score), part, part_m)
        if (counts := errors.wrong_labels.get(seen.kind)) and mislabel < errors.mislabelled.of(seen):
            labels = [label for label, count in counts.items() for _ in range(count)]
            label = labels[int(wrong_label * len(labels))]
            yield _Detection(label, _quantile(errors.error_scores, wrong_score), box, points_m)

    def _false_boxes(self, depth_m: Floats) -> Iterator[_Detection]:
        """Boxes on no object. They are drawn all around the cell, so each keeps its bearing in a turn."""
        errors, camera, random = self._errors, self._camera, self._random(-1)
        fov_rad = math.radians(self._simulator.profile.camera_fov_deg)
        for _ in range(random.poisson(len(errors.false_boxes) / errors.views * math.tau / fov_rad)):
            false = errors.false_boxes[random.integers(len(errors.false_boxes))]
            left_rad = float(turn_rad(self._simulator.pose.yaw_rad, random.uniform(0, math.tau)))
            if abs(left_rad) < fov_rad / 2:
                middle = (camera.cx - camera.fx * math.tan(left_rad)) / camera.width
                box = np.array([middle - false.width / 2, false.top, middle + false.width / 2, false.bottom])
                yield _Detection(false.label, false.score, box * self._image, self._points_in(box, depth_m))

    def _points_in(self, box: Floats, depth_m: Floats) -> Floats:
        """The surface in the middle of a box that is given in shares of the image."""
        x0, y0, x1, y1 = box.clip(0, 1)
        steps = np.linspace(0.15, 0.85, 5)
        rows = ((y0 + steps * (y1 - y0)) * (depth_m.shape[0] - 1)).round().astype(int)[:, None]
        columns = ((x0 + steps * (x1 - x0)) * (depth_m.shape[1] - 1)).round().astype(int)
        points_m = depth_camera(self._camera).rays()[rows, columns] * depth_m[rows, columns, None]
        return np.asarray(points_m[np.abs(points_m[..., 2] / points_m[2, 2, 2] - 1) < 0.2])


def _quantile(quantiles: list[float], share: float) -> float:
    return float(np.interp(share * (len(quantiles) - 1), range(len(quantiles)), quantiles))
