"""Furniture as a few boxes, which is cheap and still leaves room under tables and on shelves.

Each shape is for a thing's `boxes_m`, with its back towards +y and a corner at the origin.
"""

from collections.abc import Iterable
from itertools import product

from sgg_ros.graph.scene_graph import Vector

Boxes = list[tuple[float, float, float, float, float, float]]
SEAT_M = 0.45  # the height of a seat; estimate
BOARD_M = 0.02  # the thickness of a board; estimate
_LEG_M = 0.05  # the side of a table leg; estimate
_SOFA_DEPTH_M = 1.05  # estimate


def table(size_m: Vector) -> Boxes:
    width_m, depth_m, height_m = size_m
    under_m, leg_m = max(height_m - 2 * BOARD_M, height_m / 2), min(_LEG_M, width_m / 4, depth_m / 4)
    feet_m = product((0, width_m - leg_m), (0, depth_m - leg_m))
    return [(0, 0, under_m, *size_m), *((x, y, 0, x + leg_m, y + leg_m, under_m) for x, y in feet_m)]


def chair(size_m: Vector) -> Boxes:
    width_m, depth_m, height_m = size_m
    seat_m = min(SEAT_M, 0.6 * height_m)
    return [*table((width_m, depth_m, seat_m)), (0, 0.9 * depth_m, seat_m, *size_m)]


def sofa(size_m: Vector) -> Boxes:
    width_m, depth_m, height_m = size_m
    return [(0, 0, 0, width_m, depth_m, min(SEAT_M, 0.6 * height_m)), (0, 0.8 * depth_m, 0, *size_m)]


def corner_sofa(size_m: Vector) -> Boxes:
    """An L along the back and the side at +x."""
    width_m, depth_m, height_m = size_m
    back_m = 0.2 * _SOFA_DEPTH_M
    return [
        (0, depth_m - _SOFA_DEPTH_M, 0, width_m, depth_m, SEAT_M),
        (width_m - _SOFA_DEPTH_M, 0, 0, width_m, depth_m, SEAT_M),
        (0, depth_m - back_m, 0, width_m, depth_m, height_m),
        (width_m - back_m, 0, 0, width_m, depth_m, height_m),
    ]


def shelves(size_m: Vector, levels_m: Iterable[float]) -> Boxes:
    """Boards with their tops at these heights, between two ends and a back."""
    width_m, depth_m, height_m = size_m
    return [
        (0, 0, 0, BOARD_M, depth_m, height_m),
        (width_m - BOARD_M, 0, 0, *size_m),
        (0, depth_m - BOARD_M / 2, 0, *size_m),
        *((0, 0, max(top_m - BOARD_M, 0), width_m, depth_m, max(top_m, 0.002)) for top_m in levels_m),
    ]


def tray(size_m: Vector) -> Boxes:
    """Open at the top, as a bowl or a bath is."""
    width_m, depth_m, height_m = size_m
    side_m = min(size_m) / 10
    return [
        (0, 0, 0, width_m, depth_m, side_m),
        *((x, 0, 0, x + side_m, depth_m, height_m) for x in (0, width_m - side_m)),
        *((0, y, 0, width_m, y + side_m, height_m) for y in (0, depth_m - side_m)),
    ]


def rounded(boxes: Boxes) -> tuple[tuple[float, ...], ...]:
    """The boxes, rounded as a world file shows them."""
    return tuple(tuple(round(float(value), 4) for value in box) for box in boxes)
