"""A world as triangles that rays can hit."""

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.sensing.camera import Camera
from sgg_ros.simulation.geometry import building
from sgg_ros.simulation.geometry.mesh import Mesh
from sgg_ros.simulation.geometry.placement import place_things
from sgg_ros.simulation.geometry.ray_caster import Hits, RayCaster
from sgg_ros.simulation.world import World


class Scene:
    """All of a world's triangles. `owner` is each face's index in `bodies`, or larger for the building."""

    def __init__(self, world: World) -> None:
        self.bodies = place_things(world)
        self.walls = tuple(building.walls(world))
        shell = Mesh(building.floors_and_ceilings(world).parts + building.free_walls(world).parts)
        meshes = [*(body.mesh for body in self.bodies), *self.walls, shell]
        self.mesh = Mesh(tuple(part for mesh in meshes for part in mesh.parts))
        self.owner = np.repeat(np.arange(len(meshes), dtype=np.int32), [mesh.face_count for mesh in meshes])
        self.caster = RayCaster(np.vstack([mesh.triangles_m for mesh in meshes]))

    def cast(self, map_from_camera: Floats, rays: Floats) -> Hits:
        """Cast (..., 3) rays given in the camera frame. Where their z is 1, reach is depth."""
        return self.caster.cast(map_from_camera[:3, 3], rays @ map_from_camera[:3, :3].T.astype(np.float32))

    def depth_m(self, camera: Camera, map_from_camera: Floats) -> Floats:
        return self.cast(map_from_camera, camera.rays()).reach
