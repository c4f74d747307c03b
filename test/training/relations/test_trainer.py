import json
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch
from tabletops import regions, write_tabletops
from typer.testing import CliRunner

from sgg_ros.cli import app
from sgg_ros.errors import InputError
from sgg_ros.perception.relations.checkpoint import Checkpoint
from sgg_ros.perception.relations.learned import LearnedModel
from sgg_ros.perception.relations.loading import SHIPPED, load_model
from sgg_ros.perception.relations.networks import NETWORKS, Sizes, network_named, on_torch
from sgg_ros.perception.relations.networks.iterative import SceneEncoder
from sgg_ros.perception.relations.networks.layers import ranks_within
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.training.relations import energy, trainer
from sgg_ros.training.relations.data_sets import DATA_SETS
from sgg_ros.training.relations.pretrained import write_pretrained
from sgg_ros.training.relations.resuming import weights_of

OWN = "own_network:Difference"


@pytest.fixture(autouse=True)
def _one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def train(folder, model, name="model.safetensors", **recipe):
    defaults = {"epochs": 8, "batch_size": 8, "learning_rate": 0.02, "options": {"width": 16}}
    recipe = trainer.Recipe(model=model, **defaults | recipe)
    out, settings = folder / name, PerceptionSettings(device="cpu")
    trainer.train_relations(recipe, DATA_SETS["own"], write_tabletops(folder / "data"), out, settings)
    return out


@pytest.mark.parametrize(
    ("name", "mixed"),
    [(name, False) for name in (*NETWORKS, OWN)]
    + [
        pytest.param(
            name, True, marks=() if name in ("default", "motifs", "graph-rcnn", OWN) else pytest.mark.long
        )
        for name in (*NETWORKS, OWN)
    ],
)
def test_each_network_learns_the_rule_and_loads_by_path(tmp_path, name, mixed):
    path = train(tmp_path, name, mixed_precision=mixed)
    model = load_model(PerceptionSettings(relation_model=str(path), relation_class=OWN))
    for is_on, predicate in (True, "on"), (False, "under"):
        prediction = model.predict(regions(is_on))
        assert model.predicates[prediction.logits[1, 0].argmax()] == predicate
        assert prediction.related.argmax() == 3  # cup, table
    assert model.predict(replace(regions(True), labels=["cup"], boxes=np.ones((1, 4)))).related.tolist() == [
        [0]
    ]
    assert [file.name for file in tmp_path.iterdir() if file.is_file()] == [path.name]


def test_a_file_alone_cannot_have_a_module_imported(tmp_path):
    with pytest.raises(InputError, match="if you trust it, name it in relation_class"):
        load_model(PerceptionSettings(relation_model=str(train(tmp_path, OWN, epochs=1))))


def test_the_guide_shows_the_network_that_is_tested():
    root = Path(__file__).parents[3]
    example = (root / "test/own_network.py").read_text().partition("\n\n")[2]
    assert example in (root / "docs/training.md").read_text()
    assert len(example.splitlines()) < 40


def test_the_guide_s_commands_train_and_score_that_network(tmp_path, monkeypatch):
    guide = (Path(__file__).parents[3] / "docs/training.md").read_text().partition("## Your own network")[2]
    monkeypatch.chdir(write_tabletops(tmp_path / "DIR").parent)
    trained, scored = (
        json.loads(CliRunner().invoke(app, [*line.split()[1:], "--json"], catch_exceptions=False).stdout)
        for line in guide.splitlines()
        if line.startswith("sgg-ros ")
    )
    assert (trained["model"], scored["predicate_detection"]["recall"]) == (OWN, 100)


def test_numpy_gives_what_torch_trained(tmp_path):
    path = train(tmp_path, "default", epochs=2)
    checkpoint = Checkpoint.read(path)
    light = load_model(PerceptionSettings(relation_model=str(path))).predict(regions(True))
    heavy = LearnedModel(checkpoint, on_torch(checkpoint)).predict(regions(True))
    assert light.logits == pytest.approx(heavy.logits, abs=1e-4)
    assert light.related == pytest.approx(heavy.related, abs=1e-5)


@pytest.mark.parametrize(("name", "energy_loss"), [("motifs", False), ("vtranse", True)])
def test_a_resumed_training_ends_as_an_unbroken_one_does(tmp_path, monkeypatch, name, energy_loss):
    run = partial(train, tmp_path, name, energy_loss=energy_loss)
    whole, learn, learnt = run("whole", epochs=3), trainer.Trainer.learn, []

    def interrupted(self, images, epoch):
        learnt.append(epoch)
        if learnt == [0, 1, 2]:
            raise KeyboardInterrupt
        return learn(self, images, epoch)

    monkeypatch.setattr(trainer.Trainer, "learn", interrupted)
    (tmp_path / "model.safetensors").write_text("an earlier model")
    with pytest.raises(KeyboardInterrupt):
        run(epochs=3)
    assert (tmp_path / "model.safetensors").read_text() == "an earlier model"
    with pytest.raises(InputError, match="another training is unfinished"):
        run(epochs=4)
    assert run(epochs=3).read_bytes() == whole.read_bytes()
    assert learnt == [0, 1, 2, 2]


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("name", NETWORKS)
def test_the_images_of_a_batch_do_not_hear_each_other(tmp_path, name, named):
    encoding = Checkpoint.read(
        Path(__file__).parents[2] / "perception/relations/model_v1.safetensors"
    ).encoding
    encoding = replace(encoding, usual_features=np.zeros(5), feature_spread=np.ones(5))
    random, (kind, options) = np.random.default_rng(0), network_named(name, {})
    network = kind(Sizes(labels=3, predicates=2, features=5), options).eval()
    first = replace(regions(True), features=random.normal(size=(3, 5)))
    second = replace(first, labels=["cup", "lamp"], boxes=first.boxes[1:], features=first.features[:2])
    images = [image if named else replace(image, labels=None) for image in (first, second)]
    together, alone = (
        network.read(encoding.batch(some).converted(torch.tensor)) for some in (images, images[1:])
    )
    assert torch.allclose(together.predicates[-2:], alone.predicates, atol=1e-5)
    assert torch.allclose(together.related[-2:], alone.related, atol=1e-5)
    assert alone.labels is None if named else torch.allclose(together.labels[-2:], alone.labels, atol=1e-5)


@pytest.mark.parametrize(
    ("ordering", "expected"), [("leftright", [2, 1, 0]), ("size", [0, 2, 1]), ("confidence", [1, 0, 2])]
)
def test_motifs_reads_the_boxes_in_each_order(ordering, expected):
    encoding = load_model(PerceptionSettings()).encoding
    batch = encoding.batch([replace(regions(True), scores=np.array([0.8, 0.9, 0.7]))]).converted(torch.tensor)
    kind, options = network_named("motifs", {"ordering": ordering})
    assert ranks_within(batch.image, kind(Sizes(3, 2, 0), options).key(batch)).tolist() == expected


def test_graph_rcnn_keeps_only_its_proposals(tmp_path):
    path = train(tmp_path, "graph-rcnn", epochs=1, options={"width": 8, "proposals": 2})
    related = load_model(PerceptionSettings(relation_model=str(path))).predict(regions(True)).related
    assert (related > 1e-6).sum() == 2


def test_the_energy_loss_changes_what_is_learnt_but_not_the_file_s_form(tmp_path, monkeypatch):
    heeded = Checkpoint.read(
        train(tmp_path, "default", "heeded", epochs=2, energy_loss=True, mixed_precision=True)
    )
    monkeypatch.setattr(energy, "_WEIGHT", 0)
    ignored = Checkpoint.read(
        train(tmp_path, "default", "ignored", epochs=2, energy_loss=True, mixed_precision=True)
    )
    assert heeded.weights.keys() == Checkpoint.read(SHIPPED).weights.keys()
    assert not np.allclose(heeded.weights["predicates.weight"], ignored.weights["predicates.weight"])


def test_iterative_starts_from_embeddings_in_other_words_and_an_encoder(tmp_path):
    encoder = {f"encoder.{name}": value for name, value in weights_of(SceneEncoder(16)).items()}
    embeddings = np.array([[3, 1], [-1, 1], [1, 1]], np.float32)
    write_pretrained(
        start := tmp_path / "start", encoder | {"embeddings": embeddings}, ["mug", "desk", "lamp"]
    )
    model = Checkpoint.read(train(tmp_path, "iterative", epochs=1, learning_rate=1e-9, pretrained=start))
    rows = dict(zip(model.header.labels, model.weights["embeddings"][:, :3].tolist(), strict=True))
    assert rows == {"cup": [6, 0, 0], "table": [-6, 0, 0], "lamp": [0, 0, 0]}
    assert all(np.allclose(model.weights[name], value, atol=1e-6) for name, value in encoder.items())


@pytest.mark.parametrize(
    ("model", "tensors", "cause"),
    [
        ("imp", {"embeddings": np.ones((1, 4))}, "this network has none"),
        ("iterative", {"encoder.box.bias": np.ones(3)}, r"this network has \(16,\)"),
        ("iterative", {"embeddings": np.ones((2, 4))}, "a row for each"),
        ("iterative", {"embeddings": np.ones((1, 129))}, "at most 128"),
        ("iterative", {"head": np.ones(3)}, "nothing else"),
    ],
)
def test_a_start_that_does_not_fit_is_refused(tmp_path, model, tensors, cause):
    write_pretrained(tmp_path / "start", tensors, ["cup"])
    with pytest.raises(InputError, match=cause):
        train(tmp_path, model, pretrained=tmp_path / "start")
