"""A watershed of the floor's clearance: a basin around each wide spot, and the passages between them."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage

from sgg_ros.arrays import Floats, Ints, Mask
from sgg_ros.fusion.rooms.region_measures import distance_out_of


@dataclass(frozen=True, eq=False)
class Passage:
    """A saddle of the clearance: `cell` is the row and column halfway between two obstacles."""

    basins: tuple[int, int]
    cell: Ints
    width_m: float


@dataclass(frozen=True, eq=False)
class Basins:
    """The watershed of a floor. `cells` holds a basin's index, or -1. `passages` come widest first."""

    cells: Ints
    widths_m: Floats
    areas_m2: Floats
    in_corridor: Mask
    passages: list[Passage]


def find_basins(floor: Mask, corridors: Mask, cell_m: float) -> Basins:
    """Split the floor into basins, each wholly inside the corridors or wholly outside them."""
    floor, corridors = np.pad(floor, 1), np.pad(corridors, 1)
    clearance = distance_out_of(floor)
    # The diameter of the widest disc at each cell; distances run between the centres of cells.
    width_m = (2 * clearance - 1) * cell_m
    peaks, basin = np.unique(
        _peak_above(clearance, [corridors, floor & ~corridors])[floor], return_inverse=True
    )
    cells = np.full(floor.shape, -1, np.int32)
    cells[floor] = basin
    cells = cells[1:-1, 1:-1]
    passages = _passages(cells, width_m[1:-1, 1:-1])
    areas_m2 = np.bincount(basin) * cell_m**2
    return Basins(cells, width_m.ravel()[peaks], areas_m2, corridors.flat[peaks], passages)


def _peak_above(clearance: Floats, zones: list[Mask]) -> Ints:
    """The flat index of the peak that each cell climbs to without leaving its zone."""
    # One number holds the height and then the index, which breaks ties and names the highest neighbour.
    index = np.arange(clearance.size).reshape(clearance.shape)
    height = np.rint(np.square(clearance, dtype=float)) * index.size + index
    above: Ints = index.flatten()
    for zone in zones:
        highest = cv2.dilate(height * zone, np.ones((3, 3), np.uint8))
        above[zone.ravel()] = highest[zone].astype(np.int64) % index.size
    while not np.array_equal(further := above[above], above):
        above = further
    return above.reshape(clearance.shape)


def _passages(cells: Ints, width_m: Floats) -> list[Passage]:
    """The widest point of each stretch of border between two basins."""
    crossings = []
    for step in ((0, 1), (1, 0)):
        here = cells[: cells.shape[0] - step[0], : cells.shape[1] - step[1]]
        there = cells[step[0] :, step[1] :]
        start = np.argwhere((here != there) & (here >= 0) & (there >= 0))
        crossings.append(np.stack([start, start + step], axis=1))
    ends = np.concatenate(crossings)
    rows, columns = ends[..., 0], ends[..., 1]
    border = np.zeros(cells.shape, bool)
    border[rows, columns] = True
    stretch = ndimage.label(border)[0][rows[:, 0], columns[:, 0]]
    pairs = np.sort(cells[rows, columns], axis=1)
    widths_m = width_m[rows, columns].min(axis=1)
    saddles = ends[np.arange(len(ends)), width_m[rows, columns].argmin(axis=1)]
    order = np.argsort(-widths_m, kind="stable")
    _, firsts = np.unique(np.column_stack([pairs, stretch])[order], axis=0, return_index=True)
    return [
        Passage((int(pairs[i, 0]), int(pairs[i, 1])), saddles[i], float(widths_m[i]))
        for i in order[np.sort(firsts)]
    ]
