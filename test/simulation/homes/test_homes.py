import json
import subprocess
import sys
from functools import cache
from itertools import combinations

import numpy as np
import pytest

from sgg_ros.errors import InputError
from sgg_ros.files import DATA
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.settings import read_yaml
from sgg_ros.simulation.furniture import catalogue
from sgg_ros.simulation.geometry.ray_caster import RayCaster
from sgg_ros.simulation.homes import generate_home
from sgg_ros.simulation.homes.small_things import FLOOR, place_weights
from sgg_ros.simulation.homes.stock import stock
from sgg_ros.simulation.simulator import Simulator
from sgg_ros.simulation.world import World
from sgg_ros.training.housekeep import weigh_places

home = cache(generate_home)
SEEDS = range(16)


@pytest.fixture(scope="module", params=[1, 2, 5])
def robot(request):
    return Simulator(home(request.param), RobotProfile())


def room_at(world, position_m):
    (room,) = (room for room in world.rooms if room.contains(np.array(position_m)))
    return room


def write_rankings(folder, votes):
    """Every object has the same votes."""
    objects = list(stock().small_things)
    ranks = [[row] * len(objects) for row in votes.values()]
    rankings = {"objects": objects, "room_receptacles": list(votes), "ranks": ranks}
    (folder / "human_ranks.json").write_text(json.dumps(rankings))


def test_the_command_writes_the_same_home_in_another_process(tmp_path):
    out = tmp_path / "home.yaml"
    command = [
        sys.executable,
        "-m",
        "sgg_ros.cli",
        "world",
        "generate",
        "--seed",
        "1",
        "--out",
        out,
        "--json",
    ]
    printed = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    assert read_yaml(World, out) == home(1)
    assert printed["rooms"] == [room.name for room in home(1).rooms]


def test_homes_differ_and_each_has_the_essentials():
    assert len({home(seed).rooms for seed in SEEDS}) == len(SEEDS)
    counts = {len(home(seed).rooms) for seed in SEEDS}
    assert (min(counts), max(counts)) == (4, 10)
    for world in map(home, SEEDS):
        assert len({room.name for room in world.rooms}) == len(world.rooms)
        labels = {thing.label for thing in world.things}
        assert labels >= {"bed", "couch", "oven", "refrigerator", "sink", "toilet", "tv"}


def test_every_model_is_installed():
    pieces = [*stock().furniture.values(), *stock().small_things.values()]
    assert {keys["model"] for piece in pieces for keys in piece.models} <= set(catalogue())


def test_the_robot_can_drive_through_every_door(robot):
    for door in robot.world.doors:
        assert robot.drive(Pose2D(*door.position_m)) is not None


def test_the_robot_can_reach_every_room(robot):
    random = np.random.default_rng(0)
    reached = {room_at(robot.world, robot.random_pose(random).xy_m + 1e-4).name for _ in range(600)}
    assert reached == {room.name for room in robot.world.rooms}


def test_things_cut_neither_each_other_nor_the_walls(robot):
    for a, b in combinations(robot.scene.bodies, 2):
        if not (a.thing.name and b.thing.rests_on == a.thing.name):
            assert (2 * abs(np.subtract(a.position, b.position)) > np.add(a.size, b.size) - 1e-3).any()
    for body in robot.scene.bodies:
        outline_m, (low_m, high_m) = room_at(robot.world, body.thing.position_m).outline_m, body.mesh.bounds_m
        assert (low_m[:2] >= outline_m.min(axis=0) + 0.05).all()
        assert (high_m[:2] <= outline_m.max(axis=0) - 0.05).all()


def test_small_things_have_a_surface_just_under_them(robot):
    named = {body.thing.name: body for body in robot.scene.bodies}
    for body in robot.scene.bodies:
        if body.thing.rests_on:
            underside_m = np.subtract(body.position, (0, 0, body.size[2] / 2 - 0.005))
            caster = RayCaster(named[body.thing.rests_on].mesh.triangles_m)
            assert caster.cast(underside_m[None], np.array([0, 0, -1.0])).reach[0] < 0.05, body.thing


def test_small_things_lie_only_where_housekeep_finds_them_plausible():
    objects = {
        keys["model"] + piece.label: name
        for name, piece in stock().small_things.items()
        for keys in piece.models
    }
    count = 0
    for world in map(home, SEEDS):
        for thing in world.things:
            if name := objects.get(f"{thing.model}{thing.label}"):
                kind = stock().rooms[room_at(world, thing.position_m).name.rstrip(" 1234")]
                support = thing.rests_on and stock().furniture[thing.rests_on.split("/")[1].rstrip(" 1234")]
                place = f"{kind.housekeep}|{support.receptacle if support else FLOOR}"
                assert name in place_weights().tidy.get(place, {}) | place_weights().untidy.get(place, {})
                count += 1
    assert 2 <= count / sum(len(home(seed).rooms) for seed in SEEDS) <= 4


def test_weights_leave_out_implausible_and_closed_places(tmp_path):
    votes = {
        "kitchen|counter": [1, 2, -1, 0],
        "kitchen|table": [1, 1, 0, 0],
        "kitchen|fridge": [1, 2, -3, -3],
    }
    write_rankings(tmp_path, votes)
    weights = weigh_places(tmp_path)
    assert list(weights.tidy) == list(weights.untidy) == ["kitchen|counter"]
    assert weights.tidy["kitchen|counter"]["mug"] == (1 + 1 / 2) / 4 * (2 / 4)
    assert weights.untidy["kitchen|counter"]["mug"] == 1 / 4 * (1 / 4)
    assert weights.closed_share == 0.5


def test_ragged_rankings_are_refused_by_name(tmp_path):
    write_rankings(tmp_path, {"kitchen|counter": [1, 2], "kitchen|table": [1]})
    with pytest.raises(InputError, match=r"human_ranks\.json"):
        weigh_places(tmp_path)


def test_the_shipped_weights_are_those_of_the_public_data(public_data):
    shipped = json.loads((DATA / "home_weights.json").read_text())
    assert weigh_places(public_data / "housekeep").model_dump() == shipped
