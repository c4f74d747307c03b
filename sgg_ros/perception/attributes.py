"""A thing's colour, by its everyday name."""

import colorsys

import numpy as np

from sgg_ros.arrays import Floats, Ints, Pixels
from sgg_ros.graph.local_graph import POINTS_PER_OBJECT

# The hue at which each name ends.
_HUES_DEG = [(15, "red"), (42, "orange"), (72, "yellow"), (170, "green"), (260, "blue"), (320, "purple")]
# Even samples of a box's middle, as shares of its sides. The two steps are those of the R2 sequence.
_MIDDLE = 0.3 + 0.4 * (np.arange(POINTS_PER_OBJECT)[:, None] * (0.7549, 0.5698) % 1)


def middle_pixels(boxes: Floats) -> Ints:
    """(N, POINTS_PER_OBJECT, 2): without depth, the best guess at a thing's own pixels."""
    return np.asarray(boxes[:, None, :2] + _MIDDLE * (boxes[:, None, 2:] - boxes[:, None, :2]), int)


def colors_at(color: Pixels, pixels: Ints) -> list[str]:
    """The name of the median colour of each of N things, from its (N, S, 2) columns and rows."""
    samples = np.sort(color[pixels[..., 1], pixels[..., 0]], axis=1)
    return [_name(*colorsys.rgb_to_hsv(*rgb)) for rgb in (samples[:, pixels.shape[1] // 2] / 255).tolist()]


def _name(hue: float, saturation: float, value: float) -> str:
    if value < 0.2:
        return "black"
    if saturation < 0.22:
        return "white" if value > 0.68 else "grey"
    name = next((name for limit_deg, name in _HUES_DEG if hue * 360 < limit_deg), "red")
    if name == "orange" and (value < 0.7 or saturation < 0.5):
        return "brown"
    return "pink" if name == "red" and saturation < 0.5 and value > 0.7 else name
