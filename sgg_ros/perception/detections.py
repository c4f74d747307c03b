"""A detector's boxes, their overlaps, and the merging of duplicates."""

from dataclasses import dataclass

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.sensing.camera import Camera

_SAME_BOX_IOU = 0.8  # above this overlap, boxes with different labels show one thing
_SAME_LABEL_IOU = 0.55  # above this overlap, boxes with the same label show one thing
_MIN_RIVAL_SCORE = 0.05  # an object keeps its other labels from this score


@dataclass(frozen=True, eq=False)
class Detections:
    """The boxes that a detector found in one image, each with a score for every label."""

    boxes: Floats  # (N, 4): x0, y0, x1, y1 in pixels
    scores: Floats  # (N, len(labels))
    labels: tuple[str, ...]

    @classmethod
    def above(cls, min_score: float, output: Floats, camera: Camera, labels: tuple[str, ...]) -> "Detections":
        """Keep the rows of one image's output from `Detector.detect` that reach `min_score`."""
        rows = output[
            (output[:, 4:].max(axis=1, initial=0) >= min_score) & np.isfinite(output[:, :4]).all(axis=1)
        ]
        return cls(rows[:, :4].clip(0, 1) * ((camera.width, camera.height) * 2), rows[:, 4:], labels)

    def label_scores(self) -> list[dict[str, float]]:
        """Return, for each box, the scores of its best label and of that label's serious rivals."""
        is_kept = self.scores >= np.minimum(
            self.scores.max(axis=1, keepdims=True, initial=0), _MIN_RIVAL_SCORE
        )
        scores: list[dict[str, float]] = [{} for _ in self.boxes]
        for (box, label), score in zip(
            np.argwhere(is_kept).tolist(), self.scores[is_kept].tolist(), strict=True
        ):
            scores[box][self.labels[label]] = score
        return scores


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


def merge_duplicates(found: Detections) -> Detections:
    """Keep the best box of each thing, best first. The labels of its duplicates become its rivals."""
    if not len(found.boxes):
        return found
    order = np.argsort(-found.scores.max(axis=1), kind="stable")
    order = order[(found.boxes[order, 2:] - found.boxes[order, :2]).min(axis=1) >= 1]
    boxes, scores = found.boxes[order], found.scores[order]
    label = scores.argmax(axis=1)
    limit = np.where(label[:, None] == label, _SAME_LABEL_IOU, _SAME_BOX_IOU)
    duplicates = np.triu(iou(boxes[:, None], boxes) > limit, k=1)
    kept = np.ones(len(boxes), bool)
    for best, duplicate in np.argwhere(duplicates):
        if kept[best] and kept[duplicate]:
            kept[duplicate] = False
            scores[best] = np.maximum(scores[best], scores[duplicate])
    return Detections(boxes[kept], scores[kept], found.labels)
