"""A real office floor, furnished from a seed with the stock of the generated homes, as boxes."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from random import Random

import cv2
import numpy as np
from pydantic import BaseModel, RootModel
from scipy import ndimage

from sgg_ros.arrays import Floats, Ints, Mask
from sgg_ros.sensing.images import opened
from sgg_ros.sensing.map_file import read_map
from sgg_ros.sensing.occupancy import OccupancyMap
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.settings import read_yaml
from sgg_ros.simulation.geometry import box_furniture
from sgg_ros.simulation.homes.floor_space import FloorSpace
from sgg_ros.simulation.homes.furnishing import furnish
from sgg_ros.simulation.homes.layout import NoSpace, Plot
from sgg_ros.simulation.homes.rectangle import Rectangle
from sgg_ros.simulation.homes.small_things import scatter
from sgg_ros.simulation.homes.stock import Item
from sgg_ros.simulation.imports import ros_map
from sgg_ros.simulation.maps import RESOLUTION_M
from sgg_ros.simulation.world import Door, Point, Room, Thing, World

_KINDS = {"study": 0.7, "dining room": 0.15, "living room": 0.15}  # offices, meeting rooms and lounges
_ZONE_CELLS = (54, 110)  # The least and most a side: corridors stay bare, and halls get several zones.
_AISLE_CELLS = 24  # between two zones of one room; chosen
_WALL_CELLS = 10  # The named rooms follow their walls to within this.
_DESK_CELLS = 30  # the radius of the closing that removes mapped desks; estimate
_CHAIR_CELLS = 16  # a smaller island in a room is a mapped chair; estimate
_DOOR_M = 0.9  # the width to which each doorway is opened; estimate
_SHAPES = {"dining table": box_furniture.table, "chair": box_furniture.chair, "couch": box_furniture.sofa}


class _Names(BaseModel):
    locations: list[str]


class _Doorway(BaseModel):
    door_corner_pt_1: Point
    door_corner_pt_2: Point


@dataclass(frozen=True)
class _Zone:
    """A clear rectangle in a named room, and the places at which a robot enters it."""

    name: str
    outline: Rectangle
    doors: tuple[Door, ...]


def furnished_office(folder: Path, seed: int) -> World:
    """Furnish the data set `office` in `folder`. The same seed gives the same furniture."""
    bare, zones = _bare_office(folder)
    random, spaces = Random(seed), list[FloorSpace]()
    for zone in random.sample(zones, len(zones)):
        drawn = random.choices(list(_KINDS), list(_KINDS.values()))[0]
        has_kitchen = any(space.plot.kind == "kitchen" for space in spaces)
        for kind in dict.fromkeys([drawn if has_kitchen else "kitchen", "study"]):
            room = Room(name=zone.name, corners_m=zone.outline.corners_m)
            try:
                spaces.append(furnish(Plot(kind, room, zone.outline, list(zone.doors)), random))
                break
            except NoSpace:
                continue
    scatter(spaces, random)
    return bare.model_copy(update={"things": tuple(_boxed(item) for space in spaces for item in space.items)})


def _boxed(item: Item) -> Thing:
    """The thing as a few boxes, since the models would come to millions of triangles."""
    assert item.thing.size_m
    shape = _SHAPES.get(item.thing.label or "")
    boxes = shape(item.thing.size_m) if shape else []
    keys = {"model": None, "parts": (), "upright_deg": (0, 0, 0), "boxes_m": box_furniture.rounded(boxes)}
    return item.changed(**keys, color="tan" if item.piece.receptacle else "slategray").thing


@lru_cache(maxsize=1)
def _bare_office(folder: Path) -> tuple[World, list[_Zone]]:
    source = folder / "3ne.yaml"
    scanned = read_map(source)
    names = read_yaml(_Names, folder / "locations.yaml").locations
    with opened(folder / "locations.pgm") as image:
        rooms = np.asarray(image, int)[::-1]
    free = _without_furniture(scanned.free, rooms, len(names)) | _doorways(scanned, folder / "doors.yaml")
    grid = ros_map.on_world_grid(ros_map.with_free(scanned, free), source)
    row, column = scanned.cell_of(grid.centre_of(np.zeros(2, int)))
    rooms = rooms[row:, column:][: grid.cells.shape[0], : grid.cells.shape[1]]

    clear_m = ros_map.clearance_m(grid.free)
    fitting = ros_map.with_free(grid, clear_m >= RobotProfile().radius_m)
    drivable = ros_map.joined_to(fitting, ros_map.roomiest(grid, source))
    # A room without a door on the map would count as floor that no search can cover.
    grid = ros_map.with_free(grid, grid.free & (ndimage.distance_transform_edt(~drivable) <= _WALL_CELLS))
    world = ros_map.walled_world(grid, source)
    zones, bare = [], drivable.copy()
    for index, name in enumerate(names):
        for number, cells in enumerate(_clear_rectangles(grid.free & (rooms == index))):
            if doors := _entrances(grid, cells, clear_m * drivable):
                zones.append(_Zone(f"{name} {number + 1}", ros_map.area_of(grid, *cells), doors))
                bare[cells[0] : cells[2], cells[1] : cells[3]] = False
    start = ros_map.roomiest(ros_map.with_free(grid, bare), source)
    return world.model_copy(update={"start": start}), zones


def _without_furniture(free: Mask, rooms: Ints, count: int) -> Mask:
    """The free cells, with the real desks and chairs removed, which would otherwise become pillars."""
    cleared, indoors = free.copy(), np.zeros_like(free)
    rim = _DESK_CELLS + 2
    for index in range(count):
        room = rooms == index
        (window,) = ndimage.find_objects(room.astype(np.int8))
        # Without the strips of the next room that an outline takes in.
        floor = ndimage.binary_opening((free & room)[window], iterations=_WALL_CELLS // 2)
        within_reach = ndimage.distance_transform_edt(~np.pad(floor, rim)) <= _DESK_CELLS
        closed = ndimage.distance_transform_edt(within_reach)[rim:-rim, rim:-rim] > _DESK_CELLS
        inner = ndimage.binary_erosion(room[window], iterations=_WALL_CELLS)
        cleared[window] |= closed & inner
        indoors[window] |= ndimage.binary_erosion(room[window], iterations=_WALL_CELLS // 2)
    islands, _ = ndimage.label(~cleared, np.ones((3, 3)))
    sides = [max(span.stop - span.start for span in window) for window in ndimage.find_objects(islands)]
    return np.asarray(cleared | indoors & (np.array([0, *sides])[islands] < _CHAIR_CELLS))


def _doorways(scanned: OccupancyMap, path: Path) -> Mask:
    """The cells of the doorways, some of which were shut when the map was made."""
    opened_up = np.zeros(scanned.cells.shape, np.uint8)
    for door in read_yaml(RootModel[list[_Doorway]], path).root:
        ends_m = np.array([door.door_corner_pt_1, door.door_corner_pt_2])
        middle = scanned.cell_of(ends_m.mean(axis=0))[::-1]
        cv2.circle(opened_up, middle.tolist(), round(_DOOR_M / 2 / RESOLUTION_M), (1,), cv2.FILLED)
    return opened_up.astype(bool)


def _clear_rectangles(free: Mask) -> list[tuple[int, int, int, int]]:
    """First and end row and column of the largest, the largest an aisle away from that, and so on."""
    found, (least, most) = [], _ZONE_CELLS
    for window in ndimage.find_objects(free.astype(np.int8)):
        left, (top, side) = free[window].copy(), (span.start for span in window)
        while True:
            # How far the floor is clear to the right of each cell, and then of each column of cells.
            columns = np.arange(left.shape[1])
            ends = np.minimum.accumulate(np.where(left, len(columns), columns)[:, ::-1], axis=1)[:, ::-1]
            widths, best = (ends - columns).clip(0, most), (0, 0, 0, 0, 0)
            for height in range(2, min(most, len(left)) + 1):
                widths = np.minimum(widths[:-1], widths[1:])
                row, column = divmod(int(widths.argmax()), len(columns))
                if min(height, width := int(widths[row, column])) >= least:
                    best = max(best, (height * width, row, column, row + height, column + width))
            area, row, column, end_row, end_column = best
            if not area:
                break
            found.append((top + row, side + column, top + end_row, side + end_column))
            left[_grown(best[1:], _AISLE_CELLS)] = False
    return found


def _grown(cells: tuple[int, int, int, int], by: int) -> tuple[slice, slice]:
    return slice(max(cells[0] - by, 0), cells[2] + by), slice(max(cells[1] - by, 0), cells[3] + by)


def _entrances(grid: OccupancyMap, cells: tuple[int, int, int, int], clear_m: Floats) -> tuple[Door, ...]:
    """One for each stretch of the zone's rim that a robot can drive over. Furniture keeps them joined."""
    rim = np.zeros(clear_m.shape, bool)
    rim[_grown(cells, 2)] = True
    rim[_grown(cells, 0)] = False
    stretches, count = ndimage.label(rim & (clear_m > 0))
    widest = ndimage.maximum_position(clear_m, stretches, range(1, count + 1)) if count else []
    return tuple(Door(position_m=grid.centre_of(np.array(cell)).round(3).tolist()) for cell in widest)
