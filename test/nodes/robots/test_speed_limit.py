import math

import rclpy
from nav2_msgs.msg import SpeedLimit
from nodes.robots.test_people_monitor import last
from nodes.robots.test_speed_governor import zone  # noqa: F401

from sgg_ros.nodes.robots.speed_limit import SpeedLimiter


def test_a_speed_limit_that_is_no_speed_does_not_take_the_place_of_ours(system, tmp_path):
    limiter = SpeedLimiter(system.node, 0.5, tmp_path / "note.json")
    heard, theirs = system.listen(SpeedLimit, "speed_limit"), system.publisher(SpeedLimit, "speed_limit")
    for count, value in enumerate([math.nan, -1.0], 1):
        theirs.publish(SpeedLimit(percentage=True, speed_limit=value))
        system.until(lambda count=count: len(heard) == 2 * count - 1)
        system.idle(0.1)
        limiter.limit(30)
        system.until(lambda count=count: len(heard) == 2 * count)
        assert heard[-1].speed_limit == 30


def test_another_limit_is_never_raised_and_is_put_back_even_by_a_successor(system):
    note = system.folder / "note.json"
    limiter, others = SpeedLimiter(system.node, 0.5, note), system.publisher(SpeedLimit, "speed_limit")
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
        sent(lambda t=theirs: others.publish(SpeedLimit(speed_limit=t[0], percentage=t[1])))
        assert sent(lambda: limiter.limit(40)) == both
        assert sent(lambda: limiter.limit(100)) == theirs
    assert not note.exists()

    sent(lambda: others.publish(SpeedLimit(speed_limit=80.0, percentage=True)))
    sent(lambda: limiter.limit(40))
    assert sent(lambda: SpeedLimiter(system.node, 0.5, note).limit(100)) == (80, True)

    sent(lambda: limiter.limit(100))
    sent(lambda: others.publish(SpeedLimit(speed_limit=20.0, percentage=True)))
    assert sent(lambda: SpeedLimiter(system.node, 0.5, note).limit(90)) == (20, True)


def test_a_simulation_that_drives_through_nav2_keeps_off_the_real_limit(system):
    renaming = ["--ros-args", "-r", "navigate_to_pose:=sim/navigate_to_pose"]
    node = rclpy.create_node("simulated", namespace=system.namespace, cli_args=renaming)
    SpeedLimiter(node, 0.5, system.folder / "note.json")
    assert [each.topic_name for each in node.publishers if each.msg_type is SpeedLimit] == [
        f"/{system.namespace}/sim/speed_limit"
    ]
    node.destroy_node()


def test_a_limit_that_crosses_our_last_message_is_sent_again(system, zone):  # noqa: F811
    limiter, limits = (
        SpeedLimiter(system.node, 0.5, system.folder / "note"),
        system.listen(SpeedLimit, "speed_limit"),
    )
    system.until(lambda: zone(80.0) or limits)
    system.idle(0.1)
    limiter.limit(40)
    zone(20.0)
    limiter.limit(100)  # it has yet to hear the 20
    system.idle(0.1)
    limits.clear()
    limiter.limit(100)
    assert system.until(lambda: last(limits), 5) == (20, True)
