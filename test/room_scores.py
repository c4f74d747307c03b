"""A segmentation of the floor against the true rooms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from sgg_ros.arrays import Ints, Mask

MATCHING_IOU = 0.5


@dataclass(frozen=True)
class RoomScore:
    """`ious` has each true room's IoU with its one partner among the `found` rooms, or 0."""

    ious: dict[str, float]
    found: int

    @property
    def missed(self) -> list[str]:
        return [name for name, iou in self.ious.items() if iou < MATCHING_IOU]

    @property
    def matched_share(self) -> float:
        return 1 - len(self.missed) / len(self.ious)


def score_rooms(cells: Ints, true_cells: Ints, names: Sequence[str], free: Mask) -> RoomScore:
    """Match rooms one to one on the free cells. Both arrays hold an index or -1; `names` are the true ones.

    Free cells that no true room covers count against the room that was found there.
    """
    shared = np.zeros((len(names) + 1, int(cells.max()) + 2))
    np.add.at(shared, (true_cells[free].astype(int) + 1, cells[free] + 1), 1)
    union = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
    iou = (shared / np.maximum(union, 1))[1:, 1:]
    # A match outweighs any near misses that could be had in its place.
    true, found = linear_sum_assignment(iou + (iou >= MATCHING_IOU), maximize=True)
    best = np.zeros(len(names))
    best[true] = iou[true, found]
    return RoomScore(dict(zip(names, best.tolist(), strict=True)), iou.shape[1])
