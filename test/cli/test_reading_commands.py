import json
import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from damage import DAMAGES
from graph.layered_home import HOME
from PIL import Image
from typer.testing import CliRunner

from sgg_ros.cli import app
from sgg_ros.errors import InputError
from sgg_ros.graph.graph_file import save_graph
from sgg_ros.graph.local_graph import LocalObject, Relation
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.perception import photo_cache

# What the stand-in sees in a photo of each width.
SEEN = {
    8: (["person", "bicycle"], "ride"),
    9: (["person", "bicycle"], "next to"),
    10: (["dog", "bicycle"], "on"),
}


def run(*arguments):
    done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    return done.exit_code, json.loads(done.stdout) if "--json" in arguments else done.stdout


@pytest.fixture
def detected(tmp_path, monkeypatch):
    """The widths of the photos that the detector was shown."""
    widths = []

    def perceive(frame):
        widths.append(frame.camera.width)
        labels, predicate = SEEN[frame.camera.width]
        objects = [LocalObject(id, {label: 1.0}, (id, 0, id + 1, 1)) for id, label in enumerate(labels)]
        return SimpleNamespace(objects=objects, relations=(Relation(0, predicate, 1, 0.5),))

    detectors = SimpleNamespace(labels=("person", "dog", "bicycle", "cup"), card=SimpleNamespace(files=list))
    monkeypatch.setattr(photo_cache, "Detectors", lambda _: detectors)
    monkeypatch.setattr(photo_cache, "Perception", lambda _, is_stream: SimpleNamespace(perceive=perceive))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    for name, width in {"p/trip/z.JPG": 8, "p/beside.png": 9, "p/dog.png": 10, "p/.trash/z.png": 8}.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (width, 8)).save(name)
    return widths


def test_photos_are_ranked_and_unreadable_ones_are_named(detected, caplog):
    Path("p/text.jpg").write_text("no image")
    Path("p/link.jpg").symlink_to("gone.jpg")
    assert run("retrieve", "person on bike", "p", "--json") == (
        0,
        [
            {"image": "p/trip/z.JPG", "score": 0.75, "holds": True},
            {"image": "p/beside.png", "score": 0.5, "holds": False},
        ],
    )
    assert [message.partition(":")[0] for message in caplog.messages] == [
        "skipped p/link.jpg",
        "skipped p/text.jpg",
    ]
    assert run("retrieve", "cup", "p") == (1, "nothing matches\n")


def test_the_detector_runs_again_only_for_a_changed_photo_or_setting(detected):
    run("retrieve", "dog", "p")
    run("retrieve", "bike", "p")
    assert run("describe", "p/trip/z.JPG") == (
        0,
        "The scene has a person and a bicycle. The person is riding the bicycle.\n",
    )
    assert detected == [9, 10, 8]
    Image.new("RGB", (10, 80)).save("p/beside.png")
    assert len(run("retrieve", "dog", "p", "--json")[1]) == 2
    Path("c.yaml").write_text("perception: {min_score: 0.6}")
    run("describe", "p/dog.png", "--config", "c.yaml")
    assert detected[3:] == [10, 10]


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_graph_of_a_photo_is_made_again(detected, damage):
    before = run("retrieve", "person on bike", "p")
    damage(*Path("cache/sgg_ros/photos").iterdir())
    assert run("retrieve", "person on bike", "p") == before


def test_a_slip_is_reported_before_any_photo_is_detected(detected):
    with pytest.raises(InputError, match="bicycle"):
        run("retrieve", "person on bycicle", "p")
    assert not detected


def test_a_saved_graph_is_described_and_questioned(tmp_path):
    names = [("room", "Anna's room"), ("room", "room"), ("object", "cup")]
    nodes = tuple(Node(id, *name, (1, 2, 0), (1, 1, 1), 1.0) for id, name in enumerate(names))
    save_graph(
        SceneGraph(nodes=nodes, relations=(Relation(2, "in", 0, 1.0),)), path := str(tmp_path / "g.json")
    )
    assert run("describe", path) == (0, "Anna's room has a cup.\n\nNothing was seen in room 1.\n")
    assert [each["place"] for each in run("describe", path, "--room", "anna's room", "--json")[1]] == [
        "Anna's room"
    ]
    with pytest.raises(InputError, match=r"has Anna's room \(0\), room \(1\)"):
        run("describe", path, "--room", "attic")
    assert run("query", path, "where is the mug?")[1].startswith(
        "The cup is in Anna's room, at (1.00, 2.00, 0.00) m.\n"
    )
    assert run("query", path, "how many cups", "--json") == run("query", path, "cup", "--json")


def test_a_query_that_nothing_fits_tells_of_near_misses(tmp_path):
    save_graph(HOME, path := str(tmp_path / "g.json"))
    miss = "There is an orange at (2.00, 1.80, 0.04) m, but it is in the kitchen.\n"
    assert run("query", path, "orange in the bedroom") == (1, f"nothing matches\n{miss}")
    done = CliRunner().invoke(app, ["query", path, "orange in the bedroom", "--json"])
    assert (done.exit_code, done.stdout, done.stderr) == (1, "[]\n", miss)


def test_the_boxes_of_a_photo_tell_left_from_right(detected):
    def holds(text):
        return [each["holds"] for each in run("retrieve", text, "p", "--json")[1]]

    assert (holds("dog to the left of the bike"), holds("dog right of bike")) == ([True], [False])


def test_kept_graphs_are_private_and_do_not_outlive_their_use(detected):
    run("describe", "p/dog.png")
    [old] = (folder := Path("cache/sgg_ros/photos")).iterdir()
    os.utime(old, (0, 0))
    run("describe", "p/beside.png")
    assert (old.exists(), len(list(folder.iterdir())), folder.stat().st_mode & 0o077) == (False, 1, 0)
