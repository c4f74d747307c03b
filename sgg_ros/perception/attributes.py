"""A thing's colour, by its everyday name."""

import colorsys

import numpy as np

from sgg_ros.arrays import Floats, Ints, Pixels

_HUES_DEG = [(15, "red"), (42, "orange"), (72, "yellow"), (170, "green"), (260, "blue"), (320, "purple")]
_MIDDLE = np.stack(np.meshgrid(*[np.linspace(0.3, 0.7, 5)] * 2), axis=-1).reshape(-1, 2)


def color_of(color: Pixels, box: Floats, own_pixels: Ints) -> str:
    """From its own pixels or, without depth, from the middle of its box."""
    pixels = own_pixels if len(own_pixels) else (box[:2] + _MIDDLE * (box[2:] - box[:2])).astype(int)
    samples = np.sort(color[pixels[:, 1], pixels[:, 0]], axis=0)
    hue, saturation, value = colorsys.rgb_to_hsv(*(samples[len(samples) // 2] / 255).tolist())
    if value < 0.2:
        return "black"
    if saturation < 0.22:
        return "white" if value > 0.68 else "grey"
    name = next((name for limit_deg, name in _HUES_DEG if hue * 360 < limit_deg), "red")
    if name == "orange" and (value < 0.7 or saturation < 0.5):
        return "brown"
    return "pink" if name == "red" and saturation < 0.5 and value > 0.7 else name
