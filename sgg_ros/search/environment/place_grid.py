"""The places where a target may rest: coarse map cells, each with layers of height."""

import math
from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np
from scipy import ndimage

from sgg_ros.arrays import Floats, Ints, Mask
from sgg_ros.graph.view import View
from sgg_ros.search.environment.furniture import furniture_chance
from sgg_ros.sensing.occupancy import FREE, OCCUPIED, OccupancyMap

CELL_M = 0.2  # the side of a cell: about the size of what is searched for
LAYER_M = 0.2  # the height of a layer, likewise
LAYERS = 13  # up to 2.5 m; the last one also stands for whatever is higher
LOW_LAYERS = 8  # up to 1.5 m, where depth shows which surfaces there are
BLOCK = 3  # cells along the side of a block, which has one viewpoint
DEEPEST_FURNITURE_M = 1.1  # how far cells reach into the map's obstacles: to the middle of a bed
_LIKELY_FURNITURE = 0.4  # the chance of furniture at which a cell counts as furnished
_OVERHANG_M = 0.2  # how far a top may jut out from what the lidar sees
_BEYOND_A_LEG_M = 1.1  # how far a large table or a bed reaches from its nearest leg
_FURNISHED_M2 = 4.0  # of furniture: more than one piece


class PlaceGrid:
    """The cells of one `map` in which a target may be. Arrays over places are (cells, LAYERS).

    Layer 0 is the floor.

    A lidar map shows a counter as it shows a wall, so cells reach some way into the obstacles. `furniture` is
    the chance, from the map's shapes alone, that furniture covers each cell, and `floor_m2` is how much of
    the cell is indoors. It `is_furnished` if that chance is high. `fine` has cells half as wide.
    """

    def __init__(self, occupancy: OccupancyMap) -> None:
        step = cells_a_side(occupancy) // 2
        padding = [(0, -side % (2 * step)) for side in occupancy.cells.shape]
        free = np.pad(occupancy.free, padding)
        furniture, legs = furniture_chance(free, occupancy.resolution_m)
        self.map, self._legs = occupancy, legs[: len(occupancy.cells), : occupancy.cells.shape[1]]
        self.fine = _grid(occupancy, _shrunk(free | legs, step) > 0.7, step)
        self.fine_furniture = _shrunk(furniture, step).astype(np.float32)
        free_share = _shrunk(free | legs, 2 * step)
        self.grid = _grid(occupancy, free_share > 0.5, 2 * step)
        depth_m = ndimage.distance_transform_edt(free_share == 0) * self.grid.resolution_m
        self.cells = np.argwhere(depth_m <= DEEPEST_FURNITURE_M)
        self.count = len(self.cells)
        self.centres_m = self.grid.centre_of(self.cells)
        self.is_solid = ~self.of_grid(self.grid.free).astype(bool)
        self.furniture = self.of_grid(_shrunk(furniture, 2 * step))
        self.is_furnished = self.furniture > _LIKELY_FURNITURE
        self.floor_m2 = self.of_grid(_shrunk(free | (furniture > 0.3), 2 * step)) * self.grid.resolution_m**2
        self._index = np.full(np.add(free_share.shape, 2), self.count, np.int32)
        self._index[tuple(self.cells.T + 1)] = np.arange(self.count)

    @property
    def has_furniture(self) -> bool:
        return bool(np.count_nonzero(self.is_furnished) * self.grid.resolution_m**2 > _FURNISHED_M2)

    @cached_property
    def open_floor_m(self) -> Floats:
        """For each cell of `map`, the distance to the nearest place that furniture may overhang."""
        cell_m = self.map.resolution_m
        room_m = ndimage.distance_transform_edt(self.map.free, cell_m) - _OVERHANG_M
        if self._legs.any():
            room_m = np.minimum(room_m, ndimage.distance_transform_edt(~self._legs, cell_m) - _BEYOND_A_LEG_M)
        return np.asarray(room_m)

    def at(self, xy_m: Floats) -> Ints:
        """The cell at each (..., 2) position; `count` where there is none."""
        cells = self.grid.cell_of(xy_m) + 1
        flat = np.ravel_multi_index((cells[..., 0], cells[..., 1]), self._index.shape, mode="clip")
        return np.asarray(self._index.take(flat))

    def near(self, xy_m: Floats | Sequence[float], reach_m: float) -> Ints:
        """The cells of a square around a position."""
        row, column = (self.grid.cell_of(np.asarray(xy_m)) + 1).tolist()
        reach = math.ceil(reach_m / self.grid.resolution_m)
        top, bottom, left, right = (max(at + step, 0) for at in (row, column) for step in (-reach, reach + 1))
        cells = self._index[top:bottom, left:right].ravel()
        return np.asarray(cells[cells < self.count])

    def ahead_of(self, view: View, range_m: float) -> Ints:
        """The cells that may be in the picture."""
        cells, camera = self.near(view.eye_m[:2], range_m), view.graph.camera
        x_m, y_m = (self.centres_m.take(cells, axis=0) - view.eye_m[:2]).T
        (ahead_x, ahead_y), ranges_m = view.map_from_camera[:2, 2], np.hypot(x_m, y_m)
        # The picture's lower corners reach further to the sides than its middle does.
        half_rad = math.atan2(camera.width / 2, camera.fx) + 0.25
        return np.asarray(
            cells[
                (ranges_m < range_m) & (x_m * ahead_x + y_m * ahead_y > ranges_m * math.cos(half_rad) - 0.4)
            ]
        )

    def inside(self, outline_m: Sequence[Sequence[float]]) -> Mask:
        image = np.zeros(self.grid.cells.shape, np.uint8)
        corners = (self.grid.coordinates(np.array(outline_m))[:, ::-1] - 0.5) * 16
        cv2.fillPoly(image, [corners.round().astype(np.int32)], 1, shift=4)
        return self.of_grid(image) > 0

    def on_grid(self, values: Floats | Mask) -> Floats:
        """The values of each cell, laid out as `grid.cells` is."""
        image = np.zeros(self.grid.cells.shape + values.shape[1:])
        image[tuple(self.cells.T)] = values
        return image

    def of_grid(self, image: Floats | Ints | Mask) -> Floats:
        return np.asarray(image[tuple(self.cells.T)], float)


def cells_a_side(occupancy: OccupancyMap) -> int:
    """How many of a map's cells make the side of a place's."""
    return 2 * max(1, round(CELL_M / 2 / occupancy.resolution_m))


def _shrunk(image: Floats | Mask, step: int) -> Floats:
    return np.asarray(image.reshape(len(image) // step, step, -1, step).mean(axis=(1, 3)))


def _grid(occupancy: OccupancyMap, free: Mask, step: int) -> OccupancyMap:
    cells = np.where(free, FREE, OCCUPIED).astype(np.int8)
    return OccupancyMap(cells, step * occupancy.resolution_m, occupancy.origin)
