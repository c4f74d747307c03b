"""Which passages part two rooms, and which only lead around furniture or along a corridor."""

import cv2
import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from sgg_ros.arrays import Ints, Mask
from sgg_ros.fusion.floor_rooms.basins import Basins, Passage

NARROWEST_DOOR_M = 0.55
WIDEST_DOOR_M = 2.0
THICKEST_WALL_M = 0.35
WIDENING_M = 0.15  # Less than this is the roughness of a mapped wall.
SMALLEST_ROOM_M2 = 1.5
LARGEST_NOOK_M2 = 5.0  # The floor that furniture may cut off, such as the far side of a bed.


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
    necks = []
    for passage in basins.passages:
        sides = regions.sides(passage)
        widening_m = min(regions.widths_m[side] for side in sides) - passage.width_m
        if passage.width_m <= WIDEST_DOOR_M and widening_m >= WIDENING_M:
            necks.append(passage)
        else:
            regions.join(*sides)

    # Gaps go first, so that a room cut up by its furniture is whole before its door is judged.
    framed = {neck: _is_framed(neck, floor, cell_m) for neck in necks}
    for neck in sorted(necks, key=framed.__getitem__):
        sides = regions.sides(neck)
        least_m2 = SMALLEST_ROOM_M2 if framed[neck] else LARGEST_NOOK_M2
        if min(regions.areas_m2[side] for side in sides) < least_m2:
            regions.join(*sides)

    region = np.array([regions.sets[basin] for basin in range(len(basins.areas_m2))])
    is_room = np.array(regions.areas_m2)[region] >= SMALLEST_ROOM_M2
    room = np.full(len(region), -1, np.int32)
    room[is_room] = np.unique(region[is_room], return_inverse=True)[1]
    doorways: list[Passage] = []
    for neck in necks:
        parts_rooms = room[neck.basins[0]] != room[neck.basins[1]]
        if parts_rooms and neck.width_m >= NARROWEST_DOOR_M - cell_m:
            doorways.append(neck)
    return room, doorways


def _is_framed(neck: Passage, floor: Mask, cell_m: float) -> bool:
    """Whether the end of a wall, rather than something bulky, stands on a side of the neck."""
    if neck.width_m < NARROWEST_DOOR_M - cell_m:
        return False
    thickness = 2 * int(np.ceil(THICKEST_WALL_M / cell_m / 2)) + 1
    reach = int(neck.width_m / cell_m / 2) + 2 * thickness
    low = np.maximum(neck.cell - reach, 0)
    blocked = ~floor[low[0] : neck.cell[0] + reach + 1, low[1] : neck.cell[1] + reach + 1]
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (thickness, thickness))
    bulky = cv2.morphologyEx(blocked.astype(np.uint8), cv2.MORPH_OPEN, disc)
    from_bulk = cv2.distanceTransform(1 - bulky, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    # A disc does not fit into a square corner either, but it comes closer than this.
    jambs = np.argwhere(blocked & (from_bulk > 0.3 * thickness)) + low
    return bool((np.linalg.norm(jambs - neck.cell, axis=1) <= neck.width_m / cell_m / 2 + 2).any())
