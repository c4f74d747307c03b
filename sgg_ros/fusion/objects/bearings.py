"""Placing an object without depth: rays that cross, and the usual size of its kind."""

import math
from dataclasses import dataclass

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.graph.local_graph import LocalObject
from sgg_ros.graph.view import View
from sgg_ros.graph.vocabulary import kind_of

_SIZE_ERROR = 0.4  # how much sizes vary within a kind, as a share; estimate
_MIN_BASELINE_M = 0.15  # a ray from closer to the last viewpoint adds nothing; chosen


@dataclass(frozen=True, eq=False)
class Ray:
    """The line to a detection, which errs by `across_m`. `range_m`, from its size, errs by `along_m`."""

    thing: LocalObject
    eye_m: Floats
    direction: Floats
    range_m: float
    along_m: float
    across_m: float
    sides_rad: tuple[float, float]

    @classmethod
    def to(cls, thing: LocalObject, view: View) -> "Ray":
        camera, (x0, y0, x1, y1) = view.graph.camera, thing.box
        u, v = (x0 + x1) / 2, (y0 + y1) / 2
        local = np.array([(u - camera.cx) / camera.fx, (v - camera.cy) / camera.fy, 1])
        length = float(np.linalg.norm(local))
        sides_rad = max(x1 - x0, 1) / camera.fx / length, max(y1 - y0, 1) / camera.fy / length
        kind = kind_of(thing.label)
        size_m = kind.rough_size_m
        range_m = size_m / max(sides_rad)
        is_cut = min(x0, y0, camera.width - x1, camera.height - y1) < 3
        along_m = range_m * _SIZE_ERROR * (1 if kind.size_m and not is_cut else 2)
        across_m = 0.02 * range_m + size_m * (0.35 if is_cut else 0.1)
        direction = view.map_from_camera[:3, :3] @ local / length
        return cls(thing, view.eye_m, direction, range_m, along_m, across_m, sides_rad)

    @property
    def point_m(self) -> Floats:
        return self.eye_m + self.range_m * self.direction

    def information(self) -> tuple[Floats, Floats]:
        """(3, 3) inverse covariances: of the ray, and of the range along it."""
        along = np.outer(self.direction, self.direction)
        return (np.eye(3) - along) / self.across_m**2, along / self.along_m**2

    def distance(self, point_m: Floats, covariance_m2: Floats) -> float:
        """The Mahalanobis distance to an uncertain point, in standard deviations."""
        offset_m = point_m - self.point_m
        return math.sqrt(
            offset_m @ np.linalg.solve(np.linalg.inv(sum(self.information())) + covariance_m2, offset_m)
        )


class Bearings:
    """Triangulates the rays to one object. The range from its size counts once, since that error repeats."""

    def __init__(self, ray: Ray) -> None:
        self._information, self._weighted = np.zeros((3, 3)), np.zeros(3)
        self._eye_m: Floats = np.full(3, np.inf)
        self._sized_by = ray
        self.centre_m: Floats = ray.point_m
        self.covariance_m2: Floats = np.eye(3)
        self.add(ray)

    @property
    def sigma_m(self) -> float:
        return math.sqrt(np.trace(self.covariance_m2))

    def add(self, ray: Ray) -> None:
        if np.linalg.norm(ray.eye_m - self._eye_m) < _MIN_BASELINE_M:
            return
        self._eye_m = ray.eye_m
        across = ray.information()[0]
        self._information = 0.9 * self._information + across
        self._weighted = 0.9 * self._weighted + across @ ray.eye_m
        if ray.along_m < self._sized_by.along_m:
            self._sized_by = ray
        along = self._sized_by.information()[1]
        covariance_m2 = np.linalg.inv(self._information + along)
        self.centre_m = covariance_m2 @ (self._weighted + along @ self._sized_by.point_m)
        # The middle of a box is not the middle of the thing, however many boxes there are.
        self.covariance_m2 = covariance_m2 + np.eye(3) * (0.1 * kind_of(ray.thing.label).rough_size_m) ** 2

    def size_m(self, ray: Ray) -> Floats:
        width_rad, height_rad = ray.sides_rad
        return np.asarray(math.dist(self.centre_m, ray.eye_m) * np.array([width_rad, width_rad, height_rad]))
