"""The size at which a detector sees an image, and the padding around it."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from sgg_ros.arrays import Floats, Pixels

_ASPECTS = (9 / 16, 2 / 3, 3 / 4, 1.0)  # the usual shapes of camera images
Size = tuple[int, int]  # height and width


@dataclass(frozen=True)
class Canvas:
    """How an image is scaled and padded for a detector.

    A model's image processor may ask for a `fixed` size, for the largest that fits `within` one, or for
    limits on the shorter and longer `edges`. It may then pad the image to `padded`, below and on the right,
    with the colour `fill`. Without any of these, an image is scaled to `longest_px` and stretched to the
    nearest of a few common shapes, since runtimes compile once for each size.
    """

    longest_px: int
    fixed: Size | None = None
    within: Size | None = None
    edges: tuple[int, int] | None = None
    padded: Size | None = None
    fill: tuple[int, ...] = (0, 0, 0)
    stride_px: int = 1  # the sides of an image that is not padded are multiples of it

    def size(self, height: int, width: int) -> Size:
        """Return the size of the network's input, for an image of this size."""
        return self.padded or self.scaled_size(height, width)

    def scaled_size(self, height: int, width: int) -> Size:
        """Return the size of the part of the network's input that the image covers."""
        rows, columns = (max(side, 1) for side in self._asked_size(height, width))
        if self.padded:
            return min(rows, self.padded[0]), min(columns, self.padded[1])
        stride = self.stride_px
        return stride * math.ceil(rows / stride), stride * math.ceil(columns / stride)

    def draw(self, color: Pixels) -> Pixels:
        """Return the network's input for an image."""
        rows, columns = self.scaled_size(*color.shape[:2])
        if not (self.fixed or self.within or self.edges):
            return resized(color, (rows, columns))
        # Unlike OpenCV, Pillow smooths as transformers does.
        canvas = Image.new("RGB", self.size(*color.shape[:2])[::-1], self.fill)
        canvas.paste(Image.fromarray(color).resize((columns, rows), Image.Resampling.BILINEAR))
        return np.array(canvas)

    def unpadded(self, output: Floats, height: int, width: int) -> Floats:
        """Turn the boxes of a network's output from fractions of its input into fractions of the image."""
        if not self.padded:
            return output
        stretch = np.divide(self.padded, self.scaled_size(height, width), dtype=np.float32)
        return np.hstack([output[:, :4] * np.tile(stretch[::-1], 2), output[:, 4:]])

    def _asked_size(self, height: int, width: int) -> Size:
        if self.fixed:
            return self.fixed
        if self.within:
            scale = min(self.within[0] / height, self.within[1] / width)
            return int(height * scale), int(width * scale)
        shorter, longer = sorted((height, width))
        if self.edges:
            exact_px = min(self.edges[0], self.edges[1] * shorter / longer)
            sides = round(exact_px), int(exact_px * longer / shorter)
        else:
            aspect = min(_ASPECTS, key=lambda aspect: abs(math.log(aspect * longer / shorter)))
            sides = round(self.longest_px * aspect), self.longest_px
        return sides if width >= height else sides[::-1]


def resized(color: Pixels, size: tuple[int, int]) -> Pixels:
    return np.asarray(cv2.resize(color, size[::-1], interpolation=cv2.INTER_AREA), np.uint8)
