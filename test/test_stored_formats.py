"""A sample of each format that users keep. Never change a sample: add another."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from damage import zeroed

from sgg_ros.errors import InputError
from sgg_ros.evaluation.search.folder import RunFolder
from sgg_ros.graph.enrolled import enrolled_things
from sgg_ros.graph.graph_file import load_graph, save_graph
from sgg_ros.graph.ontology import load_ontology
from sgg_ros.graph.scene_graph import PastFind
from sgg_ros.perception.open_vocabulary.evidence import Evidence
from sgg_ros.perception.relations.checkpoint import Checkpoint, CheckpointHeader
from sgg_ros.perception.relations.frequency import FrequencyModel
from sgg_ros.perception.relations.model import Regions
from sgg_ros.research.lagraph import MASK, LaGraph
from sgg_ros.research.room_graph import RoomGraph
from sgg_ros.simulation.world import load_world
from sgg_ros.training.relations.pretrained import start_from
from sgg_ros.training.relations.resuming import restore_state, save_state

TESTS = Path(__file__).parent
STORED = TESTS / "stored"


def started(path):
    network = torch.nn.ModuleDict({"encoder": torch.nn.Linear(2, 1)})
    start_from(path, network, [])
    return network["encoder"].weight.tolist()


def resumed(path):
    run = CheckpointHeader(
        format_version=1,
        model="default",
        options={},
        labels=["cup"],
        predicates={"on": 1},
        source="",
        training={},
    )
    network = torch.nn.Linear(2, 1, bias=False)
    adam = torch.optim.AdamW(network.parameters())
    return restore_state(path, run, network, adam), network.weight, adam.state[network.weight]


def things(path):
    (path.parent / "sgg_ros").mkdir(exist_ok=True)
    shutil.copy(path, path.parent / "sgg_ros/things.json")
    return enrolled_things()


READERS = {
    "graph/graph_v1.json": load_graph,
    "graph/things_v1.json": things,
    "simulation/world_v1.yaml": load_world,
    "perception/relations/model_v1.safetensors": Checkpoint.read,
    "evaluation/search/run_v1/run.json": lambda path: RunFolder.read(path.parent),
    "evaluation/search/run_v1/trials/1000.json": lambda path: RunFolder.read(path.parent.parent),
    "stored/state_v1.json": load_graph,
    "stored/counts_v1.json": FrequencyModel.load,
    "stored/lagraph_v1.safetensors": LaGraph.read,
    "stored/pretrained_v1.safetensors": started,
    "stored/training_v1.resume": resumed,
    "stored/word_evidence_v1.json": lambda path: Evidence.load(str(path)),
    "stored/ontology_v1.yaml": lambda path: load_ontology(str(path)),
}


@pytest.mark.parametrize("sample", READERS)
def test_each_format_opens_and_a_newer_one_is_refused_by_name(tmp_path, monkeypatch, sample):
    shutil.copytree(TESTS / "evaluation/search/run_v1", tmp_path / "evaluation/search/run_v1")
    (path := tmp_path / sample).parent.mkdir(parents=True, exist_ok=True)
    monkeypatch.setenv("XDG_DATA_HOME", str(path.parent))
    shutil.copy(TESTS / sample, path)
    READERS[sample](path)
    # A newer file may have other keys. This one is as long, since safetensors stores its header's length.
    newer = re.sub(rb'(format_version\\?"?: ?)1', rb"\g<1>7", path.read_bytes())
    path.write_bytes(
        re.sub(rb"\b(frame_id|source|things|suite|target|fits)\b", lambda key: key[0].upper(), newer)
    )
    name = "things.json" if "things" in sample else path.name
    with pytest.raises(InputError, match=f"{name}: format_version 7 needs a newer sgg_ros; this reads 1$"):
        READERS[sample](path)


def test_fusions_state_keeps_finds_looks_and_names(tmp_path):
    graph = load_graph(STORED / "state_v1.json")
    assert graph.finds == (PastFind("book", (3, 1, 0.5)),)
    assert [node.label for node in graph.departed] == ["vase"]
    assert graph.unplaced_names == (("attic", (9, 9)),)
    assert {id: embedding.argmax() for id, embedding in graph.embeddings.items()} == {1: 0, 2: 1}
    save_graph(graph, tmp_path / "again.json")
    assert load_graph(tmp_path / "again.json") == graph


def test_relation_counts_give_what_was_counted():
    model, boxes = (
        FrequencyModel.load(STORED / "counts_v1.json"),
        np.array([[40, 30, 50, 45], [10, 40, 90, 90.0]]),
    )
    best = model.predict(Regions(["cup", "dining table"], boxes, (100, 100))).logits.argmax(axis=2)
    assert (model.predicates[best[0, 1]], model.predicates[best[1, 0]]) == ("on", "under")


def test_a_lagraph_of_only_biases_gives_their_odds():
    model = LaGraph.read(STORED / "lagraph_v1.safetensors")
    assert np.exp(model.log_chances([RoomGraph((MASK, "floor"), ((0, "on", 1),))]))[0] == pytest.approx(
        [0.75, 0.25]
    )
    assert model.vector("book").tolist() == [0, 1]


def test_pretrained_weights_are_loaded():
    assert started(STORED / "pretrained_v1.safetensors") == [[1, 2]]


def test_an_unfinished_training_has_its_one_step():
    """From weights of 1, at a rate of 0.5, on the gradient (1, -2)."""
    epochs, weight, adam = resumed(STORED / "training_v1.resume")
    assert epochs == [{"loss": 2.0}]
    assert weight[0].tolist() == pytest.approx([0.5, 1.5])
    assert adam["exp_avg"][0].tolist() == pytest.approx([0.1, -0.2])


def test_a_damaged_unfinished_training_is_not_resumed(tmp_path):
    network, path = torch.nn.Linear(99, 99), tmp_path / "out.resume"
    run = Checkpoint.read(TESTS / "perception/relations/model_v1.safetensors").header
    save_state(path, run, [], network, adam := torch.optim.AdamW(network.parameters()))
    zeroed(path)
    with pytest.raises(InputError, match=r"out\.resume: it is damaged"):
        restore_state(path, run, network, adam)


def test_an_ontology_changes_the_shipped_one():
    ontology = load_ontology(str(STORED / "ontology_v1.yaml"))
    assert (ontology.meaning("atop"), ontology.inverse("tow")) == ("on", "towed by")
    assert [ontology.allows(label, "tow", "car") for label in ("boat", "person")] == [True, False]
