"""Slowing near people never lets the robot go faster than it would have, and ends with the search."""

import pytest
import rclpy
from rclpy.parameter import Parameter
from sgg_ros.msg import NearestPerson

pytest.importorskip("nav2_msgs")
from nav2_msgs.msg import SpeedLimit
from nodes.nav2_servers import Nav2Servers
from nodes.robots.test_people_monitor import PERCENT, last, with_someone
from nodes.stand_in_robot import StandInRobot
from nodes.test_robots import QUICK, cancel, launch, under_way

BOUNDS = {"max_velocity": [0.5, 0.0, 2.0], "min_velocity": [-0.3, 0.0, -2.0]}
DISCOVERY_S = 3.5


@pytest.fixture
def robot(system):
    robot = StandInRobot(system.namespace, with_someone())
    yield robot
    robot.close()


@pytest.fixture
def zone(system):
    """A speed filter, which speaks only when its limit changes."""
    node = rclpy.create_node("global_costmap", namespace=system.namespace)
    publisher = node.create_publisher(SpeedLimit, "speed_limit", 10)
    yield lambda percent: publisher.publish(SpeedLimit(speed_limit=percent, percentage=True))
    node.destroy_node()


def start(system):
    """The limits that the planner sends, once it has seen the person."""
    reports, limits = system.listen(NearestPerson, "sgg/people"), system.listen(SpeedLimit, "speed_limit")
    launch(system, nav2=QUICK | {"stall_s": 60.0, "patience_s": 60.0})
    system.until(lambda: reports and reports[-1].risk == NearestPerson.MEDIUM)
    system.idle(DISCOVERY_S)
    return limits


def test_a_limit_is_sent_only_on_our_goals_stands_between_them_and_is_lifted_after_the_search(system, robot):
    limits = start(system)
    assert not limits
    search, goal, _ = under_way(system, robot)
    system.until(lambda: last(limits) == (PERCENT, True))

    robot.has_frames = False
    system.until(lambda: goal.end)
    system.idle(0.5)
    assert last(limits) == (PERCENT, True)
    limits.clear()
    system.idle(0.5)
    assert not limits

    cancel(system, search)
    system.until(lambda: last(limits) == (0, True))


def test_a_limit_from_before_the_launch_is_never_replaced_until_it_has_been_heard(system, robot, zone):
    zone(20.0)
    limits = start(system)
    search, _, _ = under_way(system, robot)
    system.idle(0.5)
    assert not limits
    system.says("planner_node", "not slowed near people")

    zone(80.0)
    system.until(lambda: last(limits) == (PERCENT, True))
    cancel(system, search)
    system.until(lambda: last(limits) == (80, True))


def test_a_velocity_smoother_slows_the_robot_and_is_put_back_even_after_a_kill(system, robot, zone):
    with Nav2Servers(system.namespace) as nav2:
        smoother = nav2.add("velocity_smoother", parameters=BOUNDS)

        def has(forward_m_s, backward_m_s):
            speeds = [smoother.get_parameter(name).value[0] for name in BOUNDS]
            return speeds == pytest.approx([forward_m_s, -backward_m_s])

        zone(20.0)
        limits = start(system)
        assert has(0.5, 0.3)
        search, _, _ = under_way(system, robot)
        system.until(lambda: has(0.2, 0.12))  # 42%, rounded down to 40%

        smoother.set_parameters([Parameter("max_velocity", value=[0.1, 0.0, 1.0])])
        system.until(lambda: has(0.04, 0.12))
        cancel(system, search)
        system.until(lambda: has(0.1, 0.3))

        for end in system.kill, system.interrupt:
            under_way(system, robot)
            system.until(lambda: has(0.04, 0.12))
            end("planner_node")
            if end == system.kill:
                system.respawn("planner_node")
                system.until_active("planner_node")
            system.until(lambda: has(0.1, 0.3))
        assert not limits
