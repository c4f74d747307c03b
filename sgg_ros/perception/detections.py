"""A detector's boxes, and the merging of doubled ones."""

from dataclasses import dataclass

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.sensing.camera import Camera

_SAME_BOX_IOU = 0.8
_SAME_LABEL_IOU = 0.55
_MIN_RIVAL_SCORE = 0.05


@dataclass(frozen=True, eq=False)
class Detections:
    """`boxes` is (N, 4): x0, y0, x1, y1 in pixels. `scores` is (N, len(labels))."""

    boxes: Floats
    scores: Floats
    labels: tuple[str, ...]

    @classmethod
    def above(cls, min_score: float, output: Floats, camera: Camera, labels: tuple[str, ...]) -> "Detections":
        """From what `Detector.detect` gives for one image."""
        rows = output[(output[:, 4:].max(axis=1) >= min_score) & np.isfinite(output[:, :4]).all(axis=1)]
        return cls(rows[:, :4].clip(0, 1) * ((camera.width, camera.height) * 2), rows[:, 4:], labels)

    def label_scores(self, index: int) -> dict[str, float]:
        """The best label and its serious rivals."""
        row = self.scores[index]
        likely = np.flatnonzero(row >= min(_MIN_RIVAL_SCORE, row.max()))
        return {self.labels[label]: float(row[label]) for label in likely}


def areas(boxes: Floats) -> Floats:
    return (boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1])


def intersections(first: Floats, second: Floats) -> Floats:
    """The areas that (..., 4) boxes share, broadcast."""
    sides = np.minimum(first[..., 2:], second[..., 2:]) - np.maximum(first[..., :2], second[..., :2])
    sides = np.maximum(sides, 0)
    return np.asarray(sides[..., 0] * sides[..., 1])


def iou(first: Floats, second: Floats) -> Floats:
    shared = intersections(first, second)
    return shared / np.maximum(areas(first) + areas(second) - shared, 1e-9)


def merge_doubles(found: Detections) -> Detections:
    """Keep the best box of each thing, best first. Its doubles' labels become its rivals."""
    order = np.argsort(-found.scores.max(axis=1), kind="stable")
    order = order[(found.boxes[order, 2:] - found.boxes[order, :2]).min(axis=1) >= 1]
    boxes, scores = found.boxes[order], found.scores[order]
    label = scores.argmax(axis=1)
    limit = np.where(label[:, None] == label, _SAME_LABEL_IOU, _SAME_BOX_IOU)
    doubles = np.triu(iou(boxes[:, None], boxes) > limit, k=1)
    kept = np.ones(len(boxes), bool)
    for best, double in np.argwhere(doubles):
        if kept[best] and kept[double]:
            kept[double] = False
            scores[best] = np.maximum(scores[best], scores[double])
    return Detections(boxes[kept], scores[kept], found.labels)
