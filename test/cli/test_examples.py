"""With the real models. The commands run in this process, so that torch is loaded once."""

import json

import numpy as np
import pytest
from own_things import BLUE_MUG, TEAPOT, saved_photo, saved_room
from PIL import Image
from prompted_models import saved_owl
from typer.testing import CliRunner

from sgg_ros.cli import app
from sgg_ros.graph.graph_file import save_graph
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.sensing.poses import transform
from sgg_ros.sensing.recordings import open_recording


@pytest.fixture(autouse=True)
def _own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)


def answer(*arguments, status=(0,)):
    done = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
    assert done.exit_code in status, done.output
    return json.loads(done.stdout)


def test_one_search_finds_an_enrolled_mug_beside_another_and_a_thing_with_no_class(tmp_path):
    answer("things", "add", "my mug", saved_photo(BLUE_MUG, tmp_path / "mug.jpg"), "--kind", "mug")
    answer("things", "add", "Granny's teapot", saved_photo(TEAPOT, tmp_path / "teapot.jpg"))
    assert answer("things", "list")[0] == {"name": "my mug", "kind": "mug", "photos": 1}
    result = answer("search", "my mug and granny's teapot", "--world", saved_room(tmp_path))
    mug, teapot = result["things"]
    assert mug["position"][:2] == pytest.approx(BLUE_MUG["position_m"], abs=0.15)
    assert teapot["position"][:2] == pytest.approx(TEAPOT["position_m"], abs=0.15)
    assert (teapot["text"], result["correct"]) == ("Granny's teapot", None)
    answer("things", "remove", "MY MUG")
    assert [thing["name"] for thing in answer("things", "list")] == ["Granny's teapot"]


# By frame, a close crop of the white cup and a loose one of the flowered cup.
KITCHEN_CUPS = {70: (189, 268, 241, 324), 118: (462, 272, 541, 364)}


@pytest.mark.long
def test_in_the_real_kitchen_a_crop_of_either_cup_picks_its_node(public_data, tmp_path):
    kitchen = public_data / "kitchen"
    (tmp_path / "quick.yaml").write_text("perception: {survey: never}")  # other tests survey this kitchen
    answer("map", kitchen, "--embed", "--out", "g.json", "--config", "quick.yaml")
    frames = list(open_recording(kitchen))
    picked = set()
    for index, (x0, y0, x1, y1) in KITCHEN_CUPS.items():
        frame, map_from_camera = frames[index]
        Image.fromarray(frame.color[y0:y1, x0:x1]).save("crop.png")
        row, column = (y0 + y1) // 2, (x0 + x1) // 2
        cup_m = transform(
            map_from_camera, (frame.camera.rays()[row, column] * frame.depth_m[row, column])[None]
        )
        best = answer("query", "g.json", "--like", "crop.png")[0]
        assert best["label"] == "cup"
        assert np.linalg.norm(best["position"] - cup_m) < 0.2
        picked.add(best["id"])
    assert len(picked) == 2
    assert answer("query", "g.json", "--like", saved_photo(TEAPOT, tmp_path / "a.jpg"), status=(1,)) == []


def test_an_open_vocabulary_detector_is_asked_for_the_targets_words(tmp_path, monkeypatch):
    from sgg_ros.perception.detectors.prompted_detector import PromptedDetector

    saved_owl(tmp_path / "owl")
    (tmp_path / "c.yaml").write_text("perception: {model: owl}\nsearch: {time_limit_s: 1}")
    asked, detect = [], PromptedDetector.detect
    monkeypatch.setattr(
        PromptedDetector, "detect", lambda self, c, labels: asked.append(labels) or detect(self, c, labels)
    )
    room = saved_room(tmp_path)
    result = answer("search", "a red stapler", "--world", room, "--config", "c.yaml", status=(0, 1))
    assert result["target"] == "red stapler"
    assert {labels[0] for labels in asked} == {"stapler"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["search"], "say what to find"),
        (["search", "--like", "a.png", "gone.JPG"], "gone.JPG: No such file"),
        (["search", "cup", "--like", "a.png", "--perception", "oracle"], "needs the real detector"),
        (["eval", "search", "--suite", "classless", "--perception", "oracle"], "needs --perception model"),
        (["query", "g.json", "--like", "a.png"], "map again with --embed"),
        (["things", "remove", "keys"], "nothing is enrolled as 'keys'"),
    ],
)
def test_a_slip_is_named(arguments, cause):
    Image.new("RGB", (32, 32)).save("a.png")
    save_graph(SceneGraph(), "g.json")
    assert cause in str(CliRunner().invoke(app, arguments).exception)
