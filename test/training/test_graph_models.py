"""LaGraph, VarScene, and the room graphs that they learn from."""

import json
from collections import Counter
from dataclasses import replace
from random import Random

import numpy as np
import pytest
import torch
from saved_homes import FLAT, saved_graph
from small_flat import even_flat
from typer.testing import CliRunner

from sgg_ros.cli import app
from sgg_ros.errors import InputError
from sgg_ros.evaluation.graph_models.independent_triplets import IndependentTriplets
from sgg_ros.graph.graph_file import save_graph
from sgg_ros.graph.room_graph import RoomGraph, room_graphs
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.perception.relations.networks import Sizes
from sgg_ros.perception.relations.networks.iterative import Iterative
from sgg_ros.search.environment.elevation_map import Terrain
from sgg_ros.search.environment.place_grid import Places
from sgg_ros.search.priors.context import ContextPrior
from sgg_ros.search.priors.lagraph import MASK, LaGraph
from sgg_ros.search.registry import planner_named
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.homes.alike import home_like
from sgg_ros.simulation.simulator import Simulator
from sgg_ros.simulation.world import load_world
from sgg_ros.tensor_file import write_tensors
from sgg_ros.training import graph_kernels, varscene
from sgg_ros.training.relations.pretrained import start_from
from sgg_ros.training.unlabelled import rooms_in, saved_homes, scanned_rooms

ROOMS = [room for room, _ in room_graphs(saved_graph(FLAT))]


@pytest.fixture(scope="module", autouse=True)
def _one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def run(*arguments):
    done = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def own_model(tmp_path_factory):
    """In this home, remotes are kept on the bed and books on the couch."""
    folder = tmp_path_factory.mktemp("graphs")
    save_graph(saved_graph([{"bed": ["remote"] * 2, "couch": ["book"] * 2}] * 3), folder / "home.json")
    run("train", "--model", "lagraph", "--data", folder, "--out", folder / "own.safetensors")
    return folder / "own.safetensors"


def test_a_surface_is_its_furniture_or_else_a_cabinet():
    assert Counter(graph_kernels.triplets(ROOMS[2])) == dict.fromkeys(
        [
            ("bed", "on", "floor"),
            ("teddy bear", "on", "bed"),
            ("cabinet", "on", "floor"),
            ("book", "on", "cabinet"),
        ],
        1,
    )


def test_a_graph_without_rooms_is_one_room():
    graph = saved_graph(FLAT)
    ((room, _),) = room_graphs(replace(graph, nodes=tuple(n for n in graph.nodes if n.layer != "room")))
    assert len(room.things) == sum(len(each.things) for each in ROOMS) == 17


def test_a_small_bare_surface_is_not_taken_for_the_floor():
    ledge = Node(1, "surface", "surface", (0, 0, 0.5), (0.2, 0.2, 0), 1.0)
    ((_, tops),) = room_graphs(SceneGraph(nodes=(ledge, Node(2, "object", "bed", (2, 0, 0), (2, 2, 1), 1.0))))
    assert tops == {}


def test_a_room_is_given_only_its_own_edges(monkeypatch):
    """Otherwise the time grows with the square of the rooms."""
    graph, given, of = saved_graph(FLAT * 10), [], RoomGraph.of
    monkeypatch.setattr(RoomGraph, "of", lambda labels, edges: given.extend(edges) or of(labels, edges))
    assert [room for room, _ in room_graphs(graph)] == ROOMS * 10
    assert len(given) < len(graph.relations)


def test_the_baseline_samples_rooms_in_which_nothing_is_next_to_anything():
    bed = RoomGraph(("bed", "floor"), ((0, "on", 1),))
    sample = IndependentTriplets([[bed]], adds=True).like(bed, np.random.default_rng(0))
    assert list(graph_kernels.triplets(sample)) == [("bed", "on", "floor")]


def test_rescans_are_one_room_and_give_no_label_away(tmp_path):
    shell = {1: "floor", 2: "wall", 3: "wall"}
    relations = [[4, 1, 0, "standing on"], [5, 3, 0, "hanging on"], [4, 5, 0, "same as"]]
    contents = [{4: "sofa", 5: "tv"}, {4: "tv", 5: "sofa"}, {4: "sofa", 5: "tv", 6: "lamp"}]
    parts = [
        {"scan": str(n), "objects": shell | x, "relationships": relations} for n, x in enumerate(contents)
    ]
    (tmp_path / "relationships_validation.json").write_text(json.dumps({"scans": parts}))
    rooms = scanned_rooms(tmp_path)
    assert list(map(len, rooms)) == [2, 1]
    assert set(graph_kernels.triplets(rooms[0][0])) == {
        ("couch", "on", "floor"),
        ("tv", "attached to", "wall"),
    }
    save_graph(saved_graph(FLAT), tmp_path / "home.json")
    assert len(rooms_in(tmp_path)[0]) == 2 + len(FLAT)


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        (SceneGraph(), "no room with anything"),
        (saved_graph([{"bed": ["cup"] * 200}]), "more than 200 objects"),
        (saved_graph([{}] * 501), "more than 500 rooms"),
        (saved_graph([{"x" * 201: []}]), "longer than 200"),
    ],
)
def test_graphs_that_cannot_be_learnt_from_are_refused_by_name(tmp_path, graph, cause):
    save_graph(graph, tmp_path / "home.json")
    with pytest.raises(InputError, match=f"home.json: .*{cause}"):
        saved_homes([tmp_path / "home.json"])


def test_lagraph_names_a_masked_thing_by_its_support(own_model):
    model = LaGraph.read(own_model)
    room = RoomGraph(
        ("floor", "bed", "couch", MASK, MASK), ((1, "on", 0), (2, "on", 0), (3, "on", 1), (4, "on", 2))
    )
    chances = np.exp(model.log_chances([room], ["mango"]))
    assert [model.header.labels[best] for best in chances.argmax(axis=1)] == ["remote", "book"]
    assert chances.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize(("label", "on_the_bed"), [("remote", True), ("book", False)])
def test_the_planner_looks_where_the_own_home_keeps_it(own_model, label, on_the_bed):
    class Mine(ContextPrior):
        model = own_model

    graph = saved_graph([{"bed": [], "couch": []}])
    prior = Mine(label, Terrain(Places(even_flat().map)), lambda: graph)
    bed, couch = prior._near_lift()[prior.places.at(np.array([[0.6, 0.6], [1.5, 0.6]]))]
    assert (bed / couch if on_the_bed else couch / bed) > 2


@pytest.mark.parametrize("graph", [SceneGraph(), saved_graph(FLAT)])
def test_the_shipped_model_gives_a_prior_for_a_label_that_it_never_saw(graph):
    weights = (
        planner_named("context+route")
        .prior("mango", Terrain(Places(even_flat().map)), lambda: graph)
        .weights()
    )
    assert weights.min() >= 0
    assert weights.sum() == pytest.approx(1, abs=1e-3)


def test_iterative_starts_from_lagraph_s_embeddings(own_model):
    model, network = LaGraph.read(own_model), Iterative(Sizes(3, 2, 0), Iterative.Options())
    start_from(own_model, network, ["sofa", "book", "bed"])
    sofa, book, _ = network.embeddings.numpy()[:, : model.header.width]
    assert np.corrcoef(sofa - book, model.vector("couch") - model.vector("book"))[0, 1] == pytest.approx(1)


def test_another_version_or_damaged_weights_are_refused(own_model, tmp_path):
    model, path = LaGraph.read(own_model), tmp_path / "bad"
    write_tensors(model.header.model_copy(update={"format_version": 2}), model.weights, path)
    with pytest.raises(InputError, match="format_version"):
        LaGraph.read(path)
    write_tensors(model.header, model.weights | {"mask": np.zeros(1)}, path)
    with pytest.raises(InputError, match="do not fit"):
        LaGraph.read(path)


def test_tuning_alone_draws_the_samples_towards_the_real_graphs(monkeypatch):
    rooms, random = [[ROOMS[0]]], np.random.default_rng(0)
    torch.manual_seed(0)
    model = varscene.VarScene(ROOMS, 1.0)
    monkeypatch.setattr(model, "negative_elbo", lambda tally: torch.zeros(len(tally)))
    monkeypatch.setattr(varscene, "_TUNING_RATE", 0.02)

    def likeness():
        samples = model.like(ROOMS[:1] * 100, random)
        return graph_kernels.cosines([ROOMS[0], *samples], graph_kernels.labels)[0, 1:].mean()

    before = likeness()
    varscene.tune_by_mmd(model, rooms, 0)
    assert before < 0.6 < 0.8 < likeness()


def test_a_home_has_what_its_room_graphs_say_and_can_be_driven_through():
    home, left_out = home_like(ROOMS, Random(0))
    assert [room.name for room in home.rooms] == ["living room", "kitchen", "bedroom", "bathroom"]
    assert left_out == {"keyboard": 1}
    named = {thing.name: thing.label for thing in home.things}
    supports = {thing.label: named[thing.rests_on] for thing in home.things if thing.rests_on}
    assert supports == {"remote": "couch", "cup": "dining table", "teddy bear": "bed"} | dict.fromkeys(
        ["banana", "bowl", "book"]
    )
    robot = Simulator(home, RobotProfile())
    assert all(robot.drive(Pose2D(*door.position_m)) is not None for door in home.doors)


@pytest.mark.parametrize("rooms", [[{"bolt": []}], [{"toilet": []}] * 20, [{"oven": []}]])
def test_any_rooms_make_a_home(rooms):
    home, _ = home_like([room for room, _ in room_graphs(saved_graph(rooms))], Random(0))
    assert len(home.rooms) == min(len(rooms), 12) + 1
    assert len(home.doors) >= len(home.rooms) - 1


def test_generated_homes_resemble_the_graphs_and_repeat_by_seed(tmp_path):
    graphs = tmp_path / "a.json", tmp_path / "b.json"
    for path in graphs:
        save_graph(saved_graph(FLAT), path)
    homes = []
    for seed in 1, 1, 2:
        printed = run("world", "generate", "--like", *graphs, "--seed", seed, "--out", tmp_path / "home.yaml")
        homes.append(load_world(tmp_path / "home.yaml"))
        own = {label for room in ROOMS for label in room.labels}
        assert len(printed["labels"]) >= 10
        assert set(printed["labels"]) <= own
    assert homes[0] == homes[1] != homes[2]
