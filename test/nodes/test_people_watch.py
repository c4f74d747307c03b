"""planner_node on a stand-in robot that stands at (1, 1), facing someone whose front is at x = 2.3."""

import math

import pytest
import rclpy
from box_worlds import box, cup, simulator, table
from sgg_ros.msg import NearestPerson

pytest.importorskip("nav2_msgs")
from nav2_msgs.msg import SpeedLimit
from nodes.stand_in_robot import StandInRobot
from nodes.test_robots import QUICK, ROOM, cancel, launch, under_way

from sgg_ros.nodes.robots.speed_limit import SpeedLimiter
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


def test_another_limit_is_never_raised_and_is_put_back_even_by_a_successor(system):
    note = system.folder / "note.json"
    limiter, zone = SpeedLimiter(system.node, 0.5, note), system.publisher(SpeedLimit, "speed_limit")
    limits = system.listen(SpeedLimit, "speed_limit")

    def sent(act):
        limits.clear()
        act()
        system.until(lambda: limits)
        system.idle(0.1)
        return last(limits)

    for theirs, both in [
        ((20.0, True), (20, True)),
        ((80.0, True), (40, True)),
        ((0.1, False), (0.1, False)),
        ((0.4, False), (0.2, False)),
        ((0.0, False), (40, True)),
    ]:
        sent(lambda t=theirs: zone.publish(SpeedLimit(speed_limit=t[0], percentage=t[1])))
        assert sent(lambda: limiter.limit(40)) == both
        assert sent(lambda: limiter.limit(100)) == theirs
    assert not note.exists()

    sent(lambda: zone.publish(SpeedLimit(speed_limit=80.0, percentage=True)))
    sent(lambda: limiter.limit(40))
    assert sent(lambda: SpeedLimiter(system.node, 0.5, note).limit(100)) == (80, True)

    sent(lambda: limiter.limit(100))
    sent(lambda: zone.publish(SpeedLimit(speed_limit=20.0, percentage=True)))
    assert sent(lambda: SpeedLimiter(system.node, 0.5, note).limit(90)) == (20, True)


def test_a_simulation_that_drives_through_nav2_keeps_off_the_real_limit(system):
    renaming = ["--ros-args", "-r", "navigate_to_pose:=sim/navigate_to_pose"]
    node = rclpy.create_node("simulated", namespace=system.namespace, cli_args=renaming)
    SpeedLimiter(node, 0.5, system.folder / "note.json")
    assert [each.topic_name for each in node.publishers if each.msg_type is SpeedLimit] == [
        f"/{system.namespace}/sim/speed_limit"
    ]
    node.destroy_node()
