"""Gazebo's topics in ROS, for a computer without ros_gz_bridge. Both read sim/bridge.yaml."""

import os
from array import array
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from geometry_msgs.msg import Twist
from rclpy.node import Node
from rclpy.qos import QoSProfile

from sgg_ros.nodes.launching.gazebo_arguments import partition
from sgg_ros.nodes.runtime.endpoints import subscribe
from sgg_ros.nodes.runtime.parameters import read_parameters
from sgg_ros.nodes.runtime.process import in_background
from sgg_ros.settings import Settings
from sgg_ros.simulation.gazebo.link import TABLE, VELOCITY, GazeboLink


class BridgeNode:
    """Passes Gazebo's sensors to ROS, and ROS's velocities to Gazebo."""

    def __init__(self, node: Node) -> None:
        read_parameters(node, Settings)
        self._link = GazeboLink(partition(node.get_namespace(), os.environ))
        kinds = {
            row["ros_topic_name"]: row["ros_type_name"] for row in TABLE if row["direction"] == "GZ_TO_ROS"
        }
        self._publishers = {name: node.create_publisher(_kind(kinds[name]), name, 5) for name in kinds}
        subscribe(node, Twist, VELOCITY, self._on_velocity, QoSProfile(depth=1))
        in_background(self._publish_forever)

    def close(self) -> None:
        self._link.close()

    def deactivate(self) -> None:
        self._link.send_velocity(0.0, 0.0)

    def _on_velocity(self, twist: Twist) -> None:
        self._link.send_velocity(twist.linear.x, twist.angular.z)

    def _publish_forever(self) -> None:
        for topic, fields in self._link.messages():
            publisher = self._publishers[topic]
            publisher.publish(_filled(publisher.msg_type(), fields))


def _kind(name: str) -> Any:
    package, _, kind = name.split("/")
    return getattr(import_module(f"{package}.msg"), kind)


def _filled(message: Any, fields: SimpleNamespace) -> Any:
    for name, value in vars(fields).items():
        if isinstance(value, SimpleNamespace):
            _filled(getattr(message, name), value)
        else:
            setattr(message, name, array("B", value) if isinstance(value, bytes) else value)
    return message
