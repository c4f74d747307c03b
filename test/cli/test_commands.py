import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from tabletops import write_tabletops

from sgg_ros.files import DATA
from sgg_ros.graph.graph_file import save_graph
from sgg_ros.graph.scene_graph import Node, SceneGraph

ROOT = Path(__file__).parents[2]
PHOTO = DATA / "calibration/check_0.jpg"


def sgg_ros(*arguments, cwd, program=(sys.executable, "-m", "sgg_ros.cli"), **environment):
    command = [*program, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True)


def answer(*arguments, status=0, **options):
    done = sgg_ros(*arguments, "--json", **options)
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["search", "bananna"], "nearest known labels are banana"),
        (["search", "banana", "--world", "gone.yaml"], "gone.yaml: No such file"),
        (["search", "cup", "--graph", "text.jpg"], "text.jpg: not JSON"),
        (["search", "banana", "--config", "text.jpg"], "text.jpg"),
        (["detect", "gone.jpg"], "gone.jpg: No such file"),
        (["detect", "text.jpg"], "text.jpg: not a readable image"),
        (["detect", PHOTO, "--out", "text.jpg"], "cannot write"),
        (["query", "gone.json", "cup"], "gone.json: No such file"),
        (["describe", "text.jpg"], "text.jpg: not a readable image"),
        (["retrieve", "cup", "gone"], "gone: No such file"),
        (["map", "gone", "--out", "g.json"], "gone: No such file"),
        (["train", "--model", "freq", "--data", ".", "--out", "f.json"], "objects.json: No such file"),
        (["train", "--model", "freq", "--epochs", "3", "--data", ".", "--out", "f"], "takes no epochs"),
        (["eval", "relations", "--model", "motifs", "--dataset", "vrd", "--data", "."], "give --weights"),
        (["bench", "speed"], "unknown part"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(tmp_path, arguments, cause):
    (tmp_path / "text.jpg").write_text("no image")
    done = sgg_ros(*arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert cause in done.stderr


@pytest.mark.parametrize("arguments", [["--help"], ["query", ROOT / "test/graph/graph_v1.json", "cup"]])
def test_quick_commands_load_nothing_heavy(tmp_path, arguments):
    done = sgg_ros(*arguments, cwd=tmp_path, PYTHONPROFILEIMPORTTIME="1")
    loaded = {line.rpartition("| ")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert "typer" in loaded
    assert not loaded & {"torch", "openvino", "open3d", "scipy", "cv2", "numba"}


def test_a_name_that_the_locale_lacks_is_printed_escaped(tmp_path):
    node = Node(1, "room", "Küche", (0, 0, 0), (1, 1, 1), 1.0)
    save_graph(SceneGraph(nodes=(node,)), tmp_path / "g.json")
    done = sgg_ros("query", "g.json", "room", cwd=tmp_path, LC_ALL="C", PYTHONUTF8="0")
    assert (done.returncode, done.stdout.split()[0]) == (0, "K\\xfcche")


def test_the_real_kitchen_has_one_table_with_two_cups(public_data, tmp_path):
    labels = answer("map", public_data / "kitchen", "--out", "g.json", cwd=tmp_path)["labels"]
    assert (labels["dining table"], labels["cup"]) == (1, 2)
    assert not {"laptop", "bed", "refrigerator"} & set(labels)
    one, other = answer("query", "g.json", "cup on table", cwd=tmp_path)
    assert np.linalg.norm(np.subtract(one["position"], other["position"])) == pytest.approx(1.0, abs=0.1)
    assert (one["on"], one["room"], len(one["approach"])) == ("dining table", "kitchen", 3)
    assert answer("query", "g.json", "cupboard", cwd=tmp_path)[0]["position"][2] < 1
    for absent in "banana", "ukulele":
        assert answer("query", "g.json", absent, cwd=tmp_path, status=1) == []


def test_detect_draws_each_photo_even_if_two_have_one_name(public_data, tmp_path):
    kitchen = public_data / "kitchen/frame-000000.color.jpg"
    Image.open(PHOTO).save(tmp_path / "frame-000000.color.png")
    first, second = answer("detect", kitchen, "frame-000000.color.png", cwd=tmp_path)
    label = {thing["id"]: thing["label"] for thing in first["objects"]}
    assert ("cup", "on", "dining table") in {
        (label[edge["subject"]], edge["predicate"], label[edge["object"]]) for edge in first["relations"]
    }
    assert first["picture"] != second["picture"]
    drawn, photo = (np.asarray(Image.open(tmp_path / path), float) for path in (first["picture"], kitchen))
    assert 1 < np.abs(drawn - photo).mean() < 30


def test_a_search_for_what_is_not_there_says_so(tmp_path):
    (tmp_path / "out/search").mkdir(parents=True)
    (tmp_path / "out/search/found.png").write_text("of an earlier search")
    result = answer("search", "a", "pizza", "--perception", "oracle", cwd=tmp_path, status=1)
    assert (result["outcome"], result["correct"], result["position"]) == ("not_found", True, None)
    assert sorted(path.name for path in tmp_path.glob("out/search/*")) == [
        "graph.json",
        "result.json",
        "search.png",
    ]


def test_the_shipped_counts_are_what_the_command_makes(public_data, tmp_path):
    answer("train", "--model", "freq", "--data", public_data / "vrd", "--out", "made.json", cwd=tmp_path)
    assert (tmp_path / "made.json").read_text() == (DATA / "relation_counts.json").read_text()


def test_a_trained_network_is_scored_and_so_are_the_annotations_themselves(tmp_path):
    data = "--dataset", "own", "--data", write_tabletops(tmp_path / "data")
    options = "--option", "width=16", "--batch-size", 8, "--epochs", 8, "--learning-rate", 0.02
    trained = answer("train", "--model", "motifs", *data, *options, "--out", "m.safetensors", cwd=tmp_path)
    assert trained["last_epoch"]["validation_recall"] == 100
    for scored, recall in [
        (("--model", "motifs", "--weights", "m.safetensors"), 100),
        (("--model", "freq"), 50),
        (("--predictions", "data/test.json", "--task", "predicate_detection"), 100),
    ]:
        scores = answer("eval", "relations", *data, *scored, cwd=tmp_path)["predicate_detection"]
        assert (scores["recall"], scores["mean_recall"], scores["zero_shot_recall"]) == (recall, recall, None)


def test_predictions_may_answer_for_an_image_in_which_nothing_is_labelled(tmp_path):
    path = write_tabletops(tmp_path) / "test.json"
    bare = {"image": "bare.jpg", "width": 640, "height": 480, "objects": [], "relations": []}
    path.write_text(json.dumps([bare, *json.loads(path.read_text())]))
    options = "--dataset", "own", "--data", ".", "--predictions", path, "--task", "predcls"
    assert answer("eval", "relations", *options, cwd=tmp_path)["predcls"]["recall"] == 100


def test_a_wheel_finds_the_banana_outside_the_checkout(tmp_path):
    """It borrows this environment's libraries, to spare a second torch."""
    listed = subprocess.check_output(
        ["git", "ls-files", "-co", "--exclude-standard", "-z"], cwd=ROOT, text=True
    )
    for name in filter(lambda name: (ROOT / name).is_file(), listed.split("\0")):
        (tmp_path / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "source" / name).write_bytes((ROOT / name).read_bytes())
    pip = sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation"
    subprocess.run([*pip, "--target", tmp_path / "site", tmp_path / "source"], check=True)
    installed = {"cwd": tmp_path, "PYTHONPATH": str(tmp_path / "site")}
    where = sgg_ros("-c", "import sgg_ros.files as f; print(f.DATA)", program=[sys.executable], **installed)
    assert where.stdout.strip() == str(tmp_path / "site/sgg_ros/data")

    installed["program"] = [tmp_path / "site/bin/sgg-ros"]
    # The nodes' tests search with surveys and the full-size camera, which take four times as long.
    (tmp_path / "quick.yaml").write_text(
        "{perception: {survey: never}, robot: {image_width: 640, image_height: 480}}"
    )
    result = answer("search", "banana", "--config", "quick.yaml", **installed)
    assert (result["outcome"], result["correct"]) == ("found", True)
    assert result["position"] == pytest.approx((7.6, 1.1, 0.78), abs=0.15)
    assert Image.open(tmp_path / "out/search/found.png").size == (640, 480)

    bare = sgg_ros("search", "banana", SGG_ROS_FURNITURE=str(tmp_path / "none"), **installed)
    assert bare.returncode == 2
    assert "sudo apt install sweethome3d-furniture" in bare.stderr
