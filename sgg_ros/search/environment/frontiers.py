"""Frontiers: where nothing but the unknown stops the robot, and how much floor may lie beyond."""

from dataclasses import dataclass

import cv2
import numpy as np

from sgg_ros.arrays import Floats, Ints, Mask, compiled
from sgg_ros.sensing.occupancy import OCCUPIED, UNKNOWN, OccupancyMap

_DEEPEST_M = 3.0  # the longest drive into the unknown over which floor is counted
_FADE_M = 2.0  # of that drive, after which an unknown cell counts 1/e
_DEPTH_M = 2.0  # of floor behind each metre of frontier, at most: the rest may well be outdoors
_SMALLEST_M2 = 0.3  # of floor behind a frontier that is worth a visit
_OPEN_M = 0.25  # from obstacles, at which the edge of the floor is open and not a ragged wall
_DETOUR_M = 3.0  # by which a frontier is further from a goal than another, to be 1/e as likely the way


@dataclass(frozen=True, eq=False)
class Frontiers:
    """The frontiers of a map, as points.

    `points_m` (N, 2) are on the edge of where the robot can go, each with its share of `areas_m2`.
    `positions` has the nearest viewpoint of each, and `stretches` the same number for those that are joined.
    """

    points_m: Floats
    areas_m2: Floats
    positions: Ints
    stretches: Ints

    @classmethod
    def none(cls) -> "Frontiers":
        return cls(np.zeros((0, 2)), np.zeros(0), np.zeros(0, int), np.zeros(0, int))

    @classmethod
    def of(cls, occupancy: OccupancyMap, owners: Ints, radius_m: float) -> "Frontiers":
        """Find them, given `Roadmap.owners`. A finished map has none: its unknown cells will stay so."""
        if not occupancy.is_growing:
            return cls.none()
        cell_m = occupancy.resolution_m
        rim = round(_DEEPEST_M / cell_m) + 1
        cells = np.pad(occupancy.cells, rim, constant_values=UNKNOWN)
        owners = np.pad(owners, rim, constant_values=-1)
        # As in `FloorPlan`, with the unknown taken for floor.
        may_fit = occupancy.distances_m(cells == OCCUPIED) - cell_m >= radius_m - 1e-4
        weights = np.exp(-np.arange(rim) * cell_m / _FADE_M) * cell_m**2
        beyond_m2 = _flood(owners >= 0, may_fit, cells == UNKNOWN, weights)
        edge = np.argwhere(beyond_m2)
        joined = cv2.dilate((beyond_m2 > 0).astype(np.uint8), np.ones((7, 7), np.uint8))
        stretches = cv2.connectedComponents(joined)[1][tuple(edge.T)].astype(int)
        counts = np.bincount(stretches)
        areas_m2 = np.minimum(
            np.bincount(stretches, beyond_m2[tuple(edge.T)]), _DEPTH_M * (counts * cell_m + 2 * radius_m)
        )
        is_kept = areas_m2[stretches] >= _SMALLEST_M2
        edge, stretches = edge[is_kept], stretches[is_kept]
        shares_m2 = areas_m2[stretches] / counts[stretches]
        return cls(occupancy.centre_of(edge - rim), shares_m2, owners[tuple(edge.T)], stretches)

    def where(self, wanted: Mask) -> "Frontiers":
        return Frontiers(
            self.points_m[wanted], self.areas_m2[wanted], self.positions[wanted], self.stretches[wanted]
        )


def towards(gaps_m: Floats) -> Floats:
    """How likely each frontier is to be the way to something that far from it; 1 for the nearest."""
    return np.asarray(np.exp((gaps_m.min() - gaps_m) / _DETOUR_M).clip(0.01))


def has_open_edge(occupancy: OccupancyMap) -> bool:
    """Whether floor meets the unknown anywhere, clear of all obstacles."""
    cells = np.pad(occupancy.cells, 1, constant_values=UNKNOWN)
    by_floor = cv2.dilate(np.pad(occupancy.free, 1).astype(np.uint8), np.ones((3, 3), np.uint8)) > 0
    return bool((by_floor & (cells == UNKNOWN) & (occupancy.distances_m(cells == OCCUPIED) > _OPEN_M)).any())


@compiled
def _flood(is_reached: Mask, may_fit: Mask, is_unknown: Mask, weights: Floats) -> Floats:
    """For each reached cell, the unknown cells that are nearest to it, weighed by the steps to them."""
    columns = is_reached.shape[1]
    is_open, unknown = (may_fit & ~is_reached).ravel(), is_unknown.ravel()
    beyond, reached = np.zeros(is_open.size), np.flatnonzero(is_reached)
    queue = np.empty((is_open.size, 3), np.int32)  # cell, source and steps
    queue[: len(reached), 0], queue[: len(reached), 1], queue[: len(reached), 2] = reached, reached, 0
    head, tail = 0, len(reached)
    while head < tail and queue[head, 2] + 1 < len(weights):
        at, source, steps = queue[head, 0], queue[head, 1], queue[head, 2] + 1
        for step in -1, 1, -columns, columns:
            cell = at + step
            if is_open[cell]:
                is_open[cell] = False
                beyond[source] += weights[steps] * unknown[cell]
                queue[tail, 0], queue[tail, 1], queue[tail, 2] = cell, source, steps
                tail += 1
        head += 1
    return beyond.reshape(is_reached.shape)
