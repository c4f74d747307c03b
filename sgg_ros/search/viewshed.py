"""The planner's sensor model: what each viewpoint would show, given the map and the terrain seen so far."""

import math

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.search.terrain import Terrain
from sgg_ros.search.viewpoints import Viewpoints
from sgg_ros.sensing.robot_profile import RobotProfile


class Viewshed:
    """Arrays are (offsets, positions): one disc of cells around every position, nearest ring first."""

    def __init__(
        self, terrain: Terrain, viewpoints: Viewpoints, profile: RobotProfile, range_m: float
    ) -> None:
        self._terrain, self._eye_m = terrain, profile.camera_height_m
        grid = terrain.places.grid
        reach = math.ceil(range_m / grid.resolution_m)
        offsets = np.argwhere(np.ones((2 * reach + 1,) * 2)) - reach
        offsets = offsets[np.hypot(*offsets.T) <= reach]
        offsets = offsets[np.argsort(np.abs(offsets).max(axis=1), kind="stable")]
        ring = np.abs(offsets).max(axis=1)
        self._rings = [slice(*np.searchsorted(ring, [number, number + 1])) for number in range(1, reach + 1)]
        # A line of sight reaches each cell through one cell of the ring before.
        index = np.zeros((2 * reach + 1,) * 2, int)
        index[tuple(offsets.T)] = np.arange(len(offsets))
        before = np.rint(offsets * ((ring - 1) / np.maximum(ring, 1))[:, None]).astype(int)
        self._before = index[tuple(before.T)]

        self.cells = terrain.places.index_of(viewpoints.cells + offsets[:, None])
        self.ranges_m = np.maximum(np.hypot(*offsets.T) * grid.resolution_m, 0.05).astype(np.float32)
        headings = len(viewpoints.yaws_rad)
        bearings_rad = np.arctan2(*offsets.T) + grid.origin.yaw_rad
        self.headings = np.rint(bearings_rad / (2 * np.pi) * headings).astype(int) % headings
        half_fov_rad = math.atan(profile.camera.height / 2 / profile.camera.fy)
        self._steepest = -math.tan(min(math.radians(profile.camera_tilt_deg) + 0.9 * half_fov_rad, 1.5))

    def lowest_visible_m(self) -> Floats:
        """The height above which each cell can be seen from each position; infinite if it cannot."""
        terrain = self._terrain
        is_solid = np.append(terrain.places.is_solid, True)[self.cells]
        top_m = np.append(terrain.top_m, np.inf).astype(np.float32)[self.cells]
        shade = (top_m - self._eye_m) / self.ranges_m[:, None]
        shade[top_m > self._eye_m - 0.05] = np.inf
        # An obstacle not yet seen may be a counter to look over, but not one to look beyond.
        unseen_solid = is_solid & (top_m < 0.1)
        shade[0], unseen_solid[0] = -np.inf, False
        slope = np.full(self.cells.shape, self._steepest, np.float32)
        for ring in self._rings:
            before = self._before[ring]
            slope[ring] = np.maximum(slope[before], shade[before])
            slope[ring][unseen_solid[before] & ~is_solid[ring]] = np.inf
            unseen_solid[ring] |= unseen_solid[before]
        slope[self.cells == terrain.places.count] = np.inf
        return np.asarray(self._eye_m + slope * self.ranges_m[:, None])
