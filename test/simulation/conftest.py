from pathlib import Path

import pytest
import yaml

from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.simulator import Simulator
from sgg_ros.simulation.world import load_world


@pytest.fixture
def sample():
    """A robot in the frozen sample world."""
    return Simulator(load_world(Path(__file__).with_name("world_v1.yaml")), RobotProfile())


@pytest.fixture
def apartment():
    return Simulator(load_world(None), RobotProfile())


@pytest.fixture
def hall(tmp_path):
    """Builds a 6 x 4 m room from a file, with the robot at (1, 2) facing x and the given keys changed."""

    def build(profile=None, **changes):
        room = {"name": "hall", "corners_m": [[0, 0], [6, 0], [6, 4], [0, 4]]}
        world = {"format_version": 1, "rooms": [room], "start": {"position_m": [1, 2]}, **changes}
        path = tmp_path / "hall.yaml"
        path.write_text(yaml.safe_dump(world, sort_keys=False))
        return Simulator(load_world(path), profile or RobotProfile(image_width=640, image_height=480))

    return build
