from random import Random

import pytest
from research.commands import run
from saved_homes import FLAT, saved_graph

from sgg_ros.graph.graph_file import save_graph
from sgg_ros.research.room_graph import room_graphs
from sgg_ros.research.similar_homes import home_like
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.simulator import Simulator
from sgg_ros.simulation.world import load_world

ROOMS = [room for room, _ in room_graphs(saved_graph(FLAT))]


def test_a_home_has_what_its_room_graphs_say_and_can_be_driven_through():
    home, left_out = home_like(ROOMS, Random(0))
    assert [room.name for room in home.rooms] == ["living room", "kitchen", "bedroom", "bathroom"]
    assert left_out == {"keyboard": 1}
    named = {thing.name: thing.label for thing in home.things}
    supports = {thing.label: named[thing.rests_on] for thing in home.things if thing.rests_on}
    assert supports == {"remote": "couch", "cup": "dining table", "teddy bear": "bed"} | dict.fromkeys(
        ["banana", "bowl", "book"]
    )
    robot = Simulator(home, RobotProfile())
    assert all(robot.drive(Pose2D(*door.position_m)) is not None for door in home.doors)


@pytest.mark.parametrize("rooms", [[{"bolt": []}], [{"toilet": []}] * 20, [{"oven": []}]])
def test_any_rooms_make_a_home(rooms):
    home, _ = home_like([room for room, _ in room_graphs(saved_graph(rooms))], Random(0))
    assert len(home.rooms) == min(len(rooms), 12) + 1
    assert len(home.doors) >= len(home.rooms) - 1


def test_generated_homes_resemble_the_graphs_and_repeat_by_seed(tmp_path):
    graphs = tmp_path / "a.json", tmp_path / "b.json"
    for path in graphs:
        save_graph(saved_graph(FLAT), path)
    homes = []
    for seed in 1, 1, 2:
        printed = run("world", "generate", "--like", *graphs, "--seed", seed, "--out", tmp_path / "home.yaml")
        homes.append(load_world(tmp_path / "home.yaml"))
        own = {label for room in ROOMS for label in room.labels}
        assert len(printed["labels"]) >= 10
        assert set(printed["labels"]) <= own
    assert homes[0] == homes[1] != homes[2]
