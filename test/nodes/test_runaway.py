"""How far a Nav2 robot gets once something has died, with the default settings."""

import time

import pytest
from box_worlds import simulator, table

pytest.importorskip("nav2_msgs")
from nodes.stand_in_robot import StandInRobot
from nodes.test_robots import launch

HALL = [{"name": "hall", "corners_m": [[0, 0], [24, 0], [24, 2.5], [0, 2.5]]}]


@pytest.fixture
def driving(system):
    """A robot that has just been given a far goal."""
    robot = StandInRobot(system.namespace, simulator(table(23, 2), rooms=HALL))
    launch(system, nav2={"settle_s": 0.1})
    search, _ = system.send_goal("frisbee", polygon=far_end())
    system.until(lambda: robot.path_m > 1.5 and robot.goals[-1].pose.x_m > robot.sim.pose.x_m + 2)
    robot.path_m = 0.0
    yield robot, search
    robot.close()


def far_end():
    from sgg_ros.nodes.conversions.search import goal_to_msg

    return goal_to_msg("", "20,0 24,0 24,2.5 20,2.5").polygon


def test_with_a_dead_camera_it_stops_within_a_metre(system, driving):
    robot, _ = driving
    robot.has_frames = False
    system.until(lambda: robot.is_idle)
    system.idle(1)
    assert (robot.is_idle, robot.path_m < 1) == (True, True)


def test_with_a_killed_planner_it_stops_within_three_metres(system, driving):
    robot, _ = driving
    system.until(lambda: robot.path_m > 4)
    assert "abort" in [goal.end for goal in robot.goals]  # goals were replaced, with no stop between
    system.kill("planner_node")
    robot.path_m = 0.0
    system.until(lambda: robot.is_idle)
    assert robot.path_m < 3


def test_a_dead_nav2_is_reported_within_ten_seconds(system, driving):
    robot, search = driving
    robot.hang_nav2()
    died_s = time.monotonic()
    result = system.end_of(search).result
    assert (result.outcome, "has bt_navigator died" in result.message) == ("failed", True)
    assert time.monotonic() - died_s < 10
