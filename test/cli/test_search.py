import json
import sys

import numpy as np
import pytest
from box_worlds import box
from own_planner import Counting
from PIL import Image
from small_flat import BLUE_CUP, EAST_END, EAST_M, RED_CUP, WEST_M, flat, saved
from typer.testing import CliRunner

from sgg_ros.cli import app, main
from sgg_ros.errors import InputError
from sgg_ros.graph.graph_file import load_graph, save_graph
from sgg_ros.graph.query import query
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.simulation.simulator import Simulator

WARDROBE = box(None, 6, 3.5, [1.6, 0.8, 1.5])


@pytest.fixture
def search(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(flat(RED_CUP, BLUE_CUP, WARDROBE), tmp_path / "flat.yaml")

    def run(*arguments, world="flat.yaml"):
        options = "--world", world, "--perception", "oracle", "--out", "report"
        return CliRunner().invoke(app, ["search", *options, *arguments], catch_exceptions=False)

    return run


def pixels_of(color, folder):
    """Their columns, below the key."""
    return np.nonzero((np.asarray(Image.open(folder / "report/search.png"))[60:] == color).all(axis=2))[1]


def test_each_of_several_things_is_reported_and_drawn(search, tmp_path):
    done = search("red cup,", "blue cup", "--json")
    result = json.loads(done.stdout)
    assert (done.exit_code, result["outcome"], result["correct"]) == (0, "found", True)
    assert (result["target"], result["planner"], result["unseen"]) == ("red cup, blue cup", "graph", [])
    assert [(thing["text"], thing["found"], thing["position"][:2]) for thing in result["things"]] == [
        ("red cup", True, pytest.approx(WEST_M, abs=0.15)),
        ("blue cup", True, pytest.approx(EAST_M, abs=0.15)),
    ]
    assert result == json.loads((tmp_path / "report/result.json").read_text())
    green = pixels_of((0, 150, 60), tmp_path)
    assert green.min() < 400 < 800 < green.max()


def test_not_found_lists_the_top_that_is_above_the_camera(search, tmp_path):
    (tmp_path / "patient.yaml").write_text("search: {time_limit_s: 600}")
    done = search("red cup and pizza", "--config", "patient.yaml")
    unseen = json.loads((tmp_path / "report/result.json").read_text())["unseen"]
    assert done.exit_code == 1
    assert "not all found" in done.stdout
    assert "pizza: not found\nconfidence: 0." in done.stdout
    assert "\ncould not see:\n" in done.stdout
    assert "above the camera" in done.stdout
    assert pytest.approx([6, 3.5], abs=0.5) in [
        s["position"] for s in unseen if s["cause"] == "above the camera"
    ]
    assert len(pixels_of((200, 0, 160), tmp_path))


def test_a_users_prior_and_solver_plan_and_say_why(search):
    before = Counting.plans
    done = search("cup", "--planner", "own_planner:East+own_planner:Counting", "--json")
    assert json.loads(done.stdout)["position"][:2] == pytest.approx(EAST_M, abs=0.15)
    assert Counting.plans > before
    reasons = [line.split(" s  ")[1] for line in done.stderr.splitlines() if "  cup: " in line]
    assert reasons[0] == "cup: things drift east"
    assert all(map(str.__ne__, reasons, reasons[1:]))


def test_the_reports_graph_can_be_fed_back_and_is_kept(search, tmp_path):
    assert search("cup", "--within", EAST_END).exit_code == 0
    before = (tmp_path / "report/graph.json").read_bytes()
    result = json.loads(search("red cup", "--graph", "report/graph.json", "--json").stdout)
    assert result["position"][:2] == pytest.approx(WEST_M, abs=0.15)
    assert (tmp_path / "report/graph.json").read_bytes() == before
    assert result["graph"] == "report/graph-after.json"
    assert len(query(load_graph(result["graph"]), "cup")) == 2


def test_a_room_named_in_the_settings_confines_the_search(search, tmp_path):
    (tmp_path / "rooms.yaml").write_text("den: [2, 2]")
    (tmp_path / "config.yaml").write_text("fusion: {room_names: rooms.yaml}")
    result = json.loads(search("cup", "--within", "den", "--config", "config.yaml", "--json").stdout)
    assert (result["correct"], result["position"][:2]) == (True, pytest.approx(WEST_M, abs=0.15))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["cup", "--within", "0,0 1,1"], "three or more corners"),
        (["cup", "--planner", "best"], "unknown planner 'best'"),
        (["cup", "--planner", "own_planner:West+route"], "cannot load the prior 'own_planner:West'"),
        (["cup", "--graph", "gone.json"], "gone.json: No such file"),
        (["cup", "--graph", "odom.json"], "its frame is 'odom'"),
    ],
)
def test_bad_input_is_refused_before_the_world_is_read(search, arguments, cause):
    save_graph(SceneGraph("odom"), "odom.json")
    with pytest.raises(InputError, match=cause):
        search(*arguments, world="unread.yaml")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["cup and bok"], "unknown label 'bok'"), (["cup", "--within", "attic"], "unknown room 'attic'")],
)
def test_a_name_that_the_world_does_not_have_is_refused(search, arguments, cause):
    with pytest.raises(InputError, match=cause):
        search(*arguments)


def test_the_saved_graph_lists_what_was_found(tmp_path):
    """In the demo, the search is sure of the banana before fusion is."""
    arguments = ["search", "banana", "--perception", "oracle", "--out", str(tmp_path), "--json"]
    result = json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)
    [banana] = query(load_graph(tmp_path / "graph.json"), "banana")
    assert banana.position == pytest.approx(result["position"], abs=0.1)


def test_exploring_does_not_overwrite_a_file_that_the_settings_name(tmp_path):
    names, config = tmp_path / "rooms.json", tmp_path / "config.yaml"
    names.write_text('{"lab": [1, 1]}')
    config.write_text(f"fusion: {{room_names: {names}}}")
    done = CliRunner().invoke(app, ["explore", "--out", str(names), "--config", str(config)])
    assert isinstance(done.exception, InputError)
    assert names.read_text() == '{"lab": [1, 1]}'


def test_a_polygon_off_the_map_is_refused(search):
    with pytest.raises(InputError, match="the polygon is off the map"):
        search("cup", "--within", "-50,0 -40,0 -40,9")


def test_a_search_runs_under_its_own_limits_and_not_an_evaluations(search):
    result = json.loads(search("cell phone", "--json").stdout)
    assert (result["outcome"], result["elapsed_s"] > 2 * 48) == ("not_found", True)


def test_a_near_miss_is_printed_and_stored(search, tmp_path):
    done = search("green cup")
    misses = json.loads((tmp_path / "report/result.json").read_text())["things"][0]["near_misses"]
    assert (done.exit_code, "but it is red" in done.stdout) == (1, True)
    assert {"it is red", "it is blue"} <= {miss["reason"] for miss in misses}


def test_a_stuck_robot_exits_with_3_and_explore_keeps_the_earlier_graph(search, tmp_path, monkeypatch):
    drive = Simulator.drive
    monkeypatch.setattr(Simulator, "drive", lambda sim, goal: drive(sim, goal) if goal == sim.pose else None)
    done = search("cup", "--json")
    assert (done.exit_code, json.loads(done.stdout)["outcome"]) == (3, "failed")
    assert done.stderr.count("cannot reach") == json.loads(done.stdout)["failed_drives"] == 5
    (graph := tmp_path / "home.json").write_text("earlier")
    done = CliRunner().invoke(
        app, ["explore", "--world", "flat.yaml", "--perception", "oracle", "--out", graph]
    )
    assert (done.exit_code, graph.read_text()) == (3, "earlier")


def test_a_crash_does_not_exit_as_nothing_found_does(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(
        sys, "argv", ["sgg-ros", "search", "cup", "--perception", "oracle", "--out", str(tmp_path)]
    )
    monkeypatch.setattr(Simulator, "drive", lambda sim, goal: 1 / 0)
    with pytest.raises(SystemExit) as end:
        main()
    assert (end.value.code, "ZeroDivisionError" in capsys.readouterr().err) == (3, True)
