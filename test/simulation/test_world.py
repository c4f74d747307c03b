import math
import re
from pathlib import Path

import numpy as np
import pytest

from sgg_ros.errors import InputError
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.simulator import Simulator
from sgg_ros.simulation.world import Door, Room, Start, Thing, World, load_world, save_world

DOCS = (Path(__file__).parents[2] / "docs/simulator.md").read_text(encoding="utf-8")
BOX = {"size_m": [1, 1, 0.5], "position_m": [4, 2]}
CUP = {"size_m": [0.1, 0.1, 0.1], "position_m": [4, 2]}
ROOM = {"name": "hall", "corners_m": [[0, 0], [6, 0], [6, 4], [0, 4]]}


def test_a_stored_world_of_format_1_keeps_its_meaning(sample):
    assert sample.world.floor_area_m2 == pytest.approx(4 * 3 + 2 * 1 + 3 * 3 + 2 * 3)
    assert sample.pose == Pose2D(1, 1, math.pi / 2)
    # The catalogue gives the table as 140 x 90 x 75 cm.
    assert {thing.label: (*thing.position, *thing.size) for thing in sample.truth} == {
        "dining table": pytest.approx((5.8, 0.8, 0.375, 1.4, 0.9, 0.75), abs=0.003),
        "book": pytest.approx((3, 1.2, 0.52, 0.2, 0.15, 0.04), abs=0.003),
        "banana": pytest.approx((5.8, 0.8, 0.775, 0.1, 0.2, 0.05), abs=0.003),
    }


def test_the_example_in_the_docs_is_a_working_world(tmp_path):
    path = tmp_path / "example.yaml"
    path.write_text(re.search(r"```yaml\n(.*?)```", DOCS, re.DOTALL)[1])
    simulator = Simulator(load_world(path), RobotProfile())
    assert [thing.label for thing in simulator.truth] == ["dining table", "cup", "banana"]
    assert simulator.drive(Pose2D(5, 2.2)) is not None


@pytest.mark.parametrize("section", [World, Room, Door, Thing, Start])
def test_the_docs_name_every_key(section):
    assert [key for key in section.model_fields if f"`{key}`" not in DOCS] == []


def test_a_no_break_space_in_a_label_is_a_space(hall):
    assert hall(things=[{**BOX, "label": "dining\xa0table "}]).truth[0].label == "dining table"


def test_names_come_back_from_a_saved_world_as_the_same_text(hall, tmp_path):
    names = ["<script>", "=1+1", '"; x', "no", "null", "2.10", "5e-2", "010", "a: [b] #c", "*x", "Küche 茶"]
    world = hall(things=[{**CUP, "name": name, "label": name} for name in names]).world
    save_world(world, tmp_path / "again.yaml", "A test.")
    things = load_world(tmp_path / "again.yaml").things
    assert [thing.name for thing in things] == [thing.label for thing in things] == names


def test_a_thing_lowered_from_a_height_lands_on_the_shelf_below_it(hall):
    shelves = {"name": "shelves", "model": "Kator Legaz#utility-shelving", "position_m": [4, 2]}
    cup = {**CUP, "label": "cup", "rests_on": "shelves"}
    top, lower = hall(things=[shelves, cup, {**cup, "elevation_m": 0.9}]).truth
    assert top.position[2] - 0.05 > 1.1
    assert 0.3 < lower.position[2] - 0.05 < 0.9


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 2, "stairs": []}, "format_version 2 needs a newer sgg_ros"),
        ({"things": [{**BOX, "model": "teddybear"}]}, "nearest are Blend Swap CC-0#teddyBear"),
        (
            {"things": [{**BOX, "model": "Scopia#bowlWithFruits", "parts": ["kiwi"]}]},
            "'kiwi'; it has .*banana",
        ),
        ({"things": [{**BOX, "size_m": [140, 90, 75]}]}, "things.0.size_m.0: .* 20"),
        ({"things": [{**BOX, "size_m": [1, 1, 9]}]}, "above the ceiling"),
        ({"things": [{"position_m": [4, 2]}]}, "give a model, or size_m"),
        ({"things": [{**BOX, "position_m": [7, 2]}]}, "is in no room"),
        ({"things": [{**BOX, "color": None}]}, "with the quotes"),
        ({"things": [{**BOX, "color": "reddish"}]}, "unknown color"),
        ({"things": [{**BOX, "on": "table"}]}, "did you mean 'rests_on'"),
        ({"things": [{**BOX, "name": "table"}, {**CUP, "rests_on": "tabel"}]}, "did you mean 'table'"),
        ({"things": [{**BOX, "name": "a"}, {**CUP, "name": "a"}]}, "'a' is taken"),
        ({"things": [{**BOX, "name": "a"}, {**CUP, "position_m": [5, 2], "rests_on": "a"}]}, "is not under"),
        ({"things": [{**BOX, "position_m": [1, 2]}]}, "start: .* nearest free place"),
        ({"things": [{"size_m": [1.5, 1.5, 2], "position_m": [1, 2]}]}, "start: .* in furniture"),
        ({"start": {"position_m": [-3, 2]}}, "start: .* outside"),
        ({"things": [BOX] * 5001}, "things: .* at most 5000"),
        ({"things": [{**BOX, "model": "Blend Swap CC-0#teddyBear"}] * 5000}, "limit of 20,000,000 triangles"),
        ({"doors": [{"position_m": [3, 2]}]}, "not on the edge of a room"),
        ({"rooms": [{**ROOM, "corners_m": [[0, 0], [6, 0], [0, 4], [5, 4]]}]}, "walls of 'hall' cross"),
        ({"rooms": [{**ROOM, "corners_m": [[1, 1], [1, 1], [1, 1]]}]}, "smaller than"),
        ({"rooms": [{**ROOM, "corners_m": [[0, 0], [600, 0], [600, 400]]}]}, "lengths are in metres"),
        ({"rooms": [ROOM, {"name": "den", "corners_m": [[5, 0], [8, 0], [8, 4]]}]}, "'den' overlaps"),
    ],
)
def test_a_mistake_gives_one_line_that_names_the_file(hall, changes, message):
    with pytest.raises(InputError, match=rf"\A\S*hall\.yaml: [^\n]*{message}[^\n]*\Z"):
        hall(**changes)


def test_walls_may_touch_as_they_do_on_the_way_round_a_pillar():
    pillar = [(0, 0), (1, 1), (1, 2), (2, 2), (2, 1), (1, 1)]
    room = Room(name="hall", corners_m=[*pillar, (0, 0), (4, 0), (4, 4), (0, 4)])
    assert room.area_m2 == 15
    assert room.contains(np.array([(1.5, 1.5), (3, 3), (4, 2)])).tolist() == [False, True, True]
