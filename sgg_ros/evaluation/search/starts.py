"""Where a search starts."""

import math
from random import Random

import numpy as np

from sgg_ros.config import Config
from sgg_ros.evaluation.search.targets import label_of
from sgg_ros.evaluation.search.trial import Trial
from sgg_ros.evaluation.search.visibility import ThingVisibility
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.site import site_of
from sgg_ros.simulation.world import World

_STARTS = 60  # random poses, of which the first that hides the target is taken


def trial_with_start(seed: int, name: str, world: World, target: str, config: Config) -> Trial | None:
    """A trial with a start from which the target is hidden; None if it has no such start or no clear view.

    It is drawn for the default camera, so that robots with other cameras get the same trials.
    """
    random = Random(f"start {seed}")
    usual, own = site_of(world, RobotProfile(radius_m=config.robot.radius_m)), site_of(world, config.robot)
    drawn = [(random.choice(usual.reachable_m), random.uniform(-math.pi, math.pi)) for _ in range(_STARTS)]
    starts = [Pose2D(float(x_m), float(y_m), yaw_rad) for (x_m, y_m), yaw_rad in drawn]
    starts = [start for start in starts if own.floor_plan.fits(start.xy_m)]
    body = next((index for index, thing in enumerate(world.things) if label_of(thing) == target), None)
    if not starts:
        return None
    if body is None:
        return Trial(seed, name, world, target, starts[0], 0.0, in_sight=False)

    visibility, spots_m = ThingVisibility(usual, body), np.array([start.xy_m for start in starts])
    hidden = visibility.visible(spots_m) == 0
    if not hidden.any():  # In one open room, it can only be behind the robot.
        hidden = visibility.visible(spots_m, np.array([start.yaw_rad for start in starts])) == 0
    start = starts[int(hidden.argmax())]
    if not hidden.any() or (usual_m := visibility.shortest_m(start.xy_m)) is None:
        return None
    own_m = usual_m if own is usual else ThingVisibility(own, body).shortest_m(start.xy_m)
    shortest_m = usual_m if own_m is None else own_m
    return Trial(seed, name, world, target, start, shortest_m, in_sight=own_m is not None)
