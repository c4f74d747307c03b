"""The spatial relations that truly hold between two things of a world."""

from collections.abc import Iterator

import numpy as np

from sgg_ros.graph.vocabulary import kind_of
from sgg_ros.simulation.geometry.placement import Body

_NEXT_TO_M = 0.35  # the widest gap between the footprints of neighbours; the same as fusion's
_TOUCHING_M = 0.05  # a smaller gap in height is contact; chosen
_HIGHER_M = 0.1  # a smaller difference in height is level; chosen


def true_predicates(body: Body, other: Body) -> Iterator[str]:
    """The predicates that hold with `body` as the subject and `other` as the object."""
    (low_m, high_m), (other_low_m, other_high_m) = body.mesh.bounds_m, other.mesh.bounds_m
    gaps_m = np.maximum(low_m - other_high_m, other_low_m - high_m).clip(0)
    if np.hypot(*gaps_m[:2]) >= _NEXT_TO_M or _rests_on(other, body):
        return
    in_line = _is_in_line(body, other)
    is_inside = in_line and kind_of(other.thing.label or "").hollow
    if is_inside and other_low_m[2] < body.position[2] and low_m[2] < other_high_m[2] - 0.01:
        yield "in"
    elif _rests_on(body, other):
        yield "on"
    elif in_line and low_m[2] > other_high_m[2]:
        yield "above"
    elif in_line and high_m[2] < other_high_m[2] - _HIGHER_M:
        yield "under"
    elif gaps_m[2] < _HIGHER_M:
        yield "next to"


def _rests_on(body: Body, other: Body) -> bool:
    """Whether the world file says so or, where it gives only a height, whether the two touch."""
    if body.thing.rests_on:
        return body.thing.rests_on == other.thing.name
    underside_m, (low_m, high_m) = body.mesh.bounds_m[0, 2], other.mesh.bounds_m[:, 2]
    return bool(_is_in_line(body, other) and low_m + _TOUCHING_M < underside_m < high_m + _TOUCHING_M)


def _is_in_line(body: Body, other: Body) -> bool:
    """Whether it is the smaller, and its middle is within the other's footprint."""
    offset_m = np.abs(np.subtract(body.position, other.position))[:2]
    is_smaller = body.size[0] * body.size[1] < other.size[0] * other.size[1]
    return is_smaller and bool((offset_m < np.divide(other.size[:2], 2)).all())
