"""The built-in simulator: making and loading a home, a frame, the oracle, a drive, and drawing a trial."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from sgg_ros.config import Config
from sgg_ros.errors import InputError
from sgg_ros.evaluation.bench.measure import Row, Timing, times_of
from sgg_ros.evaluation.bench.setup import BenchSetup
from sgg_ros.evaluation.search.suites import SUITES, check_suite, draw_trial
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.homes import generate_home
from sgg_ros.simulation.oracle import Oracle
from sgg_ros.simulation.simulator import Simulator
from sgg_ros.simulation.world import load_world

_SEEDS = range(1000, 1010)  # of the timed homes
_POSES = 30  # timed frames and drives
_TRIALS = 3  # timed for each suite


def simulator(setup: BenchSetup) -> Iterator[Row]:
    load = partial(Simulator, profile=RobotProfile())
    homes = list(map(generate_home, _SEEDS))
    yield Row("generate_home", Timing.of(times_of(generate_home, _SEEDS)))
    # The first round converts the furniture.
    yield Row("Simulator(home)", Timing.of(times_of(load, homes * 2)[len(homes) :]))

    robot, random = load(load_world(None)), np.random.default_rng(1000)
    oracle, poses = Oracle(robot), [robot.random_pose(random) for _ in range(1 + _POSES)]
    yield Row("planning a drive()", Timing.of(times_of(robot.drive, poses)[1:]))
    for name, look in ("frame()", robot.frame), ("Oracle.local_graph()", oracle.local_graph):
        times_s = []
        for robot.pose in poses:
            times_s += times_of(lambda call: call(), [look])
        yield Row(name, Timing.of(times_s[1:]))

    for suite in SUITES:
        try:
            check_suite(suite)
        except InputError as error:
            yield Row(f"a trial of {suite}", notes={"skipped": str(error)})
            continue
        draw = partial(draw_trial, suite, config=Config())
        yield Row(f"a trial of {suite}", Timing.of(times_of(draw, _SEEDS[:_TRIALS])))
