import json
import math

import numpy as np
import pytest
import yaml
from PIL import Image
from typer.testing import CliRunner

from sgg_ros.cli import app
from sgg_ros.errors import InputError
from sgg_ros.sensing.map_file import read_map
from sgg_ros.sensing.occupancy import FREE
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.imports import import_world
from sgg_ros.simulation.oracle.visible_parts import VisibleParts
from sgg_ros.simulation.simulator import Simulator
from sgg_ros.simulation.world import load_world

# Class, category, and centre and size in Unity's axes: x right, y up, z forward.
SCENE = [
    ("kitchen", "Rooms", [2.3, 1.25, 2.5], [5.4, 2.5, 5]),
    ("floor", "Floor", [2.5, 0, 2.5], [5, 0, 5]),
    ("livingroom", "Rooms", [7.53, 1.25, 2.5], [5, 2.5, 5]),
    ("floor", "Floor", [7.53, 0, 2.5], [5, 0, 5]),
    ("doorjamb", "Doors", [5.02, 1, 1], [0.12, 2.06, 0.93]),
    ("doorjamb", "Doors", [0, 1, 1], [0.12, 2.06, 0.93]),
    ("kitchentable", "Furniture", [2.5, 0.4, 3], [2, 0.8, 1]),
    ("mug", "Props", [3.2, 0.85, 3], [0.1, 0.1, 0.1]),
    ("fridge", "Appliances", [0.5, 1, 4.5], [0.8, 2, 0.8]),
    ("bananas", "Food", [0.5, 1, 4.5], [0.2, 0.1, 0.1]),
    ("bookshelf", "Furniture", [6, 1, 4.78], [1.5, 2, 0.3]),
    ("book", "Props", [6, 1.1, 4.75], [0.1, 0.2, 0.2]),
    ("sofa", "Furniture", [9.4, 0.45, 2.5], [1, 0.9, 2.2]),
    ("remotecontrol", "Props", [9.2, 0.47, 2.5], [0.1, 0.04, 0.2]),
]


def imported(source):
    """Through the command, and back from the file that it wrote."""
    out = source.with_name("world.yaml")
    done = CliRunner().invoke(app, ["world", "import", str(source), "--out", str(out), "--json"])
    return Simulator(load_world(out), RobotProfile()), json.loads(done.stdout)


@pytest.fixture(scope="module")
def flat(tmp_path_factory):
    nodes = [
        {"id": id, "class_name": kind, "category": category, "bounding_box": {"center": centre, "size": size}}
        | {"states": ["CLOSED"] * (kind == "fridge")}
        for id, (kind, category, centre, size) in enumerate(SCENE)
    ]
    unplaced = {"id": 99, "class_name": "apple", "category": "Food", "bounding_box": None}
    path = tmp_path_factory.mktemp("scene") / "scene.json"
    path.write_text(json.dumps({"nodes": [*nodes, unplaced], "edges": []}))
    return imported(path)


def seen_from(simulator, *pose):
    list(simulator.drive(Pose2D(*pose)))
    sightings = VisibleParts(simulator.scene, simulator.profile.camera).at(simulator.map_from_camera)
    return {sighting.kind: sighting for sighting in sightings}


def test_what_is_on_the_right_in_unity_is_on_the_right_of_the_image(flat):
    assert seen_from(flat[0], 2.5, 0.7, math.pi / 2)["cup"].box[0] > 400


def test_things_on_shelves_and_sofas_are_in_plain_view_through_the_door(flat):
    assert seen_from(flat[0], 6, 3, math.pi / 2)["book"].visible > 0.8
    assert seen_from(flat[0], 7.5, 2.5, 0)["remote"].visible > 0.9
    assert len(flat[0].world.doors) == 1


def test_the_lidar_sees_only_the_legs_of_a_table_that_stops_the_robot(flat):
    simulator = flat[0]
    middle, leg = (
        simulator.map.cells[tuple(simulator.map.cell_of(np.array(xy)))] for xy in ([2.5, 3], [1.52, 2.52])
    )
    assert (middle == FREE, leg == FREE, simulator.drive(Pose2D(2.5, 3))) == (True, False, None)


def test_what_is_shut_in_or_has_no_place_is_left_out_and_counted(flat):
    assert flat[1]["left_out"] == {"without a position": 1, "in closed furniture, labelled": 1}
    assert flat[1]["labels"] == ["book", "couch", "cup", "dining table", "refrigerator", "remote"]


def write_map(folder, pixels, resolution=0.05, origin=(-1.3, 2.0, 0)):
    Image.fromarray(pixels).save(folder / "map.pgm")
    keys = {"image": "map.pgm", "negate": 0, "occupied_thresh": 0.65, "free_thresh": 0.2}
    (folder / "map.yaml").write_text(
        yaml.safe_dump(keys | {"resolution": resolution, "origin": list(origin)})
    )
    return folder / "map.yaml"


@pytest.mark.parametrize(("resolution", "yaw_rad", "slack"), [(0.05, 0, 0), (0.1, 0, 0), (0.04, 0.5, 0.01)])
def test_the_lidar_maps_an_imported_map_again(tmp_path, resolution, yaw_rad, slack):
    pixels = np.full((80, 120), 205, np.uint8)
    pixels[10:70, 10:110] = 254
    pixels[10:45, 50:53] = pixels[50:58, 80:90] = 0
    source = write_map(tmp_path, pixels, resolution, (-1.3, 2.0, yaw_rad))
    (simulator, answer), given = imported(source), read_map(source)
    cells = simulator.map.cell_of(given.centre_of(np.argwhere(given.free)) + 1e-4)
    assert simulator.map.free[tuple(cells.T)].mean() >= 1 - slack
    area_m2 = (6000 - 105 - 80) * resolution**2
    assert simulator.map.free.sum() * 0.05**2 == pytest.approx(area_m2, rel=slack + 1e-6)
    assert answer["floor_area_m2"] == pytest.approx(area_m2, abs=0.1)


@pytest.mark.parametrize("out", ["map.yaml", "map.pgm"])
def test_an_import_overwrites_neither_the_map_nor_its_image(tmp_path, out):
    source = write_map(tmp_path, np.full((80, 80), 254, np.uint8))
    before = (tmp_path / out).read_bytes()
    with pytest.raises(InputError, match=f"{out}: this is an input"):
        app(["world", "import", str(source), "--out", str(tmp_path / out)])
    assert (tmp_path / out).read_bytes() == before


def test_a_free_wall_stops_both_rays_and_the_robot(hall):
    simulator = hall(walls_m=[[3, 0, 3.01, 4]])
    assert simulator.scene.caster.cast(np.array([1, 2, 2.4]), np.array([[1.0, 0, 0]])).reach == pytest.approx(
        2
    )
    assert simulator.drive(Pose2D(5, 2)) is None


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"walls_m": [[3, 0, 2, 4]]}, "walls_m.0: give the lowest corner"),
        ({"things": [{"position_m": [3, 3], "boxes_m": [[0, 0, 0, 1, 1]]}]}, "boxes_m.0: .* 6 items"),
        ({"things": [{"position_m": [3, 3], "boxes_m": [[0, 0, 0, 1, 1, 1]], "model": "a"}]}, "not both"),
    ],
)
def test_bad_boxes_are_named(hall, keys, cause):
    with pytest.raises(InputError, match=cause):
        hall(**keys)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.json", "[]", "not a VirtualHome scene graph"),
        ("a.json", '{"nodes": []}', "no node of the category 'Rooms'"),
        ("a.json", '{"nodes": [{"id": 1}]}', "nodes.0.class_name"),
        ("a.yaml", "format_version: 1", "image"),
        ("a.pgm", "P5", "give a VirtualHome scene graph"),
    ],
)
def test_other_files_are_refused_by_name(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f"{name}: {cause}"):
        import_world(tmp_path / name)


def test_a_map_that_is_too_long_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"map\.yaml: its free cells span more than 200 m"):
        import_world(write_map(tmp_path, np.full((20, 202), 254, np.uint8), resolution=1))


@pytest.mark.parametrize(("side", "cause"), [(0, "no free cell"), (5, "wide enough")])
def test_a_map_without_floor_is_refused(tmp_path, side, cause):
    with pytest.raises(InputError, match=f"map.yaml: .*{cause}"):
        import_world(write_map(tmp_path, np.pad(np.full((side, side), 254, np.uint8), 5)))
