"""A local graph with its pose."""

from dataclasses import dataclass

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.graph.local_graph import LocalGraph, LocalObject, depth_camera
from sgg_ros.sensing.poses import transform


@dataclass(frozen=True, eq=False)
class View:
    graph: LocalGraph
    map_from_camera: Floats

    @property
    def eye_m(self) -> Floats:
        return self.map_from_camera[:3, 3]

    def points_of(self, thing: LocalObject) -> Floats:
        """(N, 3) in the map frame."""
        return transform(self.map_from_camera, thing.points_m)

    def cloud_m(self) -> Floats:
        """The depth grid as (rows, columns, 3) points in the map frame, NaN where unmeasured."""
        depth_m = np.nan if self.graph.depth_m is None else self.graph.depth_m[..., None]
        return transform(self.map_from_camera, depth_camera(self.graph.camera).rays() * depth_m)

    def free_behind_m(self, points_m: Floats) -> Floats:
        """How far the camera saw past each of the (N, 3) map points.

        Negative where something hides the point; NaN outside the image or without depth.
        """
        free_m = np.full(len(points_m), np.nan)
        if self.graph.depth_m is not None:
            camera = depth_camera(self.graph.camera)
            local_m = (points_m - self.eye_m) @ self.map_from_camera[:3, :3]
            u, v = np.rint(camera.project(local_m)).T
            inside = (u >= 0) & (u < camera.width) & (v >= 0) & (v < camera.height)
            measured_m = self.graph.depth_m[v[inside].astype(int), u[inside].astype(int)]
            free_m[inside] = measured_m - local_m[inside, 2]
        return free_m
