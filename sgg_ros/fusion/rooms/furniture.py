"""Furniture is taken off the floor before rooms are found, and given back to its room afterwards."""

import cv2
import numpy as np
from scipy import ndimage

from sgg_ros.arrays import Ints, Mask
from sgg_ros.fusion.rooms.doorways import THICKEST_WALL_M
from sgg_ros.fusion.rooms.region_measures import contours, distance_out_of, rectangle_around

FURNITURE_DEPTH_M = 1.0  # blocked cells this near to a room's floor belong to the room; estimate
LONGEST_FURNITURE_M = 3.0  # a longer island is a part of the building; estimate
SHORTEST_WALL_M = 0.8  # a shorter island is furniture; estimate
OUTLINE_TOLERANCE_M = 0.1  # how far a room's outline may be from its cells; chosen


def clear_floor(free: Mask, cell_m: float) -> Mask:
    """The free cells, and whatever stands alone among them and is too short or stout for a wall."""
    # The padding joins all that touches the map's edge, which may go on beyond it, into island 1.
    islands, count = ndimage.label(np.pad(~free, 1, constant_values=True), np.ones((3, 3)))
    cleared = np.arange(count + 1) == 0
    for island, window in enumerate(ndimage.find_objects(islands)[1:], start=2):
        cells = np.argwhere(islands[window] == island)
        depth_m, length_m = (np.sort(cv2.minAreaRect(cells.astype(np.int32))[1]) + 1) * cell_m
        # A table, round or not, fills its rectangle; a piece of wall with a cupboard against it does not.
        is_stout = depth_m > THICKEST_WALL_M and len(cells) * cell_m**2 > 0.7 * depth_m * length_m
        cleared[island] = length_m < SHORTEST_WALL_M or (is_stout and length_m <= LONGEST_FURNITURE_M)
    floor: Mask = cleared[islands[1:-1, 1:-1]]
    return floor


def take_in_furniture(floors: Ints, floor: Mask, cell_m: float) -> Ints:
    """Spread the rooms' `floors`, which hold an index or -1 in each cell, over the blocked cells nearby."""
    if floors.max() < 0:
        return floors
    distance, nearest = ndimage.distance_transform_edt(floors < 0, return_indices=True)
    cells = np.where(distance * cell_m <= FURNITURE_DEPTH_M, floors[tuple(nearest)], -1)
    # The back of a counter is nearer to the next room's floor, but lies in its own room's rectangle.
    # Small rooms claim last, since they may stand in the crook of a larger one.
    for room, window in sorted(enumerate(windows(floors, cell_m)), key=lambda item: -floors[item[1]].size):
        own = floors[window] == room
        near = distance_out_of(~own) * cell_m <= FURNITURE_DEPTH_M
        cells[window][rectangle_around(own) & near & ~floor[window]] = room
    return cells


def outlines(cells: Ints, floors: Ints, cell_m: float) -> list[Ints]:
    """(K, 2) rows and columns of each room's corners, anticlockwise."""
    if floors.max() < 0:
        return []
    inside = np.where(rectangle_around(floors >= 0) | (floors >= 0), cells, -1)
    found = []
    for room, window in enumerate(windows(inside, cell_m)):
        contour = max(contours(inside[window] == room), key=cv2.contourArea)
        corners = cv2.approxPolyDP(contour, OUTLINE_TOLERANCE_M / cell_m, closed=True)
        if len(corners) < 3:  # A room one cell wide.
            centre, size, angle = cv2.minAreaRect(contour)
            corners = cv2.boxPoints((centre, (size[0] + 1, size[1] + 1), angle))
        if cv2.contourArea(corners, oriented=True) < 0:
            corners = corners[::-1]
        first = np.array([window[0].start, window[1].start])
        found.append(np.rint(corners).astype(int).reshape(-1, 2)[:, ::-1] + first)
    return found


def windows(cells: Ints, cell_m: float) -> list[tuple[slice, ...]]:
    """The rows and columns of each room, with space for its furniture."""
    margin = int(FURNITURE_DEPTH_M / cell_m) + 1
    return [
        tuple(slice(max(span.start - margin, 0), span.stop + margin) for span in window)
        for window in ndimage.find_objects(cells + 1)
    ]
