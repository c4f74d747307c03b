"""A world as one kind of robot meets it: all that stays the same from one episode to the next."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy.sparse.csgraph import connected_components

from sgg_ros.arrays import Floats
from sgg_ros.graph.scene_graph import Vector
from sgg_ros.sensing.floor_plan import FloorPlan
from sgg_ros.sensing.occupancy import OccupancyMap
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation import maps
from sgg_ros.simulation.geometry.scene import Scene
from sgg_ros.simulation.world import World

_ABOVE_CAMERA_M = 0.05  # how far the robot's top is above its camera; chosen

scene_of = lru_cache(maxsize=2)(Scene)


@dataclass(frozen=True)
class TrueObject:
    """A labelled thing as it really is: the centre and sides of its box along the map's axes."""

    label: str
    position: Vector
    size: Vector


class Site:
    """A world's scene, maps and truth for one robot. `site_of` shares these, so change nothing."""

    def __init__(self, world: World, profile: RobotProfile) -> None:
        self.world, self.profile = world, profile
        height_m, start_m = profile.camera_height_m + _ABOVE_CAMERA_M, world.start.pose.xy_m
        if height_m > world.ceiling_m:
            raise world.mistake("ceiling_m", f"too low for a camera {profile.camera_height_m} m up")
        self._floor = maps.bare_floor(world)
        self.scene = scene_of(world)
        self.floor_plan = FloorPlan(maps.body_map(self.scene, self._floor, height_m), profile.radius_m)
        if not self.floor_plan.fits(start_m):
            x_m, y_m = self.floor_plan.nodes_m[self.floor_plan.nearest_node(start_m)]
            raise world.mistake(
                "start",
                f"a robot of radius {profile.radius_m} m at {list(world.start.position_m)} is in furniture, "
                f"in a wall or outside; the nearest free place is [{x_m:.2f}, {y_m:.2f}]",
            )
        self.truth = tuple(
            TrueObject(body.thing.label, body.position, body.size)
            for body in self.scene.bodies
            if body.thing.label
        )

    @cached_property
    def map(self) -> OccupancyMap:
        return maps.lidar_map(self.scene, self._floor, self.world.start.pose)

    @cached_property
    def reachable_m(self) -> Floats:
        """The (N, 2) nodes of the floor plan that are joined to the world's start."""
        _, region = connected_components(self.floor_plan.edges_m, connection="strong")
        start = self.floor_plan.nearest_node(self.world.start.pose.xy_m)
        return np.asarray(self.floor_plan.nodes_m[region == region[start]])


site_of = lru_cache(maxsize=2)(Site)
