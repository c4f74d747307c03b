"""The meshes of floors, ceilings and walls."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import count, pairwise

import numpy as np
from scipy import ndimage

from sgg_ros.arrays import Floats, Pixels
from sgg_ros.sensing.poses import Pose2D, turn_rad
from sgg_ros.simulation.geometry.mesh import Mesh, boxes, paint, quads
from sgg_ros.simulation.world import Room, World

WALL_M = 0.05  # each room has its own wall just inside its outline, so a shared wall is twice this
_SKIRTING_M = 0.08  # the height of the skirting board
_PATTERN_M = 2.4  # the floor's texture repeats at this distance
_PATTERN_PIXELS = 384  # the side of that texture

_Stretch = tuple[float, float, float]  # the start, end and bottom of a piece of wall


def floors_and_ceilings(world: World) -> Mesh:
    parts = []
    for room in world.rooms:
        floor_m = np.pad(trapezoids(room), ((0, 0), (0, 0), (0, 1)))
        parts.append(quads(floor_m, _floor_texture(room.floor, room.floor_color), _PATTERN_M))
        parts.append(quads(floor_m[:, ::-1] + (0, 0, world.ceiling_m), paint("white")))
    return Mesh(tuple(parts))


def trapezoids(room: Room) -> Floats:
    """(K, 4, 2) anticlockwise pieces that tile the floor, cut level with each corner."""
    sides = np.array([edge[np.argsort(edge[:, 1])] for edge in room.edges_m])
    pieces = []
    for low, high in pairwise(np.unique(sides[..., 1])):
        spanning = sides[(sides[:, 0, 1] <= low) & (sides[:, 1, 1] >= high)]
        xs = sorted((np.interp([low, high], side[:, 1], side[:, 0]) for side in spanning), key=np.sum)
        for left, right in zip(xs[::2], xs[1::2], strict=True):
            pieces.append([(left[0], low), (right[0], low), (right[1], high), (left[1], high)])
    return np.array(pieces)


def free_walls(world: World) -> Mesh:
    """The walls of `walls_m`, as one part, since an imported map has thousands."""
    if not world.walls_m:
        return Mesh(())
    bounds_m = np.insert(np.array(world.walls_m), [2, 4], [0, world.ceiling_m], axis=1)
    return boxes(bounds_m, world.rooms[0].wall_color)


def walls(world: World) -> Iterator[Mesh]:
    """The rooms' walls as boxes, with gaps for the doors."""
    all_edges_m, numbers, gaps = world.edges_m, count(), defaultdict[int, list[_Stretch]](list)
    for door in world.doors:
        for number, gap_m in door.gaps_in(all_edges_m).items():
            gaps[number].append((*gap_m, door.height_m))
    for room in world.rooms:
        edges_m = room.edges_m
        yaws_rad = np.array([math.atan2(dy, dx) for dx, dy in edges_m[:, 1] - edges_m[:, 0]])
        # Where the outline turns right, the two walls would leave a notch between them.
        overhangs_m = WALL_M * np.tan(np.clip(-turn_rad(yaws_rad, np.roll(yaws_rad, -1)), 0, 2) / 2)
        for index, edge_m in enumerate(edges_m):
            map_from_wall = Pose2D(edge_m[0, 0], edge_m[0, 1], yaws_rad[index]).matrix()
            ends_m = -overhangs_m[index - 1], math.dist(*edge_m) + overhangs_m[index]
            for start_m, end_m, bottom_m in _stretches(*ends_m, gaps[next(numbers)], world.ceiling_m):
                bands = [(max(bottom_m, _SKIRTING_M), world.ceiling_m, room.wall_color)]
                if bottom_m == 0:
                    bands.append((0, _SKIRTING_M, "white"))
                for low_m, high_m, color in bands:
                    bounds_m = np.array([[start_m, 0, low_m, end_m, WALL_M, high_m]])
                    yield boxes(bounds_m, color).moved(map_from_wall)


def _stretches(first_m: float, last_m: float, lintels: list[_Stretch], ceiling_m: float) -> list[_Stretch]:
    """The lintels over a wall's doors, and the whole pieces between them."""
    stretches, reached_m = list[_Stretch](), first_m
    for start_m, end_m, height_m in sorted(lintels):
        stretches += [(reached_m, start_m, 0.0), (start_m, end_m, height_m)]
        reached_m = max(reached_m, end_m)
    stretches.append((reached_m, last_m, 0.0))
    return [piece for piece in stretches if piece[1] - piece[0] > 1e-6 and piece[2] < ceiling_m]


@lru_cache(maxsize=32)
def _floor_texture(floor: str, color: str) -> Pixels:
    random = np.random.default_rng(0)
    row, column = np.indices((_PATTERN_PIXELS, _PATTERN_PIXELS))
    noise = random.normal(size=row.shape)
    shade = np.ones(row.shape)
    if floor == "planks":
        along = (column + random.integers(_PATTERN_PIXELS, size=16)[row // 24]) % _PATTERN_PIXELS
        shade += random.normal(0, 0.04, (16, 2))[row // 24, along // 192]
        shade += 0.25 * ndimage.gaussian_filter(noise, (0.6, 12), mode="wrap")
        shade -= 0.15 * ((row % 24 == 0) | (along % 192 == 0))
    elif floor == "tiles":
        shade += random.normal(0, 0.02, (6, 6))[row // 64, column // 64]
        shade += 0.15 * ndimage.gaussian_filter(noise, 3, mode="wrap")
        shade -= 0.25 * ((row % 64 == 0) | (column % 64 == 0))
    elif floor == "carpet":
        shade += 0.04 * noise
    return np.asarray((shade[..., None] * paint(color)).clip(0, 255), np.uint8)
