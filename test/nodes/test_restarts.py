"""Nodes killed, restarted and deactivated in the built-in simulation."""

import json

import pytest
from nodes.samples import CUP_ON_TABLE
from nodes.test_search import under_way
from sgg_ros.srv import GraphFile, Query, SimStep

from sgg_ros.graph.graph_file import save_graph

NODES = "planner_node", "sim_node", "fusion_node"


@pytest.fixture(scope="module")
def sim(shared_system):
    shared_system.launch(target="none", perception="oracle")
    return shared_system


def goes_on(system, feedback):
    before = len(feedback)
    system.until(lambda: len(feedback) > before + 3)


def test_a_search_outlives_fusion_node_and_waits_for_an_inactive_simulator(sim):
    goal, feedback = under_way(sim)
    assert sim.change("sim_node", "deactivate") == "inactive"
    sim.says("sim/planner_node", "waiting for sim_node to be activated")
    sim.kill("fusion_node")
    sim.change("sim_node", "activate")
    sim.says("sim/planner_node", "waiting for", "sgg/views")
    sim.respawn("fusion_node")
    goes_on(sim, feedback)

    assert sim.change("planner_node", "deactivate") == "inactive"
    assert sim.end_of(goal).result.message == "planner_node was deactivated"
    stopped = sim.call(SimStep, "sim/step").pose
    assert sim.search("banana").result.message == "planner_node is not active"
    assert sim.call(SimStep, "sim/step").pose == stopped
    assert sim.change("planner_node", "activate") == "active"


def test_a_restarted_simulator_ends_the_search_and_after_all_have_restarted_the_graph_is_there(system):
    sim = system  # of its own, so that the robot starts from a known pose
    sim.launch(target="none", perception="oracle")
    assert sim.search("banana", 120).result.outcome == "found"
    [banana] = sim.call(Query, "sgg/query", text="banana").nodes
    sim.until(lambda: any('"finds"' in file.read_text() for file in sim.folder.glob("state/*/*/*.json")))

    goal, _ = under_way(sim)
    sim.kill("sim_node")
    sim.respawn("sim_node")
    assert "sim_node has" in sim.end_of(goal).result.message  # restarted, or ended if that takes long

    sim.kill(*NODES)
    for name in NODES:
        sim.respawn(name)
        sim.until_active(name)
    assert [node.id for node in sim.call(Query, "sgg/query", text="banana").nodes] == [banana.id]
    assert sim.search("laptop", 120).result.outcome == "found"


def test_only_the_same_run_in_the_same_place_inherits_a_graph(system):
    save_graph(CUP_ON_TABLE, system.folder / "cup.json")

    def has_cup(*ros_args, **parameters):
        system.run("fusion_node", *ros_args, graph_folder=system.folder, autosave_s=0.0, **parameters)
        system.until_active("fusion_node")
        return bool(system.call(Query, "sgg/query", text="cup").nodes)

    def load_and(end):
        assert system.call(GraphFile, "sgg/load", name="cup.json").success
        end("fusion_node")

    assert not has_cup(run="monday")
    load_and(system.interrupt)
    assert not has_cup(run="tuesday")
    system.interrupt("fusion_node")
    assert not has_cup("-r", "map:=sim/map", run="monday")
    system.interrupt("fusion_node")
    assert has_cup(run="monday")
    system.interrupt("fusion_node")
    [file] = [file for file in system.folder.glob("state/*/*/*.json") if '"cup"' in file.read_text()]
    file.write_text(newer := json.dumps(json.loads(file.read_text()) | {"graph": {"format_version": 2}}))
    assert not has_cup(run="monday")
    system.interrupt("fusion_node")
    assert file.with_suffix(".unread").read_text() == newer

    assert not has_cup()
    load_and(system.kill)
    assert has_cup()
    system.interrupt("fusion_node")
    assert not has_cup()
