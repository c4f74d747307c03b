"""`--labels`, `eval detection` and a user's own detector."""

import json

import numpy as np
import pytest
from own_things import TEAPOT, saved_photo, saved_room
from PIL import Image
from typer.testing import CliRunner

from sgg_ros.cli import app
from sgg_ros.errors import InputError
from sgg_ros.evaluation.detection import average_precision


def run(*words):
    done = CliRunner().invoke(app, [*map(str, words), "--json"], catch_exceptions=False)
    return json.loads(done.stdout)


def own(folder, name="Red"):
    (file := folder / "own.yaml").write_text(
        f"perception: {{model: 'own_detector:{name}', open_vocabulary: false}}"
    )
    return "--config", file


def ball(path, *box):
    color = np.zeros((100, 200, 3), np.uint8)
    color[box[1] : box[3], box[0] : box[2], 0] = 255
    Image.fromarray(color).save(path)
    return path


@pytest.fixture
def photos(tmp_path):
    """The detector finds the ball in a and b. In c it finds something else, and it never finds a bolt."""
    for name in "images", "ground-truth":
        (tmp_path / name).mkdir()
    truths = {"a": "ball 10 20 50 60\nbolt 1 1 5 5\n", "b": "ball 10 20 50 60", "c": "ball 100 20 150 60"}
    for name, truth in truths.items():
        ball(tmp_path / f"images/{name}.png", 10, 20, 50, 60)
        (tmp_path / f"ground-truth/{name}.txt").write_text(truth)
    return tmp_path


def test_detect_reports_only_the_words_asked_under_their_names(tmp_path):
    photo = saved_photo(TEAPOT, tmp_path / "teapot.jpg")
    (found,) = run("detect", photo, "--labels", "Teapot, wallet", "--out", tmp_path)
    assert [thing["label"] for thing in found["objects"]] == ["Teapot"]


def test_a_users_class_is_the_detector(tmp_path):
    words = "detect", ball(tmp_path / "a.png", 10, 20, 50, 60), "--out", tmp_path, *own(tmp_path)
    (thing,) = run(*words, "--labels", "balls")[0]["objects"]
    assert (thing["label"], thing["score"], thing["box"]) == ("balls", 0.9, pytest.approx([10, 20, 50, 60]))
    assert run(*words, "--min-score", "0.95")[0]["objects"] == []
    with pytest.raises(InputError, match="unknown label 'keys'"):
        run(*words, "--labels", "ball,keys")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("Percent", "a score up to 1"),
        ("Swapped", "a score up to 1"),
        ("Blind", "needs a method"),
        ("Nameless", "list of names"),
        ("Gone", "cannot load"),
    ],
)
def test_a_mistake_in_a_users_class_is_named(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        run("detect", ball(tmp_path / "a.png", 1, 1, 5, 5), "--out", tmp_path, *own(tmp_path, name))


def test_the_oracle_takes_a_worlds_own_labels(tmp_path):
    world = json.loads((file := saved_room(tmp_path)).read_text())
    world["things"][-1]["label"] = "samovar"
    file.write_text(json.dumps(world))
    result = run("search", "samovar", "--world", file, "--perception", "oracle", "--out", tmp_path / "out")
    assert (result["outcome"], result["correct"]) == ("found", True)


def test_average_precision_is_that_of_pascal_voc():
    """Precisions of 1, 2/4 and 3/5 at the three finds, of four things. The second is raised to the third."""
    scores, is_right = np.array([0.5, 0.9, 0.8, 0.7, 0.6]), np.array([1, 1, 0, 0, 1], bool)
    assert average_precision(scores, is_right, 4) == pytest.approx((1 + 0.6 + 0.6) / 4)


def test_eval_detection_scores_each_class_and_the_calibration(photos):
    scores = run("eval", "detection", "--data", photos, *own(photos))
    assert scores["classes"] == {
        "ball": {"things": 3, "ap": pytest.approx(2 / 3)},
        "bolt": {"things": 1, "ap": 0},
    }
    assert (scores["map"], scores["calibration_error"]) == pytest.approx((1 / 3, 0.9 - 2 / 3))


def test_a_difficult_box_counts_neither_way_and_a_file_from_windows_is_the_same(photos):
    (photos / "ground-truth/c.txt").write_bytes("\ufeffBall\t10.0 20 50 60 difficult \r\n\r\n".encode())
    (photos / "images/Thumbs.db").touch()
    assert run("eval", "detection", "--data", photos, *own(photos))["classes"]["ball"] == {
        "things": 2,
        "ap": 1,
    }


@pytest.mark.parametrize(
    "line", ["ball 1 2 3", "1 2 3 4", "ball 50 20 10 60", "0 0.5 0.5 0.1 0.1", "ball 1 1 inf 9"]
)
def test_a_line_that_is_no_box_is_named(photos, line):
    (photos / "ground-truth/b.txt").write_text(f"\n{line}")
    with pytest.raises(InputError, match=r"b\.txt: line 2: expected a class"):
        run("eval", "detection", "--data", photos, *own(photos))


def test_a_photo_without_its_truth_is_refused(photos):
    (photos / "ground-truth/b.txt").unlink()
    with pytest.raises(InputError, match=r"b\.png: it has no ground truth"):
        run("eval", "detection", "--data", photos, *own(photos))


@pytest.mark.long
def test_the_words_of_real_photos_are_found_and_their_scores_can_be_fitted(public_data, tmp_path):
    data, fitted = public_data / "robot_photos", tmp_path / "evidence.json"
    run("train", "--model", "words", "--data", data, "--views", 20, "--out", fitted)
    (config := tmp_path / "fitted.yaml").write_text(f"perception: {{word_evidence: {fitted}}}")
    assert run("eval", "detection", "--data", data, "--config", config)["map"] > 0.5


@pytest.mark.long
def test_small_things_across_a_room_are_mostly_detected():
    scores = run("eval", "detection", "--homes", 4, "--seed", 20)
    assert scores["detected"] > 0.45 * scores["things"] > 5
