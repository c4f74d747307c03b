"""Whether a quicker runtime finds what the original model does."""

from collections.abc import Sequence

from sgg_ros.arrays import Floats
from sgg_ros.perception.detections import iou

CONFIDENT, STILL_FOUND, SAME_BOX_IOU = 0.8, 0.5, 0.7


def kept(
    originals: Sequence[Floats],
    others: Sequence[Floats],
    above: float = CONFIDENT,
) -> tuple[int, int]:
    """How many of the detections `above` a score have a match, with their label and box, and of how many."""
    matched = total = 0
    for original, other in zip(originals, others, strict=True):
        original = original[original[:, 4:].max(axis=1) > above]
        other = other[other[:, 4:].max(axis=1) >= STILL_FOUND]
        same_label = original[:, 4:].argmax(axis=1)[:, None] == other[:, 4:].argmax(axis=1)
        same_box = iou(original[:, None, :4].clip(0, 1), other[:, :4].clip(0, 1)) >= SAME_BOX_IOU
        matched += int((same_label & same_box).any(axis=1).sum())
        total += len(original)
    return matched, total
