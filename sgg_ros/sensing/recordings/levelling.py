"""Finding up and the floor in a recording whose world frame is arbitrary, as a hand-held camera's is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from sgg_ros.arrays import Floats
from sgg_ros.sensing.poses import transform

_UP = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True, eq=False)
class Levelling:
    """The transform that puts z up in a recording's world and, if `has_floor`, the floor at z = 0."""

    map_from_world: Floats
    has_floor: bool


def find_level(clouds_m: Sequence[Floats], world_from_cameras: Sequence[Floats]) -> Levelling:
    """Level a world from (rows, columns, 3) clouds in their camera frames. A level one stays as it is."""
    poses = np.array(world_from_cameras)
    patches = [_patches(transform(pose, cloud)) for cloud, pose in zip(clouds_m, poses, strict=True)]
    points_m, normals = (np.vstack(part) for part in zip(*patches, strict=True))
    up = _find_up(normals, poses)
    map_from_world = np.eye(4)
    if up @ _UP < math.cos(math.radians(3)):
        map_from_world[:3, :3] = Rotation.align_vectors(_UP, up)[0].as_matrix()
    up = map_from_world[2, :3]
    floor_m = _find_floor(points_m[normals @ up > 0.95] @ up, float(np.median(poses[:, :3, 3] @ up)))
    if floor_m is not None and abs(floor_m) > 0.1:
        map_from_world[2, 3] = -floor_m
    return Levelling(map_from_world, floor_m is not None)


def _patches(cloud_m: Floats) -> tuple[Floats, Floats]:
    """(N, 3) points and their normals, which face the camera."""
    normals = np.cross(cloud_m[2:, 1:-1] - cloud_m[:-2, 1:-1], cloud_m[1:-1, 2:] - cloud_m[1:-1, :-2])
    lengths = np.linalg.norm(normals, axis=2)
    points_m = cloud_m[1:-1, 1:-1]
    valid = (lengths > 0) & np.isfinite(points_m[..., 2])
    return points_m[valid], normals[valid] / lengths[valid, None]


def _find_up(normals: Floats, poses: Floats) -> Floats:
    """The commonest normal among those that are up in the images and square to the camera's x axis."""
    upright = -poses[:, :3, 1].mean(axis=0) - 0.3 * poses[:, :3, 2].mean(axis=0)
    upright /= np.linalg.norm(upright) + 1e-9
    roll = np.abs(normals @ poses[:, :3, 0].T).mean(axis=1)
    normals = normals[(normals @ upright > math.cos(math.radians(50))) & (roll < 0.35)]
    if len(normals) < 100:
        return _UP if upright @ _UP > 0.5 else np.asarray(upright)
    trials = normals[:: len(normals) // 100]
    up = trials[(normals @ trials.T > math.cos(math.radians(6))).sum(axis=0).argmax()]
    for _ in range(5):
        up = normals[normals @ up > math.cos(math.radians(10))].mean(axis=0)
        up /= np.linalg.norm(up)
    return np.asarray(up)


def _find_floor(heights_m: Floats, camera_m: float) -> float | None:
    """The lowest level surface, unless that could as well be the table which the camera hovers over."""
    layers, counts = np.unique(np.round(heights_m / 0.05), return_counts=True)
    surfaces_m = 0.05 * layers[counts >= max(20, 0.02 * len(heights_m))]
    if not len(surfaces_m):
        return None
    lowest_m = float(np.median(heights_m[np.abs(heights_m - surfaces_m[0]) < 0.1]))
    is_floor = abs(lowest_m) < 0.1 or camera_m - lowest_m > 1.0 or surfaces_m[-1] - lowest_m > 0.5
    return lowest_m if is_floor else None
