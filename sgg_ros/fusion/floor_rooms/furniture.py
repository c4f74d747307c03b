"""Furniture is taken off the floor before rooms are found, and given back to its room afterwards."""

import cv2
import numpy as np
from scipy import ndimage

from sgg_ros.arrays import Floats, Ints, Mask
from sgg_ros.fusion.floor_rooms.basins import distance_out_of
from sgg_ros.fusion.floor_rooms.doorways import THICKEST_WALL_M
from sgg_ros.sensing.occupancy import OccupancyMap

FURNITURE_DEPTH_M = 1.0
LONGEST_FURNITURE_M = 3.0
SHORTEST_WALL_M = 0.8
OUTLINE_TOLERANCE_M = 0.1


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
    """Spread the rooms' `floors` (an index or -1 a cell) over the blocked cells near them."""
    if floors.max() < 0:
        return floors
    distance, nearest = ndimage.distance_transform_edt(floors < 0, return_indices=True)
    cells = np.where(distance * cell_m <= FURNITURE_DEPTH_M, floors[tuple(nearest)], -1)
    # The back of a counter is nearer to the next room's floor, but lies in its own room's rectangle.
    # Small rooms claim last, since they may stand in the crook of a larger one.
    for room, window in sorted(enumerate(_windows(floors, cell_m)), key=lambda item: -floors[item[1]].size):
        own = floors[window] == room
        near = distance_out_of(~own) * cell_m <= FURNITURE_DEPTH_M
        cells[window][_rectangle_around(own) & near & ~floor[window]] = room
    return cells


def outlines_m(cells: Ints, floors: Ints, occupancy: OccupancyMap) -> list[Floats]:
    """(K, 2) corners of each room, anticlockwise."""
    if floors.max() < 0:
        return []
    inside = np.where(_rectangle_around(floors >= 0) | (floors >= 0), cells, -1)
    outlines = []
    for room, window in enumerate(_windows(inside, occupancy.resolution_m)):
        contour = max(_contours(inside[window] == room), key=cv2.contourArea)
        corners = cv2.approxPolyDP(contour, OUTLINE_TOLERANCE_M / occupancy.resolution_m, closed=True)
        if len(corners) < 3:  # A room one cell wide.
            centre, size, angle = cv2.minAreaRect(contour)
            corners = cv2.boxPoints((centre, (size[0] + 1, size[1] + 1), angle))
        if cv2.contourArea(corners, oriented=True) < 0:
            corners = corners[::-1]
        first = np.array([window[0].start, window[1].start])
        outlines.append(occupancy.centre_of(corners.reshape(-1, 2)[:, ::-1] + first))
    return outlines


def _windows(cells: Ints, cell_m: float) -> list[tuple[slice, ...]]:
    """The rows and columns of each room, with space for its furniture."""
    margin = int(FURNITURE_DEPTH_M / cell_m)
    return [
        tuple(slice(max(span.start - margin, 0), span.stop + margin) for span in window)
        for window in ndimage.find_objects(cells + 1)
    ]


def _contours(region: Mask) -> list[Ints]:
    contours, _ = cv2.findContours(region.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return [np.asarray(contour, np.int32) for contour in contours]


def _rectangle_around(region: Mask) -> Mask:
    """The smallest one that runs along the region's long straight edges."""
    contours = _contours(region)
    # As complex numbers, whose fourth powers agree for edges at right angles and favour the long ones.
    polygons = [cv2.approxPolyDP(contour, 2, closed=True).reshape(-1, 2) @ [1, 1j] for contour in contours]
    edges = np.concatenate([corners - np.roll(corners, 1) for corners in polygons])
    heading = np.exp(1j * np.angle((edges**4).sum()) / 4)
    points = np.concatenate(contours).reshape(-1, 2) @ [1, 1j] / heading
    xs, ys = np.sort(points.real), np.sort(points.imag)
    corners = (xs[[0, -1, -1, 0]] + 1j * ys[[0, 0, -1, -1]]) * heading
    inside = np.zeros(region.shape, np.uint8)
    cv2.fillConvexPoly(inside, np.rint([corners.real, corners.imag]).astype(np.int32).T.copy(), (1,))
    return inside > 0
