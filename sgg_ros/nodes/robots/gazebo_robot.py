"""The Gazebo robot, reached through either bridge."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from threading import Event, Lock

import rclpy
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile
from sensor_msgs.msg import Image

from sgg_ros.nodes.launching.gazebo_arguments import partition
from sgg_ros.nodes.runtime.endpoints import subscribe
from sgg_ros.nodes.runtime.process import in_background
from sgg_ros.simulation.gazebo import link
from sgg_ros.simulation.gazebo.robot import GazeboRobot
from sgg_ros.simulation.gazebo.server import GazeboServer
from sgg_ros.simulation.gazebo.setup import GazeboSetup


@contextmanager
def bridged_robot(namespace: str, setting: GazeboSetup, gui: bool) -> Iterator[GazeboRobot]:
    """Starts Gazebo and waits for it. It steers on a node of its own, since sim_node blocks during a step."""
    server = GazeboServer(setting, partition(namespace, os.environ), gui)
    node = rclpy.create_node(
        "sim_steering", namespace=namespace, use_global_arguments=False, start_parameter_services=False
    )
    velocities = node.create_publisher(Twist, link.VELOCITY, 1)

    def send_velocity(speed_m_s: float, turn_rad_s: float) -> None:
        velocities.publish(Twist(linear=Vector3(x=speed_m_s), angular=Vector3(z=turn_rad_s)))

    robot = GazeboRobot(setting, send_velocity, server.check)
    for kind, topic in [(Odometry, link.ODOMETRY), (Image, link.COLOR), (Image, link.DEPTH)]:
        subscribe(node, kind, topic, partial(robot.receive, topic), QoSProfile(depth=2))
    executor, steering, ended = SingleThreadedExecutor(), Lock(), Event()
    executor.add_node(node)

    def steer() -> None:
        with steering:
            while not ended.is_set():
                executor.spin_once()

    def end_with_gazebo() -> None:
        while not ended.wait(1):
            server.check()

    in_background(steer)
    try:
        robot.connect()
        in_background(end_with_gazebo)
        yield robot
    finally:
        ended.set()
        executor.create_task(lambda: None)  # `wake` alone does not make `spin_once` return
        server.close()
        with steering:
            node.destroy_node()
