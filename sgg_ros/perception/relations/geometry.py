"""What a network is told about boxes. Stored weights depend on these columns: never change them."""

import math

import numpy as np

from sgg_ros.arrays import Floats

BOX_COLUMNS = 12  # the width of what `box_geometry` returns
PAIR_COLUMNS = 40  # the width of what `pair_geometry` returns


def box_geometry(boxes: Floats, sizes: Floats) -> Floats:
    """(N, BOX_COLUMNS): where each of the (N, 4) boxes lies in its image, whose sides are (N, 2)."""
    low, high = boxes[:, :2] / sizes, boxes[:, 2:] / sizes
    sides_px = np.maximum(boxes[:, 2:] - boxes[:, :2], 1)
    sides = sides_px / sizes
    columns = [
        4 * low - 2,
        4 * high - 2,
        2 * (low + high) - 2,
        4 * sides - 1,
        np.log(sides) + 1.5,
        np.log(sides_px[:, :1] / sides_px[:, 1:]),
        4 * np.sqrt(sides.prod(axis=1, keepdims=True)) - 1,
    ]
    return np.hstack(columns, dtype=np.float32)


def pair_geometry(subjects: Floats, objects: Floats) -> Floats:
    """(M, PAIR_COLUMNS) for two (M, 4) lists of boxes. It does not change with their scale."""
    one, other = (
        np.ascontiguousarray(boxes.T, np.float32).reshape(2, 2, -1) for boxes in (subjects, objects)
    )
    own, others = np.maximum(one[1] - one[0], 1), np.maximum(other[1] - other[0], 1)
    union = np.maximum(np.maximum(one[1], other[1]) - np.minimum(one[0], other[0]), 1)
    shared = np.maximum(np.minimum(one[1], other[1]) - np.maximum(one[0], other[0]), 0)
    edges = one[:, None] - other  # each edge of one from each parallel edge of the other
    offset = (edges[0, 0] + edges[1, 1]) / 2
    area, own_area, others_area = (sides[0] * sides[1] for sides in (shared, own, others))
    rows = [
        2 * edges / union,
        2 * edges / (own + np.abs(edges)),
        2 * edges / (others + np.abs(edges)),
        np.log(own / others),
        2 * shared / own - 1,
        2 * shared / others - 1,
        2 * offset / (np.hypot(*offset) + 1),
        4 * np.abs(offset) / union - 1,
        3 * area / own_area - 1,
        3 * area / others_area - 1,
        6 * area / (own_area + others_area - area) - 1,
        2 * np.minimum(area, 1) - 1,
        np.log(union[0] / union[1]),
        np.log(union[0] * union[1] / (own_area + others_area)),
    ]
    return np.vstack([row.reshape(math.prod(row.shape[:-1]), len(subjects)) for row in rows]).T
