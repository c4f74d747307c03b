"""Scores of a detector on labelled photos: average precision as in PASCAL VOC 2012, and calibration."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from sgg_ros.arrays import Floats, Mask
from sgg_ros.errors import InputError
from sgg_ros.graph.local_graph import LocalGraph, LocalObject
from sgg_ros.perception.detections import iou
from sgg_ros.progress import tracked
from sgg_ros.sensing.frame import Frame
from sgg_ros.sensing.images import read_photo
from sgg_ros.training.labelled_photos import MATCH_IOU, LabelledPhoto

_BANDS = 5  # of equal width, in which scores are compared with how often they are right


def score_detector(
    perceive: Callable[[Frame], LocalGraph], photos: Sequence[LabelledPhoto]
) -> dict[str, Any]:
    found = [perceive(read_photo(photo.path)).objects for photo in tracked(photos, "detecting", len(photos))]
    classes, graded = {}, []
    for label in sorted({box.label for photo in photos for box in photo.boxes if not box.is_difficult}):
        pairs = [pair for each in zip(photos, found, strict=True) for pair in _graded(*each, label)]
        count = sum(box.label == label and not box.is_difficult for photo in photos for box in photo.boxes)
        classes[label] = {"things": count, "ap": average_precision(*_columns(pairs), count)}
        graded += pairs
    if not classes:
        raise InputError("every box is marked as difficult, so there is nothing to score")
    mean = float(np.mean([each["ap"] for each in classes.values()]))
    return {"photos": len(photos), "map": mean, **calibration(*_columns(graded)), "classes": classes}


def average_precision(scores: Floats, is_right: Mask, things: int) -> float:
    """The area under the curve of precision over recall, with each precision raised to the best after it."""
    is_right = is_right[np.argsort(-scores, kind="stable")]
    precisions = is_right.cumsum() / np.arange(1, len(is_right) + 1)
    return float(np.maximum.accumulate(precisions[::-1])[::-1] @ is_right / things)


def calibration(scores: Floats, is_right: Mask) -> dict[str, Any]:
    """For each band of scores, the share that is right; and the mean gap between the two."""
    bands = np.minimum(scores * _BANDS, _BANDS - 1).astype(int)
    rows = [
        {
            "score": float(scores[own].mean()),
            "right": float(is_right[own].mean()),
            "detections": int(own.sum()),
        }
        for own in (bands == band for band in np.unique(bands))
    ]
    gaps = sum(abs(row["score"] - row["right"]) * row["detections"] for row in rows)
    return {"calibration_error": gaps / len(scores) if rows else None, "calibration": rows}


def _graded(photo: LabelledPhoto, found: Sequence[LocalObject], label: str) -> list[tuple[float, bool]]:
    """Each detection's score, and whether it is the first on a true box. Difficult boxes do not count."""
    truth = [box for box in photo.boxes if box.label == label]
    corners, taken, pairs = np.reshape([box.corners for box in truth], (-1, 4)), set(), []
    for thing in sorted((each for each in found if each.label == label), key=lambda each: -each.score):
        overlaps = iou(corners, np.array(thing.box))
        if overlaps.max(initial=0) < MATCH_IOU:
            pairs.append((thing.score, False))
        elif not truth[best := int(overlaps.argmax())].is_difficult:
            pairs.append((thing.score, best not in taken))
            taken.add(best)
    return pairs


def _columns(pairs: Sequence[tuple[float, bool]]) -> tuple[Floats, Mask]:
    return np.array([score for score, _ in pairs]), np.array([is_right for _, is_right in pairs], bool)
