"""From where on the floor a robot can see one thing of its world."""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from sgg_ros.arrays import Floats
from sgg_ros.graph.vocabulary import CLEAR_SHARE, kind_of
from sgg_ros.sensing.poses import transform
from sgg_ros.simulation.maps import RESOLUTION_M
from sgg_ros.simulation.oracle.visible_parts import in_image, surface_samples_m
from sgg_ros.simulation.site import Site

_BATCH = 100  # spots whose rays are cast together
_FINALISTS = 5  # clear spots to which a path is planned, since steps between cells overrate a slanted drive


class ThingVisibility:
    """Casts the oracle's own rays at one thing, so that a clear view here is one for the oracle."""

    def __init__(self, site: Site, body: int) -> None:
        self._site, self._body = site, body
        self._centre_m = np.array(site.scene.bodies[body].position)
        self._range_m = kind_of(site.scene.bodies[body].thing.label or "").clear_range_m
        self._samples_m = surface_samples_m(site.scene)[body]

    def visible(self, spots_m: Floats, yaws_rad: Floats | None = None) -> Floats:
        """(N,) share of it in the image from (N, 2) spots, with these headings or else facing it."""
        scene, profile = self._site.scene, self._site.profile
        if yaws_rad is None:
            yaws_rad = np.arctan2(*(self._centre_m[:2] - spots_m).T[::-1])
        eyes_m = self._eyes_m(spots_m)[:, None]
        aims_m = self._samples_m - eyes_m
        ahead_m = (aims_m[..., 0] + 1j * aims_m[..., 1]) * np.exp(-1j * yaws_rad)[:, None]
        in_base_m = np.stack([ahead_m.real, ahead_m.imag, aims_m[..., 2] + profile.camera_height_m], axis=-1)
        in_camera_m = transform(np.linalg.inv(profile.base_from_camera), in_base_m.reshape(-1, 3))
        framed = in_image(profile.camera, profile.camera.project(in_camera_m)).reshape(ahead_m.shape)
        faces = scene.caster.cast(eyes_m, aims_m).face
        return np.asarray((framed & (faces >= 0) & (scene.owner[faces] == self._body)).mean(axis=1))

    def shortest_m(self, start_m: Floats) -> float | None:
        """The drive to the nearest clear view on a 0.1 m grid, or None if there is none."""
        plan = self._site.floor_plan
        drives_m = dijkstra(plan.edges_m, indices=plan.nearest_node(start_m))
        on_grid = (np.rint((plan.nodes_m - self._site.world.bounds_m[0]) / RESOLUTION_M) % 2 == 0).all(axis=1)
        near = np.linalg.norm(self._eyes_m(plan.nodes_m) - self._centre_m, axis=1) <= self._range_m
        nodes = np.flatnonzero(on_grid & near & np.isfinite(drives_m))
        spots_m = plan.nodes_m[nodes[np.argsort(drives_m[nodes], kind="stable")]]
        for first in range(0, len(spots_m), _BATCH):
            batch_m = spots_m[first : first + _BATCH]
            clear_m = batch_m[self.visible(batch_m) >= CLEAR_SHARE][:_FINALISTS]
            if len(clear_m):
                paths_m = (plan.path(start_m, spot_m) for spot_m in clear_m)
                steps_m = (np.diff(path_m, axis=0) for path_m in paths_m if path_m is not None)
                return min(float(np.linalg.norm(each_m, axis=1).sum()) for each_m in steps_m)
        return None

    def _eyes_m(self, spots_m: Floats) -> Floats:
        return np.column_stack([spots_m, np.full(len(spots_m), self._site.profile.camera_height_m)])
