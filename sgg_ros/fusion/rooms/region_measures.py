"""Measures of a region of cells. Points and headings are complex: column + row * 1j."""

import cv2
import numpy as np

from sgg_ros.arrays import Floats, Ints, Mask


def distance_out_of(region: Mask) -> Floats:
    """The distance, in cells, from each cell to the nearest one outside the region."""
    distance = cv2.distanceTransform(region.astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return np.asarray(distance, np.float32)


def contours(region: Mask) -> list[Ints]:
    """The (K, 2) columns and rows around each part of the region."""
    found, _ = cv2.findContours(region.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return [np.asarray(contour, np.int32).reshape(-1, 2) for contour in found]


def wall_heading(region: Mask) -> complex:
    """The direction of the region's long straight edges, up to a right angle."""
    polygons = [cv2.approxPolyDP(part, 2, closed=True).reshape(-1, 2) @ [1, 1j] for part in contours(region)]
    edges = np.concatenate([corners - np.roll(corners, 1) for corners in polygons])
    # Fourth powers agree for edges at right angles, and favour the long ones.
    return complex(np.exp(1j * np.angle((edges**4).sum()) / 4))


def rectangle_around(region: Mask) -> Mask:
    """The smallest rectangle around the region that runs along its walls."""
    heading = wall_heading(region)
    points = np.concatenate(contours(region)) @ [1, 1j] / heading
    xs, ys = np.sort(points.real), np.sort(points.imag)
    corners = (xs[[0, -1, -1, 0]] + 1j * ys[[0, 0, -1, -1]]) * heading
    inside = np.zeros(region.shape, np.uint8)
    cv2.fillConvexPoly(inside, np.rint([corners.real, corners.imag]).astype(np.int32).T.copy(), (1,))
    return inside > 0
