"""A world whose walls are all that an occupancy map does not show as free."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import ndimage

from sgg_ros.arrays import Floats, Mask
from sgg_ros.errors import InputError
from sgg_ros.sensing.occupancy import FREE, OCCUPIED, OccupancyMap
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.settings import validate
from sgg_ros.simulation.homes.rectangle import Rectangle
from sgg_ros.simulation.maps import RESOLUTION_M
from sgg_ros.simulation.world import FORMAT_VERSION, MAX_SPAN_M, Start, World

_RIM = 4  # cells around the floor, which hold the walls of the one room


def on_world_grid(occupancy: OccupancyMap, source: Path) -> OccupancyMap:
    """The free floor and a rim, in cells of the simulator's size along the map frame's axes."""
    if not occupancy.free.any():
        raise InputError(f"{source}: the map has no free cell")
    # The rim of the floor has its extremes, in far fewer cells.
    free_m = occupancy.centre_of(np.argwhere(occupancy.free & ~ndimage.binary_erosion(occupancy.free)))
    if np.ptp(free_m, axis=0).max() > MAX_SPAN_M:
        raise InputError(f"{source}: its free cells span more than {MAX_SPAN_M} m")
    rim_m = occupancy.resolution_m / 2 + _RIM * RESOLUTION_M
    low_m, high_m = free_m.min(axis=0) - rim_m, free_m.max(axis=0) + rim_m
    shape = np.rint((high_m - low_m)[::-1] / RESOLUTION_M).astype(int)
    grid = OccupancyMap(np.empty(shape, np.int8), RESOLUTION_M, Pose2D(*low_m.round(3).tolist()))
    cells = occupancy.cell_of(grid.centre_of(np.moveaxis(np.indices(tuple(shape)), 0, -1)))
    free = ndimage.map_coordinates(occupancy.free, np.moveaxis(cells, -1, 0), order=0)
    # A lidar's stray beams leave slivers that no robot enters.
    return with_free(grid, ndimage.binary_opening(free, np.ones((3, 3))))


def with_free(grid: OccupancyMap, free: Mask) -> OccupancyMap:
    return replace(grid, cells=np.where(free, np.int8(FREE), np.int8(OCCUPIED)))


def clearance_m(free: Mask) -> Floats:
    """From each cell's centre to the far side of its nearest free cell, as `FloorPlan` measures it."""
    return np.asarray((ndimage.distance_transform_edt(free) - 1) * RESOLUTION_M)


def roomiest(grid: OccupancyMap, source: Path) -> Start:
    """The clearest spot in the largest part of the floor that the default robot can drive over."""
    clear_m = clearance_m(grid.free)
    regions, count = ndimage.label(clear_m >= RobotProfile().radius_m)
    if not count:
        raise InputError(f"{source}: no free place is wide enough for a robot")
    largest = regions == 1 + np.bincount(regions.ravel())[1:].argmax()
    cell = np.unravel_index((clear_m * largest).argmax(), regions.shape)
    return Start(position_m=grid.centre_of(np.array(cell)).round(3).tolist())


def joined_to(grid: OccupancyMap, start: Start) -> Mask:
    regions, _ = ndimage.label(grid.free)
    return np.asarray(regions == regions[tuple(grid.cell_of(start.pose.xy_m))])


def area_of(grid: OccupancyMap, row: int, column: int, end_row: int, end_column: int) -> Rectangle:
    corners_m = grid.origin.xy_m + np.array([[column, row], [end_column, end_row]]) * RESOLUTION_M
    return Rectangle(*corners_m.round(3).ravel().tolist())


def walled_world(grid: OccupancyMap, source: Path) -> World:
    """The world of a `grid` from `on_world_grid`. Floor that is not joined to the start is walled up."""
    start = roomiest(grid, source)
    # Through the middle of the outer cells, which makes the simulator's cells those of the grid.
    outline = area_of(grid, 0, 0, *grid.cells.shape).grown(-RESOLUTION_M / 2)
    walls = [outline.common(area_of(grid, *cells)) for cells in _rectangles(~joined_to(grid, start))]
    world = {
        "format_version": FORMAT_VERSION,
        "rooms": [{"name": "floor", "corners_m": outline.corners_m, "floor": "plain"}],
        "walls_m": np.round(walls, 3).tolist(),
        "start": start,
    }
    return validate(World, world, source)


def _rectangles(solid: Mask) -> list[tuple[int, int, int, int]]:
    """First and end row and column of rectangles that tile the mask: like runs of successive rows."""
    done, growing = [], dict[tuple[int, int], int]()
    for row, line in enumerate(np.pad(solid, ((0, 1), (1, 1)))):
        runs = {(first, end) for first, end in np.flatnonzero(np.diff(line)).reshape(-1, 2).tolist()}
        done += [(growing.pop(run), run[0], row, run[1]) for run in sorted(growing.keys() - runs)]
        growing |= dict.fromkeys(runs - growing.keys(), row)
    return done
