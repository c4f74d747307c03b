"""What the search does for a robot that stops short, and for a user who rejects a find."""

import math
from dataclasses import replace

import pytest
from box_worlds import cup, perfect_look, simulator, table

from sgg_ros.errors import InputError
from sgg_ros.fusion import Fusion
from sgg_ros.search import RunningSearch, Search
from sgg_ros.search.robot import Unreachable
from sgg_ros.simulation.robot import SimulatedRobot

SLACK_M = 0.25


class ShortRobot(SimulatedRobot):
    """It looks only at its stops, and refuses its first `refusals` drives."""

    def __init__(self, sim, refusals=0):
        super().__init__(sim, lambda: perfect_look(sim), Fusion())
        self.sim, self.refusals, self.asked = sim, refusals, []

    def go_to(self, viewpoint):
        way_m = viewpoint.xy_m - self.pose.xy_m
        if (length_m := math.hypot(*way_m)) > 0:
            self.asked.append(viewpoint)
            if len(self.asked) <= self.refusals:
                raise Unreachable
        x_m, y_m = self.pose.xy_m + way_m * (1 - SLACK_M / max(length_m, SLACK_M))
        self.sim.pose = replace(viewpoint, x_m=x_m, y_m=y_m)
        self.sim.time_s += 1 + 2 * length_m
        yield from super().go_to(self.pose)


def facing_a_cup(refusals=0):
    sim = simulator(table(), cup(), start=(4, 2))
    sim.pose = replace(sim.pose, yaw_rad=math.pi / 2)
    return Search("cup", sim.map, sim.profile, slack_m=SLACK_M), ShortRobot(sim, refusals)


def test_one_second_look_is_enough_for_a_robot_that_stops_short():
    search, robot = facing_a_cup()
    result = search.run(robot)
    assert (result.outcome, len(robot.asked)) == ("found", 1)
    assert math.dist(*result.answers[0].find.seen_from_m) >= 0.5


def test_a_second_look_that_was_refused_is_not_asked_for_again():
    search, robot = facing_a_cup(refusals=1)
    assert search.run(robot).outcome == "found"
    assert math.dist(robot.asked[0].xy_m, robot.asked[1].xy_m) >= 0.5


def test_a_rejected_find_never_comes_back_and_the_pause_costs_nothing():
    search, robot = facing_a_cup()
    running = RunningSearch(search, robot)
    running.run()
    with pytest.raises(InputError, match="no find of book"):
        running.beliefs.reject(["book"])
    robot.sim.time_s += 10_000
    running.beliefs.reject()
    assert (running.run().outcome, running.beliefs.latest_find) == ("not_found", None)
