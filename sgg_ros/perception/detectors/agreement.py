"""Whether a quicker runtime finds what the original model does."""

from collections.abc import Sequence

from sgg_ros.arrays import Floats
from sgg_ros.perception.detections import iou

_STILL_FOUND = 0.5  # the least score of a match: the default of the setting `min_score`
_SAME_BOX_IOU = 0.7  # the least overlap of a match


def count_matches(
    originals: Sequence[Floats], others: Sequence[Floats], above: float = 0.8
) -> tuple[int, int]:
    """Count the original detections `above` a score that `others` match, and all of those detections."""
    matched = total = 0
    for original, other in zip(originals, others, strict=True):
        original = original[original[:, 4:].max(axis=1) > above]
        other = other[other[:, 4:].max(axis=1) >= _STILL_FOUND]
        same_label = original[:, 4:].argmax(axis=1)[:, None] == other[:, 4:].argmax(axis=1)
        same_box = iou(original[:, None, :4].clip(0, 1), other[:, :4].clip(0, 1)) >= _SAME_BOX_IOU
        matched += int((same_label & same_box).any(axis=1).sum())
        total += len(original)
    return matched, total
