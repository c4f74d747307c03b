import errno
import math
import re
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
import trimesh
from box_worlds import box, simulator, table

from sgg_ros.errors import InputError
from sgg_ros.sensing.map_file import read_map
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.gazebo.export import export_world
from sgg_ros.simulation.gazebo.sdf import with_robot, write_sdf
from sgg_ros.simulation.gazebo.setup import GazeboSetup, own_setup


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    sim = simulator(table(), box("../../<script>", 6, 1, [1, 1, 1]), box("rug", 2, 2, [1, 1, 0.01]))
    return sim, export_world(GazeboSetup.of(sim).world, tmp_path_factory.mktemp("export"))


def test_every_thing_is_in_its_place_whatever_its_label(export):
    _, world = export
    models = {model.get("name"): model for model in ElementTree.parse(world).iter("model")}
    assert set(models) == {"ground", "walls", "floors", "dining_table_0", "_______script__1", "rug_2"}
    mesh = trimesh.load_scene(world.parent / models["dining_table_0"].findtext(".//collision//uri"))
    assert mesh.bounds == pytest.approx(np.array([[3.2, 3.6, 0.7], [4.8, 4.4, 0.75]]), abs=1e-4)
    assert models["rug_2"].find(".//collision") is None


def test_a_map_that_is_there_already_is_not_replaced(export, tmp_path):
    (tmp_path / "map.pgm").write_text("a day of mapping")
    with pytest.raises(InputError, match=r"map\.pgm exists"):
        export_world(GazeboSetup.of(export[0]).world, tmp_path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["a day of mapping"]


def test_a_full_disk_leaves_nothing_that_bars_the_next_try(export, tmp_path, monkeypatch):
    def fail(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    site = GazeboSetup.of(export[0]).world
    with monkeypatch.context() as patch:
        patch.setattr(ElementTree.ElementTree, "write", fail)
        with pytest.raises(InputError, match="No space left"):
            export_world(site, tmp_path)
    assert not list(tmp_path.iterdir())
    assert export_world(site, tmp_path).read_bytes() == export[1].read_bytes()


def test_a_kill_leaves_nothing_that_bars_the_next_try(export, tmp_path, monkeypatch):
    """What is there when the last file is written is what a kill would leave."""
    site, left = GazeboSetup.of(export[0]).world, tmp_path / "left"
    with monkeypatch.context() as patch:
        patch.setattr(
            "sgg_ros.simulation.gazebo.export.write_sdf", lambda *_: shutil.copytree(tmp_path / "out", left)
        )
        export_world(site, tmp_path / "out")
    assert list(left.rglob("*.obj"))
    assert export_world(site, left).read_bytes() == export[1].read_bytes()


def test_no_label_reaches_a_path_or_the_text_of_a_file(tmp_path):
    labels = ['"; x', "../x", "=1+1", "]]>&amp;", "x\nmtllib evil", "杯", "a" * 99, "walls"]
    sim = simulator(*(box(label, 0.7 + 0.8 * at, 5, [0.3, 0.3, 0.3]) for at, label in enumerate(labels)))
    world = export_world(GazeboSetup.of(sim).world, tmp_path / "my wörld")
    uris = {uri.text for uri in ElementTree.parse(world).iter("uri")}
    assert len(uris) == len(labels) + 2
    assert all(re.fullmatch(r"meshes/\w{1,50}/mesh\.obj", uri, re.ASCII) for uri in uris)
    assert {world.parent / uri for uri in uris} == set(tmp_path.rglob("*.obj"))
    assert all(file.read_text().count("mtllib ") == 1 for file in tmp_path.rglob("*.obj"))


def test_what_gazebo_takes_for_xml_is_kept_as_it_is(tmp_path):
    text = '\n<?xml version="1.0"?><!-- gz sim --help --><sdf><world><gz:policies gz:a="1"/></world></sdf>'
    (file := tmp_path / "a.sdf").write_text(text)
    write_sdf(with_robot(file, RobotProfile(), Pose2D(0, 0)), file)
    assert '<gz:policies gz:a="1"' in file.read_text()


def test_the_map_reads_back_the_same(export):
    sim, world = export
    read = read_map(world.with_name("map.yaml"))
    assert np.array_equal(read.cells, sim.map.cells)
    assert (read.origin, read.resolution_m) == (sim.map.origin, sim.map.resolution_m)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_foreign_world_gets_the_robot_and_only_the_plugins_that_it_lacks(tmp_path, encoding):
    (tmp_path / "wall.dae").touch()
    physics = '<plugin name="ignition::gazebo::systems::Physics"/>'
    uris = "<uri> wall.dae </uri><uri>model://bed</uri>"
    (file := tmp_path / "a.world").write_text(f"<sdf>\r\n<world>{physics}{uris}</world></sdf>", encoding)
    [world] = with_robot(file, RobotProfile(camera_height_m=0.7), Pose2D(1, 2, 3))
    plugins = [plugin.get("name").split("::")[-1] for plugin in world.findall("plugin")]
    assert plugins == ["Physics", "UserCommands", "SceneBroadcaster", "Sensors"]
    assert [uri.text for uri in world.findall("uri")] == [str(tmp_path / "wall.dae"), "model://bed"]
    assert world.findtext("model/pose").split() == ["1", "2", "0.02", "0", "0", "3"]
    assert world.findtext(".//sensor/pose").split()[2] == "0.7"


@pytest.mark.parametrize(("text", "line"), [("<sdf>", "not XML"), ("<sdf><model/></sdf>", "no <world>")])
def test_a_file_that_is_no_world_is_refused(tmp_path, text, line):
    (file := tmp_path / "a.sdf").write_text(text)
    with pytest.raises(InputError, match=f"a.sdf: .*{line}"):
        with_robot(file, RobotProfile(), Pose2D(0, 0))


def test_the_start_in_a_foreign_world(export):
    def start(text):
        return own_setup(export[1], export[1].with_name("map.yaml"), text, RobotProfile()).start

    assert start("[1, 2, 90]") == start("1 2 90") == Pose2D(1, 2, math.pi / 2)
    assert 0.2 < start("").x_m == start("").y_m < 0.4  # the origin is a corner of the room
    with pytest.raises(InputError, match="no room at 6 1; the nearest is"):
        start("6 1")
    for text in ("1", "1 2 3 4", "here", "nan 1"):
        with pytest.raises(InputError, match="is not x and y"):
            start(text)
