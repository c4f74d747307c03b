"""Poses. A 3D pose is a (4, 4) matrix named `a_from_b`: it takes points in frame b to frame a."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sgg_ros.arrays import Floats


@dataclass(frozen=True)
class Pose2D:
    """A position on the floor and a heading, anticlockwise from x."""

    x_m: float
    y_m: float
    yaw_rad: float = 0.0

    @property
    def xy_m(self) -> Floats:
        return np.array([self.x_m, self.y_m])

    def ahead_to(self, xy_m: Floats) -> "Pose2D":
        """The pose at a position, facing away from this one."""
        x_m, y_m = xy_m.tolist()
        return Pose2D(x_m, y_m, math.atan2(y_m - self.y_m, x_m - self.x_m))

    def matrix(self) -> Floats:
        cos, sin = math.cos(self.yaw_rad), math.sin(self.yaw_rad)
        return np.array([[cos, -sin, 0, self.x_m], [sin, cos, 0, self.y_m], [0, 0, 1, 0], [0, 0, 0, 1]])


def transform(a_from_b: Floats, points_m: Floats) -> Floats:
    """(..., 3) points in frame b, in frame a."""
    moved: Floats = points_m @ a_from_b[:3, :3].T + a_from_b[:3, 3]
    return moved


def turn_rad(from_yaw_rad: float | Floats, to_yaw_rad: float | Floats) -> Floats:
    """The shortest signed turn between headings."""
    return np.asarray((to_yaw_rad - from_yaw_rad + np.pi) % (2 * np.pi) - np.pi)


def gap_to_box_m(points_m: ArrayLike, centre_m: ArrayLike, size_m: ArrayLike) -> Floats:
    """How far (..., D) points are from a box along the axes; 0 inside it."""
    outside_m = np.abs(np.subtract(points_m, centre_m)) - np.divide(size_m, 2)
    return np.asarray(np.linalg.norm(outside_m.clip(0), axis=-1))
