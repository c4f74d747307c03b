"""Which passages are doorways between rooms. A neck is a narrow passage, and a jamb is the end of a wall."""

import math
from collections.abc import Iterable

import cv2
import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from sgg_ros.arrays import Ints, Mask
from sgg_ros.fusion.rooms.basins import Basins, Passage
from sgg_ros.fusion.rooms.region_measures import distance_out_of

NARROWEST_DOOR_M = 0.55  # estimate
WIDEST_DOOR_M = 2.0  # a double door; estimate
WIDEST_ARCH_M = 3.5  # an opening with the end of a wall on both sides; estimate
THICKEST_WALL_M = 0.35  # anything thicker is furniture; estimate
WIDENING_PAST_JAMB = 1.2  # how many times wider than a door the floor must get on both sides; chosen
WIDENING_PAST_GAP = 1.5  # the same where no wall ends; above the 1.41 of two corridors that cross
# The least floor behind a neck with 0, 1 and 2 jambs; estimates. The first is more than lies behind a bed.
SMALLEST_ROOM_M2 = (7.0, 3.5, 1.5)


class _Regions:
    """Sets of basins, each with its area and the diameter of the widest disc in it."""

    def __init__(self, basins: Basins) -> None:
        self.sets = DisjointSet(range(len(basins.areas_m2)))
        self.areas_m2: list[float] = basins.areas_m2.tolist()
        self.widths_m: list[float] = basins.widths_m.tolist()

    def sides(self, passage: Passage) -> tuple[int, int]:
        return self.sets[passage.basins[0]], self.sets[passage.basins[1]]

    def join(self, first: int, second: int) -> None:
        if self.sets.merge(first, second):
            self.areas_m2[self.sets[first]] = self.areas_m2[first] + self.areas_m2[second]
            self.widths_m[self.sets[first]] = max(self.widths_m[first], self.widths_m[second])


def join_basins(basins: Basins, floor: Mask, cell_m: float) -> tuple[Ints, list[Passage]]:
    """The room of each basin (-1 for a scrap of floor), and the doorways between rooms."""
    regions = _Regions(basins)
    necks = _join_open_floor(regions, basins, floor, cell_m)
    _join_nooks(regions, necks, cell_m)
    _join_around_furniture(regions, basins, list(necks), cell_m)
    region = np.array([regions.sets[basin] for basin in range(len(basins.areas_m2))])
    # A long sliver of free cells, such as the hollow of a wall, has the area of a room but not the width.
    is_wide = np.array(regions.widths_m) >= NARROWEST_DOOR_M
    is_room = (is_wide & (np.array(regions.areas_m2) >= min(SMALLEST_ROOM_M2)))[region]
    room = np.full(len(region), -1, np.int32)
    room[is_room] = np.unique(region[is_room], return_inverse=True)[1]
    doorways = [
        neck
        for sides, group in _openings(regions, necks, cell_m).items()
        for neck in group
        if is_room[list(sides)].all() and _is_passable(neck, cell_m)
    ]
    return room, doorways


def _join_open_floor(regions: _Regions, basins: Basins, floor: Mask, cell_m: float) -> dict[Passage, float]:
    """Join basins across all passages but the necks. Returns each neck with the least area of its room."""
    necks = {}
    for passage in basins.passages:
        corridor_sides = basins.in_corridor[list(passage.basins)].sum()
        if corridor_sides == 1:
            necks[passage] = SMALLEST_ROOM_M2[1]
            continue
        sides = regions.sides(passage)
        widening = min(regions.widths_m[side] for side in sides) / passage.width_m
        may_be_door = _is_passable(passage, cell_m) and passage.width_m <= WIDEST_ARCH_M
        jambs = _count_jambs(passage, floor, cell_m) if may_be_door and widening >= WIDENING_PAST_JAMB else 0
        is_neck = passage.width_m <= WIDEST_DOOR_M and (jambs > 0 or widening >= WIDENING_PAST_GAP)
        if jambs == 2 or (is_neck and corridor_sides == 0):
            # A room is not just the disc beyond its opening, so a wide opening asks for a larger one.
            necks[passage] = max(SMALLEST_ROOM_M2[jambs], 2 * passage.width_m**2)
        else:
            regions.join(*sides)
    return necks


def _join_nooks(regions: _Regions, necks: dict[Passage, float], cell_m: float) -> None:
    """Join whatever is too small for a room behind its neck."""

    def sufficiency(neck: Passage) -> float:
        return min(regions.areas_m2[side] for side in regions.sides(neck)) / necks[neck]

    distinct = [neck for group in _openings(regions, necks, cell_m).values() for neck in group]
    passable = [neck for neck in distinct if _is_passable(neck, cell_m)]
    # The plainest nooks go first, so that a room cut up by its furniture is whole before its door is judged.
    for neck in sorted(passable, key=sufficiency):
        if sufficiency(neck) < 1:
            regions.join(*regions.sides(neck))

    # A crack takes in the floor behind a sofa, but not a small room that has a door of its own.
    doors = [neck for neck in passable if not regions.sets.connected(*neck.basins)]
    entered = {side for door in doors for side in regions.sides(door)}
    for crack in (neck for neck in necks if not _is_passable(neck, cell_m)):
        sides = regions.sides(crack)
        if any(side not in entered and regions.areas_m2[side] < necks[crack] for side in sides):
            regions.join(*sides)
            if entered.intersection(sides):
                entered.update(sides)


def _join_around_furniture(regions: _Regions, basins: Basins, necks: list[Passage], cell_m: float) -> None:
    """Gaps that add up to more than an arch lie in a row of desks, not in a wall."""
    corridors = {regions.sets[basin] for basin in np.flatnonzero(basins.in_corridor).tolist()}
    while pairs := [
        sides
        for sides, gaps in _openings(regions, necks, cell_m).items()
        if not sides & corridors and sum(gap.width_m for gap in gaps) > WIDEST_ARCH_M
    ]:
        for first, second in pairs:
            regions.join(regions.sets[first], regions.sets[second])


def _openings(
    regions: _Regions, necks: Iterable[Passage], cell_m: float
) -> dict[frozenset[int], list[Passage]]:
    """The necks between each two regions. Rough jambs give an opening several, of which the widest stays."""
    between: dict[frozenset[int], list[Passage]] = {}
    for neck in necks:
        if len(sides := frozenset(regions.sides(neck))) == 2:
            kept = between.setdefault(sides, [])
            if all(math.dist(neck.cell, k.cell) * cell_m > (neck.width_m + k.width_m) / 2 for k in kept):
                kept.append(neck)
    return between


def _is_passable(passage: Passage, cell_m: float) -> bool:
    return passage.width_m >= NARROWEST_DOOR_M - cell_m


def _count_jambs(neck: Passage, floor: Mask, cell_m: float) -> int:
    """On how many sides of the neck a wall ends, rather than running past or being something bulky."""
    thickness = 2 * int(THICKEST_WALL_M / cell_m / 2) + 3
    reach = int(neck.width_m / cell_m / 2) + 2 * thickness
    low = np.maximum(neck.cell - reach, 0)
    blocked = ~floor[low[0] : neck.cell[0] + reach + 1, low[1] : neck.cell[1] + reach + 1]
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (thickness, thickness))
    bulky = cv2.morphologyEx(blocked.astype(np.uint8), cv2.MORPH_OPEN, disc)
    # A disc does not fit into a square corner either, but it comes closer than this.
    thin = distance_out_of(bulky == 0)[blocked] > 0.3 * thickness

    offsets = np.argwhere(blocked) + low - neck.cell
    ranges = np.linalg.norm(offsets, axis=1)
    on_side = np.ones(len(offsets), bool)
    jambs = 0
    for _ in range(2):
        if not on_side.any():  # The map's edge is the other side.
            break
        tip = np.where(on_side, ranges, np.inf).argmin()
        row, column = offsets[tip] / ranges[tip]
        depth, along = offsets @ [row, column] - ranges[tip], offsets @ [-column, row]
        face = (np.abs(depth) <= 1.5) & (np.abs(along) <= thickness)
        jambs += bool(thin[face & (ranges <= ranges[tip] + 1)].any() and np.ptp(along[face]) < thickness - 1)
        on_side = depth + ranges[tip] < -0.5 * ranges
    return jambs
