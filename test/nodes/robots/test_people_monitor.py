"""planner_node on a stand-in robot that stands at (1, 1), facing someone whose front is at x = 2.3."""

import math

import pytest
from box_worlds import box, cup, simulator, table
from sgg_ros.msg import NearestPerson

pytest.importorskip("nav2_msgs")
from nav2_msgs.msg import SpeedLimit
from nodes.stand_in_robot import StandInRobot
from nodes.test_robots import QUICK, ROOM, cancel, launch, under_way

from sgg_ros.sensing.poses import Pose2D

# 1.1 m from its rim, which is 0.3 m into the 1.7 m over which the limit rises from 30 to 100.
PERCENT = pytest.approx(30 + 70 * 0.3 / 1.7, abs=1)


def room(*people):
    sim = simulator(table(3.8, 3.3), cup(3.8, 3.1), *people, rooms=ROOM)
    sim.pose = Pose2D(1, 1, 0)
    return sim


def with_someone():
    return room(box("person", 2.5, 1, [0.4, 0.4, 1.7]))


def last(limits):
    return limits and (limits[-1].speed_limit, limits[-1].percentage)


@pytest.fixture
def robot(system):
    robot = StandInRobot(system.namespace, room())
    yield robot
    robot.close()


def test_the_robot_is_slowed_and_keeps_clear_while_someone_is_near_and_no_longer(system, robot):
    reports, limits = system.listen(NearestPerson, "sgg/people"), system.listen(SpeedLimit, "speed_limit")
    launch(system, nav2=QUICK | {"stall_s": 60.0})
    system.until(lambda: reports and reports[-1].risk == NearestPerson.LOW)
    assert (reports[-1].distance_m, limits) == (math.inf, [])

    robot.sim = with_someone()
    system.until(lambda: reports[-1].risk == NearestPerson.MEDIUM)
    assert reports[-1].distance_m == pytest.approx(1.1, abs=0.02)
    assert (reports[-1].position.x, reports[-1].header.frame_id) == (pytest.approx(2.3, abs=0.2), "map")

    search, _, _ = under_way(system, robot)
    system.until(lambda: last(limits) == (PERCENT, True))

    robot.sim = room()
    system.until(lambda: last(limits) == (0, True))
    limits.clear()
    system.idle(0.3)
    assert not limits
    cancel(system, search)

    robot.sim, robot.goals = with_someone(), []
    system.until(lambda: reports[-1].risk == NearestPerson.MEDIUM)
    assert system.search("cup", 120).result.outcome == "found"
    drives = [goal.pose for goal in robot.goals if math.dist(goal.pose.xy_m, (1, 1)) > 0.01]
    assert min(math.dist(pose.xy_m, (2.3, 1)) for pose in drives) > 1.0

    robot.sim.pose = Pose2D(1.5, 1, 0)
    under_way(system, robot)
    system.until(lambda: last(limits) == (30, True) and reports[-1].risk == NearestPerson.HIGH)
    system.interrupt("planner_node")
    system.until(lambda: last(limits) == (0, True))
