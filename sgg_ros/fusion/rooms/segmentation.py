"""Rooms and doors from an occupancy map: the floor is cut where it narrows to a doorway."""

from dataclasses import dataclass

import numpy as np

from sgg_ros.arrays import Floats, Ints
from sgg_ros.fusion.rooms.basins import find_basins
from sgg_ros.fusion.rooms.corridors import find_corridors
from sgg_ros.fusion.rooms.doorways import join_basins
from sgg_ros.fusion.rooms.furniture import clear_floor, outlines, take_in_furniture, windows
from sgg_ros.sensing.occupancy import OccupancyMap


@dataclass(frozen=True, eq=False)
class Doorway:
    """An opening between two rooms, which are given by their indices."""

    rooms: tuple[int, int]
    position_m: Floats
    width_m: float


@dataclass(frozen=True, eq=False)
class Segmentation:
    """The rooms of a map. `cells` holds a room's index or -1; `outlines_m` has each room's (K, 2) corners.

    A map cannot tell an outer wall from the front of a counter, so `cells` reach a furniture's depth behind
    both. The outlines stop at the rectangle around the building.
    """

    cells: Ints
    outlines_m: list[Floats]
    doors: list[Doorway]


def segment_rooms(occupancy: OccupancyMap) -> Segmentation:
    free, cell_m = occupancy.free, occupancy.resolution_m
    cells = np.full(free.shape, -1, np.int32)
    if not free.any():
        return Segmentation(cells, [], [])
    # SLAM maps are often a small building in a vast unknown.
    (window,) = windows(free.astype(np.int8) - 1, cell_m)
    first = np.array([span.start for span in window])

    floor = clear_floor(free[window], cell_m)
    basins = find_basins(floor, find_corridors(floor, cell_m), cell_m)
    room_of_basin, doorways = join_basins(basins, floor, cell_m)
    floors = np.where(floor, room_of_basin[basins.cells], -1)
    cells[window] = take_in_furniture(floors, floor, cell_m)

    outlines_m = [occupancy.centre_of(first + corners) for corners in outlines(cells[window], floors, cell_m)]
    doors = []
    for doorway in doorways:
        low, high = sorted(room_of_basin[list(doorway.basins)].tolist())
        doors.append(Doorway((low, high), occupancy.centre_of(first + doorway.cell), doorway.width_m))
    return Segmentation(cells, outlines_m, doors)
