from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file
from tabletops import regions

from sgg_ros.errors import InputError
from sgg_ros.files import DATA
from sgg_ros.graph.local_graph import LocalObject
from sgg_ros.graph.vocabulary import Vocabulary
from sgg_ros.perception.relations import Relater
from sgg_ros.perception.relations.checkpoint import Checkpoint
from sgg_ros.perception.relations.debias import debiased
from sgg_ros.perception.relations.labels import KnownLabels
from sgg_ros.perception.relations.loading import SHIPPED, load_model
from sgg_ros.perception.relations.model import softmax
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.sensing.camera import Camera

SAMPLE = Path(__file__).with_name("model_v1.safetensors")
CAMERA = Camera.from_fov(640, 480, 1.2)
CUP, TABLE = ("cup", (300, 290, 330, 330)), ("dining table", (100, 280, 600, 470))
PERSON, SHIRT = ("person", (200, 40, 360, 460)), ("shirt", (205, 120, 355, 280))


def said(*things, **settings):
    objects = [LocalObject(id, {label: 0.9}, box) for id, (label, box) in enumerate(things)]
    relations = Relater(PerceptionSettings(**settings)).relate(objects, CAMERA)
    return [f"{things[r.subject][0]} {r.predicate} {things[r.object][0]}" for r in relations]


def test_a_file_of_format_1_predicts_what_it_did_then():
    prediction = load_model(PerceptionSettings(relation_model=str(SAMPLE))).predict(regions(True))
    assert prediction.logits[1, 0] == pytest.approx([0.4451, 0.3827], abs=1e-3)
    assert prediction.related[1, 0] == pytest.approx(0.5292, abs=1e-3)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_of_counts_still_serves(tmp_path, encoding):
    (tmp_path / "counts").write_text((DATA / "relation_counts.json").read_text(), encoding)
    assert said(CUP, TABLE, relation_model=str(tmp_path / "counts")) == ["cup on dining table"]


def test_the_shipped_weights_are_small():
    assert SHIPPED.stat().st_size < 5e6


@pytest.mark.parametrize("label", ["teapot", "saucepan", "Coffee_Mugs", "xqzzy"])
def test_a_label_that_it_never_saw_is_on_the_table_too(label):
    assert said((label, CUP[1]), TABLE) == [f"{label} on dining table"]


def test_an_unseen_label_borrows_from_those_like_it():
    mixtures = KnownLabels(["jacket", "car", "table", "desk"]).mixtures(["sweater", "dining table", "xqzzy"])
    assert mixtures[0].argmax() == 0
    assert mixtures[1:].tolist() == [[0, 0, 0.5, 0.5], [0, 0, 0, 0]]
    assert said(PERSON, ("sweater", SHIRT[1])) == ["person wear sweater"]


def test_a_shirt_is_related_to_its_wearer_and_not_to_a_bystander():
    bystander = "man", (470, 40, 630, 460)
    assert [line for line in said(PERSON, SHIRT, bystander) if "shirt" in line] == ["person wear shirt"]


def test_the_ontology_overrules_the_model(tmp_path):
    path = tmp_path / "ontology.yaml"
    path.write_text("fits: {wearing: {subjects: [animal]}}")
    assert "person wear shirt" not in said(PERSON, SHIRT, ontology=str(path))


def test_nothing_but_people_and_animals_wears_anything():
    for label in set(Vocabulary().labels[24:]) - {"teddy bear"}:
        assert f"{label} wear shirt" not in said((label, PERSON[1]), SHIRT)


def test_the_smaller_thing_becomes_the_subject_if_there_is_an_inverse(tmp_path):
    checkpoint = Checkpoint.read(SAMPLE)
    checkpoint.weights["predicates.bias"][:] = 0, 50  # it now says "under", whatever it sees
    checkpoint.weights["related.bias"][:] = 50
    checkpoint.write(tmp_path / "under")
    (tmp_path / "ontology.yaml").write_text("fits: {under: {subjects: [furniture]}}")
    settings = {"relation_model": str(tmp_path / "under"), "ontology": str(tmp_path / "ontology.yaml")}
    assert said(CUP, TABLE, **settings) == ["cup above dining table"]


@pytest.mark.parametrize("name", ["", "freq"])
def test_logit_adjustment_divides_by_the_prior(name):
    settings = PerceptionSettings(relation_model=name, debias="logit", debias_strength=1)
    model = load_model(settings)
    expected = softmax(model.predict(regions(True)).logits[1, 0]) / model.prior
    adjusted = softmax(debiased(model, regions(True), settings).logits[1, 0])
    assert adjusted == pytest.approx(expected / expected.sum(), abs=1e-5)


@pytest.mark.parametrize("name", ["", "freq"])
def test_the_direct_effect_takes_away_what_the_labels_alone_say(name):
    settings = PerceptionSettings(relation_model=name, debias="tde", debias_strength=1)
    model = load_model(settings)
    above, below = (
        model.predict(each).logits - debiased(model, each, settings).logits
        for each in map(regions, (True, False))
    )
    assert above == pytest.approx(below, abs=1e-4)
    assert model.predicates[above[1, 0].argmax()] == "on"


def test_damaged_files_are_refused_by_name(tmp_path):
    save_file({"weights": np.ones(3)}, tmp_path / "foreign")
    (tmp_path / "cut").write_bytes(SAMPLE.read_bytes()[:-9])
    (tmp_path / "newer").write_bytes(SAMPLE.read_bytes().replace(b'version\\":1', b'version\\":2'))
    for name, weights in ("misfit", np.ones(3, np.float32)), ("nan", np.full(1, np.nan, np.float32)):
        checkpoint = Checkpoint.read(SAMPLE)
        checkpoint.weights["predicates.bias"] = weights
        checkpoint.write(tmp_path / name)
    causes = {
        "foreign": "not a file from",
        "cut": "not a file from",
        "newer": "format_version",
        "misfit": "its weights do not fit",
        "nan": "some of its weights are not finite",
        "gone": "No such file",
    }
    for name, cause in causes.items():
        with pytest.raises(InputError, match=f"{name}: {cause}"):
            Relater(PerceptionSettings(relation_model=str(tmp_path / name)))
