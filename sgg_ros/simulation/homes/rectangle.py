"""Rectangles along the map's axes."""

import math
from collections.abc import Iterable
from typing import NamedTuple

_TOUCH_M = 1e-6  # a smaller overlap or gap is a rounding error


class Rectangle(NamedTuple):
    """The lowest and highest x and y of a rectangle, which may have no width or depth."""

    x0_m: float
    y0_m: float
    x1_m: float
    y1_m: float

    @classmethod
    def at(cls, point_m: Iterable[float]) -> "Rectangle":
        """The rectangle that is only this point."""
        x_m, y_m = point_m
        return cls(x_m, y_m, x_m, y_m)

    @property
    def size_m(self) -> tuple[float, float]:
        return self.x1_m - self.x0_m, self.y1_m - self.y0_m

    @property
    def centre_m(self) -> tuple[float, float]:
        """The centre, to the millimetre, as files show it."""
        return round((self.x0_m + self.x1_m) / 2, 3), round((self.y0_m + self.y1_m) / 2, 3)

    @property
    def corners_m(self) -> tuple[tuple[float, float], ...]:
        x0, y0, x1, y1 = (round(value, 3) for value in self)
        return (x0, y0), (x1, y0), (x1, y1), (x0, y1)

    def grown(self, by_m: float) -> "Rectangle":
        return Rectangle(self.x0_m - by_m, self.y0_m - by_m, self.x1_m + by_m, self.y1_m + by_m)

    def moved(self, x_m: float, y_m: float, yaw_deg: float = 0) -> "Rectangle":
        """The bounds of it after a turn about the origin and a shift."""
        cos, sin = math.cos(math.radians(yaw_deg)), math.sin(math.radians(yaw_deg))
        x0, y0, x1, y1 = self
        corners = (x0, y0), (x0, y1), (x1, y0), (x1, y1)
        xs, ys = [x_m + cos * x - sin * y for x, y in corners], [y_m + sin * x + cos * y for x, y in corners]
        return Rectangle(min(xs), min(ys), max(xs), max(ys))

    def common(self, other: "Rectangle") -> "Rectangle":
        """The intersection. One of its sides is negative if the two are apart, and zero if they touch."""
        return Rectangle(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def overlaps(self, other: "Rectangle") -> bool:
        x0, y0, x1, y1 = other
        return (
            min(self.x1_m, x1) - max(self.x0_m, x0) > _TOUCH_M
            and min(self.y1_m, y1) - max(self.y0_m, y0) > _TOUCH_M
        )

    def holds(self, other: "Rectangle") -> bool:
        return self.grown(_TOUCH_M).common(other) == other

    def shared_edge_m(self, other: "Rectangle") -> float:
        across_m, along_m = sorted(self.common(other).size_m)
        return along_m if abs(across_m) < _TOUCH_M else 0
