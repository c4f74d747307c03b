"""The built-in simulator with no map, through every node but the detector."""

import json
import subprocess

import pytest
from action_msgs.msg import GoalStatus
from box_worlds import cup, simulator, table
from nav_msgs.msg import OccupancyGrid
from nodes.system import in_new_shell
from small_flat import ROOMS, saved

from sgg_ros.graph.graph_file import load_graph
from sgg_ros.nodes.runtime.endpoints import LATCHED


@pytest.fixture(scope="module")
def ros(shared_system):
    doors, folder = [{"position_m": [4, 0.8]}, {"position_m": [8, 3.2]}], shared_system.folder
    sim = simulator(table(1.5, 3.2), cup(1.2, 3.1), rooms=ROOMS, doors=doors, start=(9, 0.8))
    shared_system.launch(
        target="none",
        perception="oracle",
        no_map="true",
        world=str(saved(sim, folder / "flat.yaml")),
        environment={"XDG_DATA_HOME": str(folder)},
    )
    return shared_system


def test_the_target_is_found_on_a_map_that_grows_and_changes_its_origin(ros):
    maps = ros.listen(OccupancyGrid, "sim/map", LATCHED)
    first = ros.until(lambda: maps)[0].info
    end = ros.search("cup", 120)
    assert (end.status, end.result.outcome) == (GoalStatus.STATUS_SUCCEEDED, "found")
    found = end.result.position.point
    assert (found.x, found.y) == pytest.approx((1.2, 3.1), abs=0.2)
    assert first.origin.position.x > 4 > 0.1 > maps[-1].info.origin.position.x
    assert maps[-1].info.width > 1.5 * first.width


@pytest.mark.parametrize("goal", [{"target": ""}, {"target": "cup", "explore": True}])
def test_only_a_goal_that_asks_for_nothing_else_explores(ros, goal):
    result = ros.search(**goal).result
    assert (result.outcome, result.path_m) == ("failed", 0)


def test_the_command_explores_and_has_the_graph_saved(ros):
    words = "explore", "--robot", "--namespace", ros.namespace, "--out", "flat.json", "--json"
    done = subprocess.run(**in_new_shell("sgg-ros", *words), stdout=subprocess.PIPE, timeout=180)
    result = json.loads(done.stdout)
    assert (done.returncode, result["outcome"]) == (0, "explored")
    graph = load_graph(ros.folder / "sgg_ros/graphs/flat.json")
    assert len(graph.layer("room")) == 3
    assert "cup" in {node.label for node in graph.objects}
    assert result["graph"].endswith("sgg_ros/graphs/flat.json")


def test_an_exploration_that_runs_out_of_time_leaves_the_earlier_graph(system):
    (graph := system.folder / "sgg_ros/graphs/flat.json").parent.mkdir(parents=True)
    graph.write_text("earlier")
    (file := system.folder / "params.yaml").write_text(
        "/**/planner_node: {ros__parameters: {search: {time_limit_s: 10.0}}}"
    )
    data = {"XDG_DATA_HOME": str(system.folder)}
    system.launch(target="none", perception="oracle", params_file=str(file), environment=data)
    words = "explore", "--robot", "--namespace", system.namespace, "--out", "flat.json", "--json"
    done = subprocess.run(**in_new_shell("sgg-ros", *words), stdout=subprocess.PIPE, timeout=180)
    result = json.loads(done.stdout)
    assert (done.returncode, result["outcome"], graph.read_text()) == (1, "timeout", "earlier")
    assert load_graph(graph.with_name("flat.partial.json")).objects
