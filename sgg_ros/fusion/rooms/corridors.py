"""Corridors, which run straight on past the bays and lobbies that open onto them with no door."""

import cv2
import numpy as np
from scipy import ndimage

from sgg_ros.arrays import Mask
from sgg_ros.fusion.rooms.region_measures import wall_heading

NARROWEST_CORRIDOR_M = 0.8  # estimate
WIDEST_CORRIDOR_M = 3.0  # estimate
SHORTEST_CORRIDOR_M = 12.0  # longer than a room, so that no way between furniture counts; estimate
WIDEST_BAY_M = 10.0  # the longest opening in a corridor's wall; estimate
WALL_ROUGHNESS_M = 0.15  # of a wall in a lidar's map; estimate


def find_corridors(floor: Mask, cell_m: float) -> Mask:
    """The cells of long straight corridors, along the building's main walls or square to them."""
    if np.hypot(*floor.shape) * cell_m < SHORTEST_CORRIDOR_M:
        return np.zeros_like(floor)
    heading = wall_heading(floor)
    height, width = floor.shape
    corners = np.array([0, width, width + 1j * height, 1j * height]) / heading
    margin = WIDEST_BAY_M / cell_m / 2 + 1
    left, top = round(corners.real.min() - margin), round(corners.imag.min() - margin)
    size = round(corners.real.max() + margin) - left, round(corners.imag.max() + margin) - top
    square_from_map = np.array([[heading.real, heading.imag, -left], [-heading.imag, heading.real, -top]])

    square = cv2.warpAffine(floor.astype(np.uint8), square_from_map, size, flags=cv2.INTER_NEAREST) > 0
    lanes = (_along_rows(square, cell_m) | _along_rows(square.T, cell_m).T).astype(np.uint8)
    back = cv2.warpAffine(lanes, square_from_map, (width, height), flags=cv2.WARP_INVERSE_MAP)
    steps = max(round(WALL_ROUGHNESS_M / cell_m), 1)
    return np.asarray(ndimage.binary_dilation(floor & (back > 0), iterations=steps, mask=floor))


def _along_rows(floor: Mask, cell_m: float) -> Mask:
    def apply(operation: int, region: Mask, along_m: float, across_m: float) -> Mask:
        box = np.ones([2 * int(side_m / cell_m / 2) + 1 for side_m in (across_m, along_m)], np.uint8)
        return np.asarray(cv2.morphologyEx(region.astype(np.uint8), operation, box) > 0)

    narrow = floor & ~apply(cv2.MORPH_OPEN, floor, 0, WIDEST_CORRIDOR_M)
    walled = apply(cv2.MORPH_OPEN, narrow, NARROWEST_CORRIDOR_M, NARROWEST_CORRIDOR_M)
    bridged = floor & apply(cv2.MORPH_CLOSE, walled, WIDEST_BAY_M, 0)
    return apply(cv2.MORPH_OPEN, bridged, SHORTEST_CORRIDOR_M, NARROWEST_CORRIDOR_M)
