"""A room's floor as it fills up, and what must stay clear on it."""

from random import Random

import numpy as np
from scipy import ndimage

from sgg_ros.arrays import Floats
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.geometry.building import WALL_M
from sgg_ros.simulation.homes.layout import Plot
from sgg_ros.simulation.homes.rectangle import Rectangle
from sgg_ros.simulation.homes.stock import Item

_CELL_M = 0.1  # of the grid on which the robot's way is checked; chosen
_BERTH_M = RobotProfile().radius_m + 0.1  # The simulator's maps round against the robot by up to two cells.
_APPROACH_M = 0.8  # The robot can come this close to everything.
_DOORWAY_M = 0.75  # kept clear on each side of a door; chosen
_FRONT_M = 0.5  # kept clear in front of furniture; chosen


class FloorSpace:
    """The items in one room. It refuses an item that would block a door, another item or the robot."""

    def __init__(self, plot: Plot) -> None:
        self.plot = plot
        self.inside = plot.outline.grown(-WALL_M - 0.01)
        self.items: list[Item] = []
        self.solids: list[Rectangle] = []
        self._clear = [
            Rectangle.at(door.position_m).grown(max(_DOORWAY_M, door.width_m / 2 + 0.05))
            for door in plot.doors
        ]
        x0, y0, x1, y1 = self.inside.grown(-_BERTH_M)
        self._cells_m = np.stack(np.meshgrid(np.arange(x0, x1, _CELL_M), np.arange(y0, y1, _CELL_M)), axis=-1)
        self._entrances = [
            np.linalg.norm(self._cells_m - door.position_m, axis=-1).argmin() for door in plot.doors
        ]

    def wall(self, random: Random) -> tuple[int, float, float]:
        """The yaw of what stands against a random wall, that wall's length, and the room's depth from it."""
        yaw_deg = random.choice([0, 90, 180, 270])
        return yaw_deg, *self.inside.moved(0, 0, yaw_deg).size_m

    def add(self, items: list[Item], yaw_deg: int) -> bool:
        """Turn items about the room's middle into their places, unless they would be in the way."""
        items = [item.moved(*self.inside.centre_m, yaw_deg) for item in items]
        standing = [item for item in items if not (item.thing.rests_on or item.thing.elevation_m)]
        solids = [item.footprint for item in standing]
        if _any_overlap(solids, self.solids + self._clear):
            return False
        fronts = [item.area(-0.5, -0.5 - _FRONT_M / item.depth_m, 0.5, -0.5) for item in standing]
        fits = all(map(self.inside.grown(0.002).holds, solids)) and not _any_overlap(fronts, self.solids)
        if not (fits and self._is_passable(self.solids + solids)):
            return False
        self.items += items
        self.solids += solids
        self._clear += fronts
        return True

    def reachable_m(self, solids: list[Rectangle]) -> Floats:
        """(N, 2) places from which the robot can drive to every door of the room."""
        clearance_m = _distances_m(self._cells_m, solids).min(axis=-1, initial=np.inf)
        regions, _ = ndimage.label(clearance_m >= _BERTH_M)
        entered = regions.flat[self._entrances]
        return np.asarray(self._cells_m[(regions > 0) & (regions[..., None] == entered).all(axis=-1)])

    def _is_passable(self, solids: list[Rectangle]) -> bool:
        return bool((_distances_m(self.reachable_m(solids), solids) <= _APPROACH_M).any(axis=0).all())


def _any_overlap(some: list[Rectangle], others: list[Rectangle]) -> bool:
    return any(any(map(one.overlaps, others)) for one in some)


def _distances_m(points_m: Floats, rectangles: list[Rectangle]) -> Floats:
    """(..., R) from (..., 2) points to each rectangle, along the axis on which they are farther apart."""
    bounds_m, points_m = np.reshape(rectangles, (-1, 4)), points_m[..., None, :]
    return np.asarray(np.maximum(bounds_m[:, :2] - points_m, points_m - bounds_m[:, 2:]).max(axis=-1))
