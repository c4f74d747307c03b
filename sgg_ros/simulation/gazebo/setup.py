"""What Gazebo is started with: a world, its map, and a robot somewhere in it."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.sparse.csgraph import connected_components

from sgg_ros.errors import InputError
from sgg_ros.sensing.floor_plan import FloorPlan
from sgg_ros.sensing.map_file import read_map
from sgg_ros.sensing.occupancy import OccupancyMap
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.simulator import Simulator
from sgg_ros.simulation.site import Site, site_of


@dataclass(frozen=True)
class GazeboSetup:
    """A `world` (an SDF file or a site), the planner's `map`, the `floor_plan` to drive on, and the robot."""

    world: Path | Site
    map: OccupancyMap
    floor_plan: FloorPlan
    profile: RobotProfile
    start: Pose2D

    @classmethod
    def of(cls, simulator: Simulator) -> "GazeboSetup":
        site = site_of(simulator.world, simulator.profile)
        return cls(site, site.map, site.floor_plan, site.profile, simulator.pose)


def own_setup(world: Path, map_file: Path, start: str, profile: RobotProfile) -> GazeboSetup:
    """The setup for a user's world. `start` is "x y" or "x y degrees", or empty for near the origin."""
    occupancy = read_map(map_file)
    floor_plan = FloorPlan(occupancy, profile.radius_m)
    wanted = _pose(start or "0 0")
    if not start:
        # Not in a pocket that a stray beam of the lidar has left.
        _, region = connected_components(floor_plan.edges_m)
        nodes_m = floor_plan.nodes_m[region == np.bincount(region).argmax()]
        wanted = Pose2D(*nodes_m[np.hypot(*nodes_m.T).argmin()].tolist())
    if not floor_plan.fits(wanted.xy_m):
        x_m, y_m = floor_plan.nodes_m[floor_plan.nearest_node(wanted.xy_m)]
        raise InputError(f"start: {map_file} has no room at {start}; the nearest is {x_m:.2f} {y_m:.2f}")
    return GazeboSetup(world, occupancy, floor_plan, profile, wanted)


def _pose(text: str) -> Pose2D:
    try:
        x_m, y_m, *rest = numbers = [float(word) for word in text.strip("[]() ").replace(",", " ").split()]
    except ValueError:
        numbers = []
    if len(numbers) not in (2, 3) or not all(abs(number) < 1e6 for number in numbers):
        raise InputError(f"start: {text!r} is not x and y in metres, and perhaps a heading in degrees")
    return Pose2D(x_m, y_m, math.radians(sum(rest)))
