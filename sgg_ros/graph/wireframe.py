"""How a node is drawn, in every picture and export."""

import colorsys
import zlib
from itertools import combinations, product

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.graph.scene_graph import Node

Color = tuple[int, int, int]

CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))  # of a unit cube
_EDGES = np.array([(a, b) for a, b in combinations(CORNERS, 2) if (a != b).sum() == 1])  # of that cube


def label_color(label: str) -> Color:
    """The same dark, strong colour for a label in every picture."""
    hue = zlib.crc32(label.encode(errors="replace")) % 360 / 360
    red, green, blue = colorsys.hsv_to_rgb(hue, 0.85, 0.68)
    return round(255 * red), round(255 * green), round(255 * blue)


def wires_m(node: Node) -> Floats:
    """(N, 2, 3) segments: the outline of a room on its floor or of a surface on its top, or else the box."""
    if not node.outline:
        return np.asarray(node.position + _EDGES * node.size)
    height_m = node.position[2] + node.size[2] * (0.5 if node.layer == "surface" else -0.5)
    corners_m = np.array([(x, y, height_m) for x, y in node.outline])
    return np.stack([corners_m, np.roll(corners_m, -1, axis=0)], axis=1)
