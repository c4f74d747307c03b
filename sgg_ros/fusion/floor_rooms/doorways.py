"""Which passages part two rooms, and which only lead around furniture or along a corridor."""

import math
from collections import defaultdict

import cv2
import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from sgg_ros.arrays import Ints, Mask
from sgg_ros.fusion.floor_rooms.basins import Basins, Passage, distance_out_of

NARROWEST_DOOR_M = 0.55
WIDEST_DOOR_M = 2.0
WIDEST_ARCH_M = 3.5  # With the end of a wall on both sides.
THICKEST_WALL_M = 0.35
# How many times wider than a neck the floor must get on both sides.
WIDENING_PAST_JAMB = 1.2
WIDENING_PAST_GAP = 1.5  # Where two corridors cross, it gets 1.41 times wider.
# Of floor, behind a neck with 0, 1 and 2 jambs. The first is more than lies on the far side of a bed.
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
    necks: dict[Passage, int] = {}
    for passage in basins.passages:
        sides = regions.sides(passage)
        widening = min(regions.widths_m[side] for side in sides) / passage.width_m
        may_be_door = NARROWEST_DOOR_M - cell_m <= passage.width_m <= WIDEST_ARCH_M
        jambs = _count_jambs(passage, floor, cell_m) if may_be_door and widening >= WIDENING_PAST_JAMB else 0
        if jambs == 2 or (passage.width_m <= WIDEST_DOOR_M and (jambs or widening >= WIDENING_PAST_GAP)):
            necks[passage] = jambs
        else:
            regions.join(*sides)

    # Gaps go first, so that a room cut up by its furniture is whole before its door is judged.
    for neck, jambs in sorted(necks.items(), key=lambda item: item[1]):
        sides = regions.sides(neck)
        # A room is not just the disc beyond its opening, so a wide opening asks for a larger one.
        if min(regions.areas_m2[side] for side in sides) < max(SMALLEST_ROOM_M2[jambs], 2 * neck.width_m**2):
            regions.join(*sides)

    region = np.array([regions.sets[basin] for basin in range(len(basins.areas_m2))])
    # A long sliver of free cells, such as the hollow of a wall, has the area of a room but not the width.
    is_wide = np.array(regions.widths_m) >= NARROWEST_DOOR_M
    is_room = (is_wide & (np.array(regions.areas_m2) >= min(SMALLEST_ROOM_M2)))[region]
    room = np.full(len(region), -1, np.int32)
    room[is_room] = np.unique(region[is_room], return_inverse=True)[1]
    return room, _doorways(list(necks), room, cell_m)


def _doorways(necks: list[Passage], room: Ints, cell_m: float) -> list[Passage]:
    """The necks that part two rooms. Rough jambs give a door several, of which the first is kept."""
    between: defaultdict[frozenset[int], list[Passage]] = defaultdict(list)
    for neck in necks:
        rooms = frozenset(room[list(neck.basins)].tolist())
        is_door = len(rooms - {-1}) == 2 and neck.width_m >= NARROWEST_DOOR_M - cell_m
        if is_door and all(math.dist(neck.cell, d.cell) * cell_m > d.width_m / 2 for d in between[rooms]):
            between[rooms].append(neck)
    return [doorway for doorways in between.values() for doorway in doorways]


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
