"""Two maps of a scene: what a lidar would have mapped, and what the robot's body would really hit."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from scipy import ndimage

from sgg_ros.arrays import Floats, Mask, compiled
from sgg_ros.sensing.occupancy import FREE, OCCUPIED, UNKNOWN, OccupancyMap
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.simulation.geometry.mesh import Mesh
from sgg_ros.simulation.geometry.scene import Scene
from sgg_ros.simulation.world import World

RESOLUTION_M = 0.05  # the side of a map's cell, as is usual in Nav2
LIDAR_HEIGHT_M = 0.2  # above the floor; chosen
STEP_M = 0.03  # The robot rolls over anything lower, such as a rug.


def bare_floor(world: World) -> OccupancyMap:
    """FREE inside the rooms, UNKNOWN outside, and OCCUPIED under the walls of `walls_m`."""
    # Half a cell off, so that walls at round coordinates run through cells, not between them.
    low_m, high_m = world.bounds_m + np.array([[-4.5], [4.5]]) * RESOLUTION_M
    shape = np.ceil((high_m - low_m)[::-1] / RESOLUTION_M).astype(int)
    floor = OccupancyMap(np.full(shape, UNKNOWN, np.int8), RESOLUTION_M, Pose2D(*low_m.tolist()))
    for index, room in enumerate(world.rooms):
        window = _window(floor, room.outline_m)
        inside = room.contains(floor.centre_of(np.moveaxis(np.mgrid[window], 0, -1)))
        if ndimage.binary_erosion(inside & (floor.cells[window] == FREE)).any():
            raise world.mistake(f"rooms.{index}", f"{room.name!r} overlaps an earlier room")
        floor.cells[window][inside] = FREE
    # A wall that ends on the edge of a cell leaves the next one free.
    inwards = np.repeat([1e-3, -1e-3], 2)
    spans = (np.reshape(world.walls_m, (-1, 4)) - np.tile(low_m, 2)) / RESOLUTION_M + inwards
    for column, row, last_column, last_row in np.floor(spans).astype(int).tolist():
        floor.cells[max(row, 0) : max(last_row + 1, 0), max(column, 0) : max(last_column + 1, 0)] = OCCUPIED
    return floor


def body_map(scene: Scene, floor: OccupancyMap, height_m: float) -> OccupancyMap:
    """OCCUPIED under everything that a robot of this height would touch."""
    bodies = [body.mesh for body in scene.bodies if body.position[2] + body.size[2] / 2 > STEP_M]
    blocked = _footprints([*scene.walls, *bodies], floor, 0, max(height_m, LIDAR_HEIGHT_M))
    return replace(floor, cells=np.where(blocked, np.int8(OCCUPIED), floor.cells))


def lidar_map(scene: Scene, floor: OccupancyMap, start: Pose2D) -> OccupancyMap:
    """FREE where the lidar's plane is open to the start, OCCUPIED on the rim of that, else UNKNOWN."""
    meshes = [*scene.walls, *(body.mesh for body in scene.bodies)]
    solid = _footprints(meshes, floor, LIDAR_HEIGHT_M - 0.005, LIDAR_HEIGHT_M) | (floor.cells == OCCUPIED)
    regions, _ = ndimage.label(floor.free & ~solid)
    free = regions == regions[tuple(floor.cell_of(start.xy_m))]
    rim = solid & ndimage.binary_dilation(free, np.ones((3, 3)))
    return replace(floor, cells=np.select([free, rim], [FREE, OCCUPIED], UNKNOWN).astype(np.int8))


def _window(grid: OccupancyMap, points_m: Floats) -> tuple[slice, slice]:
    """The rows and columns around (N, 2) points."""
    cells = grid.cell_of(points_m)
    low, high = np.clip([cells.min(axis=0) - 1, cells.max(axis=0) + 2], 0, grid.cells.shape)
    return slice(low[0], high[0]), slice(low[1], high[1])


def _footprints(meshes: Iterable[Mesh], grid: OccupancyMap, low_m: float, high_m: float) -> Mask:
    """The cells in which any mesh has something between two heights."""
    covered = np.zeros(grid.cells.shape, bool)
    unit_m = np.array([RESOLUTION_M, RESOLUTION_M, high_m - low_m])
    for mesh in meshes:
        bounds_m = mesh.bounds_m
        if bounds_m[0, 2] <= high_m and bounds_m[1, 2] >= low_m:
            rows, columns = window = _window(grid, bounds_m[:, :2])
            first_m = np.append(grid.centre_of(np.array([rows.start, columns.start])), (low_m + high_m) / 2)
            touched = np.zeros_like(covered[window])
            _mark_touched((mesh.triangles_m - first_m) / unit_m, touched)
            covered[window] |= ndimage.binary_fill_holes(touched)  # Models are hollow shells.
    return covered


@compiled
def _mark_touched(triangles: Floats, touched: Mask) -> None:
    """Mark each unit cube, centred on (column, row, 0), that no axis separates from some triangle.

    These are the 13 axes of Akenine-Möller's triangle-box test; the loops' bounds stand for the first 3.
    """
    half = 0.5001
    axes = np.empty((10, 3))
    for t in triangles:
        if min(t[0, 2], t[1, 2], t[2, 2]) > half or max(t[0, 2], t[1, 2], t[2, 2]) < -half:
            continue
        for k in range(3):
            i, j = (k + 1) % 3, (k + 2) % 3
            axes[9, k] = (t[1, i] - t[0, i]) * (t[2, j] - t[0, j]) - (t[1, j] - t[0, j]) * (t[2, i] - t[0, i])
            for corner in range(3):
                axes[3 * k + corner, k] = 0
                axes[3 * k + corner, i] = t[corner - 1, j] - t[corner, j]
                axes[3 * k + corner, j] = t[corner, i] - t[corner - 1, i]
        left, right = min(t[0, 0], t[1, 0], t[2, 0]), max(t[0, 0], t[1, 0], t[2, 0])
        bottom, top = min(t[0, 1], t[1, 1], t[2, 1]), max(t[0, 1], t[1, 1], t[2, 1])
        for row in range(max(int(bottom + 1 - half), 0), min(int(top + 1 + half), touched.shape[0])):
            for column in range(max(int(left + 1 - half), 0), min(int(right + 1 + half), touched.shape[1])):
                if touched[row, column]:
                    continue
                for k in range(10):
                    x, y, z = axes[k, 0], axes[k, 1], axes[k, 2]
                    a = x * (t[0, 0] - column) + y * (t[0, 1] - row) + z * t[0, 2]
                    b = x * (t[1, 0] - column) + y * (t[1, 1] - row) + z * t[1, 2]
                    c = x * (t[2, 0] - column) + y * (t[2, 1] - row) + z * t[2, 2]
                    reach = half * (abs(x) + abs(y) + abs(z))
                    if min(a, b, c) > reach or max(a, b, c) < -reach:
                        break
                else:
                    touched[row, column] = True
