"""The size at which a detector sees an image."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from sgg_ros.arrays import Pixels

_ASPECTS = (9 / 16, 2 / 3, 3 / 4, 1.0)


@dataclass(frozen=True)
class Canvas:
    """Runtimes compile once a size, so images are stretched to the nearest of a few common shapes.

    `fixed` is the height and width of a model that takes only one.
    """

    longest_px: int
    fixed: tuple[int, int] | None = None

    def size(self, height: int, width: int) -> tuple[int, int]:
        if self.fixed:
            return self.fixed
        own = min(height, width) / max(height, width)
        shortest_px = round(self.longest_px * min(_ASPECTS, key=lambda aspect: abs(math.log(aspect / own))))
        return (shortest_px, self.longest_px) if width >= height else (self.longest_px, shortest_px)


def resized(color: Pixels, size: tuple[int, int]) -> Pixels:
    return np.asarray(cv2.resize(color, size[::-1], interpolation=cv2.INTER_AREA), np.uint8)
