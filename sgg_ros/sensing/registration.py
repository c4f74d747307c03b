"""Depth from one camera, as another would have measured it."""

from dataclasses import astuple

import cv2
import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.sensing.camera import Camera
from sgg_ros.sensing.poses import transform


def register(depth_m: Floats, source: Camera, target: Camera, target_from_source: Floats | None) -> Floats:
    """(H, W) depth on the target's pixels, NaN where the source saw nothing. No pose means the same one."""
    target_from_source = np.eye(4) if target_from_source is None else target_from_source
    same_view = np.allclose(astuple(source.resized(target.width, target.height)), astuple(target), atol=1)
    if not (same_view and np.allclose(target_from_source, np.eye(4), atol=1e-3)):
        depth_m = _reproject(depth_m, source, target, target_from_source)
    size = target.width, target.height
    return np.asarray(cv2.resize(depth_m, size, interpolation=cv2.INTER_NEAREST_EXACT), np.float32)


def _reproject(depth_m: Floats, source: Camera, target: Camera, target_from_source: Floats) -> Floats:
    # On a grid coarser than the source's, the points leave no holes between them.
    scale = min(1.0, 0.8 * source.fx / target.fx)
    grid = target.resized(max(1, round(scale * target.width)), max(1, round(scale * target.height)))
    measured = np.isfinite(depth_m)
    points_m = transform(target_from_source, source.rays()[measured] * depth_m[measured, None])
    u, v = np.rint(grid.project(points_m)).T
    inside = (u >= 0) & (u < grid.width) & (v >= 0) & (v < grid.height)
    nearest_m = np.full(grid.height * grid.width, np.inf)
    np.minimum.at(nearest_m, (v[inside] * grid.width + u[inside]).astype(int), points_m[inside, 2])
    return np.where(np.isinf(nearest_m), np.nan, nearest_m).reshape(grid.height, grid.width)
