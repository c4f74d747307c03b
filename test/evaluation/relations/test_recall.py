"""The scorer, on graphs small enough to score by hand."""

import json
from pathlib import Path

import numpy as np
import pytest

from sgg_ros.errors import InputError
from sgg_ros.evaluation.relations import Benchmark
from sgg_ros.evaluation.relations.baseline import LabelFrequencies
from sgg_ros.perception.relations.loading import load_model
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.training.relations.annotated import AnnotatedImage
from sgg_ros.training.relations.data_sets import DATA_SETS, VALIDATION, held_out

LABELS = ["man", "hat", "horse"]
BOXES = np.array([[0, 0, 9, 9], [20, 0, 29, 9], [40, 0, 49, 9]], float)
WEARS, RIDES, NEAR = (0, "wears", 1), (0, "ride", 2), (0, "near", 2)


def image(name, *relations):
    return AnnotatedImage(name, Path(name), (50, 10), LABELS, BOXES, list(relations))


@pytest.fixture
def score(tmp_path):
    def scored(truth, guessed, task="predcls", pooled=True, labels=LABELS, boxes=BOXES, name="photos\\a.jpg"):
        """`guessed` is for the first image, best first. Only WEARS is known from training."""
        objects = [{"id": id, "label": labels[id], "box": boxes[id].tolist()} for id in range(3)]
        relations = [
            {"subject": s, "predicate": p, "object": o, "score": -rank}
            for rank, (s, p, o) in enumerate(guessed)
        ]
        path = tmp_path / "guesses.json"
        path.write_text(json.dumps([{"image": name, "objects": objects, "relations": relations[::-1]}]))
        images = [image(f"{name}.jpg", *each) for name, each in zip("ab", truth, strict=False)]
        benchmark = Benchmark([image("seen", WEARS)], images, pooled, PerceptionSettings())
        return benchmark.score_file(path, [task])[task]

    return scored


def test_the_graph_constraint_allows_one_predicate_a_pair(score):
    scores = score([[WEARS, RIDES, NEAR]], [NEAR, RIDES, WEARS])
    assert scores["by_predicate"] == {"near": 100, "ride": 0, "wears": 100}
    assert (scores["recall"], scores["zero_shot_recall"]) == (66.67, 50)
    assert scores["unconstrained"]["20"]["recall"] == 100


@pytest.mark.parametrize(("pooled", "recall", "mean_recall"), [(True, 50, 66.67), (False, 50, 75)])
def test_relations_or_images_count_alike(score, pooled, recall, mean_recall):
    scores = score([[WEARS, RIDES], [WEARS, (2, "wears", 1)]], [WEARS, RIDES], pooled=pooled)
    assert (scores["recall"], scores["mean_recall"]) == (recall, mean_recall)


def test_only_the_best_triplets_count(score):
    wrong = [(1, f"wrong {number}", 2) for number in range(20)]
    table = score([[WEARS]], [*wrong, WEARS])["unconstrained"]
    assert (table["20"]["recall"], table["50"]["recall"]) == (0, 100)


def test_a_doubled_annotation_is_found_twice_only_where_that_is_usual(score):
    assert score([[WEARS, WEARS]], [WEARS])["recall"] == 50
    assert score([[WEARS, WEARS]], [WEARS], pooled=False)["recall"] == 100
    assert score([[WEARS, WEARS]], [WEARS], "predicate_detection")["recall"] == 100


def test_predicate_detection_ignores_pairs_that_were_not_asked_about(score):
    others = [(1, f"wrong {number}", 2) for number in range(100)]
    assert score([[WEARS]], [*others, WEARS], "predicate_detection")["unconstrained"]["20"]["recall"] == 100


@pytest.mark.parametrize(("shift", "recall"), [(3, 100), (4, 0)])  # an IoU of 7/13, and of 6/14
def test_both_boxes_need_half_an_overlap(score, shift, recall):
    boxes = BOXES + np.outer([0, 1, 0], [shift, 0, shift, 0])
    assert score([[WEARS]], [WEARS], "sgdet", boxes=boxes)["recall"] == recall


def test_sggen_plus_gives_credit_for_parts(score):
    # Two objects of three, both predicates, and one triplet of two.
    scores = score([[WEARS, RIDES]], [WEARS, RIDES], "sgdet", labels=["man", "hat", "cow"])
    assert (scores["recall"], scores["constrained"]["50"]["sggen_plus"]) == (50, round(100 * 5 / 7, 2))


def test_synonyms_have_a_score_of_their_own(score):
    scores = score([[WEARS]], [(0, "wearing", 1)], "sgcls", labels=["person", "hat", "horse"])
    assert (scores["recall"], scores["synonyms"]["50"]["recall"]) == (0, 100)


def test_predictions_for_another_split_are_refused(score):
    with pytest.raises(InputError, match=r"z\.jpg is not in this split"):
        score([[WEARS]], [WEARS], name="z.jpg")


def test_the_shipped_model_beats_counts_on_what_its_training_held_out(public_data):
    training, images = held_out(DATA_SETS["vrd"].read(public_data / "vrd", "train"), VALIDATION)
    benchmark = Benchmark(training, images, True, PerceptionSettings())
    ours, counts = (
        benchmark.score_model(model, ["predicate_detection"])["predicate_detection"]
        for model in (load_model(PerceptionSettings()), LabelFrequencies("freq", training))
    )
    assert ours["recall"] > counts["recall"] + 4 > 55
    assert ours["zero_shot_recall"] > 2 * counts["zero_shot_recall"]
