"""What `sgg-ros doctor --robot` says of Nav2's servers and of its costmap."""

import re

import pytest
import yaml
from docs.manual import ROOT
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

pytest.importorskip("nav2_msgs")
from nodes.nav2_servers import Nav2Servers
from nodes.test_robots import command, outcome, stand_in
from sensing.recordings import scene

from sgg_ros.nodes.conversions.geometry import link_to_msg, stamp_to_msg
from sgg_ros.nodes.runtime.endpoints import LATCHED

LIDAR_ONLY = {
    "plugins": ["obstacle_layer", "inflation_layer"],
    "obstacle_layer.observation_sources": "scan",
    "obstacle_layer.scan.data_type": "LaserScan",
    "obstacle_layer.scan.topic": "scan",
}


def flat(values, prefix=""):
    if not isinstance(values, dict):
        return {prefix[:-1]: values}
    return {
        name: leaf for key, value in values.items() for name, leaf in flat(value, f"{prefix}{key}.").items()
    }


def documented():
    [snippet] = re.findall(r"```yaml\n(local_costmap:.*?)```", (ROOT / "docs/robots.md").read_text(), re.S)
    return LIDAR_ONLY | flat(yaml.safe_load(snippet)["local_costmap"]["local_costmap"]["ros__parameters"])


def check(system, name):
    _, report = outcome(command(system, "doctor", "--wait-s", "6"))
    return next(each for each in report["checks"] if each["name"] == name)


@pytest.mark.parametrize(
    ("states", "detail"),
    [
        ({}, "no node of Nav2 is there"),
        (
            {"controller_server": "inactive", "bt_navigator": "unconfigured"},
            "failed to start: controller_server is inactive, bt_navigator is unconfigured",
        ),
        ({"controller_server": "active"}, "though Nav2 is running (controller_server)"),
    ],
)
def test_a_nav2_that_failed_to_start_is_told_from_one_that_is_absent(system, states, detail):
    with Nav2Servers(system.namespace) as nav2:
        for name, state in states.items():
            nav2.add(name, state)
        found = check(system, "nav2")
    assert (found["ok"], detail in found["detail"]) == (False, True), found


@pytest.mark.parametrize(
    ("changes", "lidar_m", "is_ok", "detail"),
    [
        (
            None,
            0.3,
            False,
            "the camera is 1.00 m up, but local_costmap/local_costmap sees nothing above 0.30 m",
        ),
        (None, 0.95, True, "as low as the lidar"),
        ({}, 0.3, True, "depth marks obstacles"),
        ({"depth_layer.z_resolution": 0.05}, 0.3, False, "nothing above 0.80 m"),
    ],
)
def test_a_robot_that_is_taller_than_its_lidar_needs_depth_in_the_costmap(
    system, changes, lidar_m, is_ok, detail
):
    robot = stand_in(system)
    try:
        with Nav2Servers(system.namespace) as nav2:
            parameters = LIDAR_ONLY if changes is None else documented() | changes
            nav2.add("local_costmap/local_costmap", parameters=parameters)
            lidar = nav2.add("lidar")
            link = link_to_msg("base_link", "laser", scene.shifted(z=lidar_m), stamp_to_msg(0))
            lidar.create_publisher(TFMessage, "tf_static", LATCHED).publish(TFMessage(transforms=[link]))
            scans = lidar.create_publisher(LaserScan, "scan", 1)
            lidar.create_timer(0.1, lambda: scans.publish(LaserScan(header=Header(frame_id="laser"))))
            found = check(system, "costmap")
    finally:
        robot.close()
    assert (found["ok"], found["needed"], detail in found["detail"]) == (is_ok, True, True), found
