"""Gazebo for a program without ROS."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from uuid import uuid4

from sgg_ros.simulation.gazebo.link import GazeboLink
from sgg_ros.simulation.gazebo.programs import private_environment
from sgg_ros.simulation.gazebo.robot import GazeboRobot
from sgg_ros.simulation.gazebo.server import GazeboServer
from sgg_ros.simulation.gazebo.setup import GazeboSetup


@contextmanager
def robot_in_gazebo(setup: GazeboSetup) -> Iterator[GazeboRobot]:
    environment = private_environment(uuid4().hex)
    with (
        closing(GazeboServer(setup, environment)) as server,
        ThreadPoolExecutor(1) as thread,
        closing(GazeboLink(environment)) as link,
    ):

        def check() -> None:
            server.check()
            if listening.done():
                listening.result()

        def listen() -> None:
            for topic, message in link.messages():
                robot.receive(topic, message)

        robot = GazeboRobot(setup, link.send_velocity, check)
        listening = thread.submit(listen)
        robot.connect()
        yield robot
