"""How much of each thing the camera sees, from a few rays a thing."""

from dataclasses import dataclass

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.sensing.camera import Camera
from sgg_ros.simulation.mesh import Mesh
from sgg_ros.simulation.scene import Scene

RAYS_PER_THING = 64
_MIN_HITS = 3


@dataclass(frozen=True, eq=False)
class Sighting:
    """The seen part of `scene.bodies[body]`: its share of the whole, box in pixels and (N, 3) camera points.

    `kind` is its label or, if it has none, its model.
    """

    body: int
    kind: str
    labelled: bool
    visible: float
    box: Floats
    points_m: Floats


class Sightings:
    def __init__(self, scene: Scene, camera: Camera) -> None:
        self._scene, self._camera = scene, camera
        samples_m = [_surface_samples(body.mesh) for body in scene.bodies]
        self._samples_m = np.reshape(samples_m, (-1, 3))

    def at(self, map_from_camera: Floats) -> list[Sighting]:
        """A ray aimed at a thing's surface meets that thing first unless something else hides it."""
        camera = self._camera
        aims_m = (self._samples_m - map_from_camera[:3, 3]) @ map_from_camera[:3, :3]
        pixels = camera.project(aims_m)
        aimed = np.flatnonzero(((pixels >= 0) & (pixels <= (camera.width, camera.height))).all(axis=1))
        if not len(aimed):
            return []
        hits = self._scene.cast(map_from_camera, aims_m[aimed])
        bodies = aimed // RAYS_PER_THING
        own = (hits.face >= 0) & (self._scene.owner[hits.face] == bodies)
        points_m = (aims_m[aimed] * hits.reach[:, None]).astype(np.float32)
        sightings = []
        for body in np.flatnonzero(np.bincount(bodies[own]) >= _MIN_HITS).tolist():
            seen = own & (bodies == body)
            thing, at = self._scene.bodies[body].thing, pixels[aimed[seen]]
            box = np.concatenate([at.min(axis=0), at.max(axis=0)])
            kind, visible = thing.label or thing.model or "box", len(at) / RAYS_PER_THING
            sightings.append(Sighting(body, kind, bool(thing.label), visible, box, points_m[seen]))
        return sightings


def _surface_samples(mesh: Mesh) -> Floats:
    """(RAYS_PER_THING, 3) points spread by area, in random order."""
    random = np.random.default_rng(0)
    triangles_m = mesh.triangles_m
    sides_m = triangles_m[:, 1:] - triangles_m[:, :1]
    area_m2 = np.cumsum(np.linalg.norm(np.cross(sides_m[:, 0], sides_m[:, 1]), axis=1), dtype=float)
    faces = np.searchsorted(
        area_m2, (random.permutation(RAYS_PER_THING) + 0.5) / RAYS_PER_THING * area_m2[-1]
    )
    weights = random.dirichlet(np.ones(3), RAYS_PER_THING)
    return np.asarray(np.einsum("nc,ncx->nx", weights, triangles_m[faces]))
