"""An earlier tour of a world, and what has moved since."""

from random import Random

import numpy as np

from sgg_ros.config import Config
from sgg_ros.evaluation.fusion.walk import tour
from sgg_ros.evaluation.search.targets import small_things
from sgg_ros.fusion import Fusion
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.graph.view import View
from sgg_ros.simulation.homes.moving import moved_by_habit
from sgg_ros.simulation.oracle import Oracle
from sgg_ros.simulation.simulator import Simulator
from sgg_ros.simulation.world import World

MOVED_SHARE = 0.3  # of the small things, between the tour and the search


def remember(world: World, seed: int, config: Config) -> SceneGraph:
    """The fused graph of a look around every room."""
    simulator, fusion = Simulator(world, config.robot), Fusion(config.fusion)
    # No search has this seed, so none repeats the tour's detector errors.
    oracle = Oracle(simulator, -1 - seed, config.perception)
    fusion.set_map(simulator.map)
    for _ in tour(simulator, np.random.default_rng(seed)):
        fusion.update(View(oracle.local_graph(), simulator.map_from_camera))
    return fusion.graph()


def after_a_while(world: World, random: Random) -> World:
    for thing in small_things(world):
        if random.random() < MOVED_SHARE:
            world = moved_by_habit(world, thing, random) or world
    return world
