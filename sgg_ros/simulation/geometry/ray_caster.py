"""Casting rays at triangles, with Open3D."""

from dataclasses import dataclass

import numpy as np
import open3d as o3d

from sgg_ros.arrays import Floats, Ints

_RAYS_WORTH_THREADS = 100_000  # with fewer rays, threads mostly wait on cores that others need


@dataclass(frozen=True, eq=False)
class Hits:
    """What each ray hit: its `reach` in its own lengths (NaN for a miss), and the `face` (-1 for a miss).

    `weights` (..., 2) are those of the face's second and third corner; `normals` (..., 3) are the face's.
    """

    reach: Floats
    face: Ints
    weights: Floats
    normals: Floats


class RayCaster:
    """Finds the first of (F, 3, 3) triangles that each ray hits."""

    def __init__(self, triangles_m: Floats) -> None:
        self._scene = o3d.t.geometry.RaycastingScene(nthreads=1)
        faces = np.arange(3 * len(triangles_m), dtype=np.uint32).reshape(-1, 3)
        vertices_m = triangles_m.reshape(-1, 3).astype(np.float32, copy=False)
        self._scene.add_triangles(o3d.core.Tensor.from_numpy(vertices_m), o3d.core.Tensor.from_numpy(faces))

    def cast(self, origins_m: Floats, directions: Floats) -> Hits:
        """Origins and directions are (..., 3), and broadcast."""
        rays = np.empty((*np.broadcast_shapes(origins_m.shape, directions.shape)[:-1], 6), np.float32)
        rays[..., :3], rays[..., 3:] = origins_m, directions
        threads = 0 if rays.size // 6 >= _RAYS_WORTH_THREADS else 1
        found = self._scene.cast_rays(o3d.core.Tensor.from_numpy(rays), nthreads=threads)
        reach = found["t_hit"].numpy()
        reach[np.isinf(reach)] = np.nan
        face = found["primitive_ids"].numpy().view(np.int32)
        return Hits(reach, face, found["primitive_uvs"].numpy(), found["primitive_normals"].numpy())
