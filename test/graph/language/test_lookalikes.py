from dataclasses import replace

import numpy as np
import pytest

from sgg_ros.errors import InputError
from sgg_ros.graph.informative_relations import informative, worth_an_arrow
from sgg_ros.graph.local_graph import Relation
from sgg_ros.graph.query import query, with_places
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.search import Target

WORDS = ["chess set", "ukulele", "radiator"]
ROOM = Node(1, "room", "kitchen", (2, 2, 1), (4, 4, 2), 1, outline=((0, 0), (4, 0), (4, 4), (0, 4)))
TABLE = Node(2, "object", "dining table", (2, 2, 0.35), (1.5, 1, 0.7), 0.9, approach=(1, 0.5, 1))
BOTTLE = Node(3, "object", "bottle", (2.5, 2, 0.8), (0.1, 0.1, 0.2), 0.9)
GRAPH = SceneGraph(
    nodes=(ROOM, TABLE, BOTTLE),
    relations=(Relation(3, "on", 2, 1), Relation(2, "in", 1, 1), Relation(3, "in", 1, 1)),
    word_vectors={2: np.full(3, -5), 3: np.full(3, -5), 4: np.array([2, -5, -5]), 5: np.array([1, -5, -5])},
    unnamed=tuple(Node(id, "object", "book", (1.8, 2, 0.75), (0.3, 0.3, 0.1), 0.1) for id in (4, 5)),
)


def compare(word, vectors):
    return vectors[:, WORDS.index(word)]


@pytest.mark.parametrize("text", ["chess set", "the Chess set on a table", "chess set in the kitchen"])
def test_a_word_that_nobody_listed_finds_the_best_of_the_things_in_one_place(text):
    (found,) = query(GRAPH, text, compare)
    assert (found.id, found.label, found.confidence) == (4, "chess set", pytest.approx(0.881))


def test_such_a_word_can_be_a_landmark_and_one_that_fits_nothing_finds_nothing():
    assert [node.label for node in query(GRAPH, "bottle near the chess set", compare)] == ["bottle"]
    for text in "ukulele", "radiator", "bottle near a ukulele", "cup", "chess set in the bedroom":
        assert query(GRAPH, text, compare) == []


@pytest.mark.parametrize(("log_odds", "found"), [(2, [4]), (1, [])])
def test_a_class_of_the_detector_needs_a_firmer_match_on_a_thing_that_was_taken_for_one(log_odds, found):
    def fits_all(word, vectors):
        return np.full(len(vectors), log_odds)

    assert [node.id for node in query(GRAPH, "book", fits_all)] == found
    assert query(GRAPH, "laptop", fits_all) == []


@pytest.mark.parametrize(
    ("label", "broader"), [("coffee table", "table"), ("floor lamp", "lamps"), ("dresser", "cupboard")]
)
def test_a_broader_word_finds_a_narrower_kind(label, broader):
    graph = replace(GRAPH, nodes=(ROOM, replace(TABLE, label=label), BOTTLE), word_vectors={})
    assert query(graph, f"bottle on the {broader}") == [BOTTLE]
    assert query(GRAPH, "coffee table", lambda word, vectors: vectors[:, 1]) == []


@pytest.mark.parametrize(
    ("text", "cause"), [("botle", "nearest"), ("cup without a handle", "cannot"), ("wall", "no node")]
)
def test_slips_are_still_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        query(GRAPH, text, compare)


def test_each_result_says_where_it_is_and_from_where_it_was_seen():
    fields = [(each["on"], each["room"], each["approach"]) for each in with_places([BOTTLE, TABLE], GRAPH)]
    assert fields == [("dining table", "kitchen", None), (None, "kitchen", (1, 0.5, 1))]


def test_a_need_stands_for_several_labels():
    assert query(GRAPH, "Something to drink on the table") == [BOTTLE]
    assert query(GRAPH, "something to sit on in the kitchen") == []
    target = Target.parse("find me something to sit on in the kitchen")
    assert (target.prompts, target.things[0].description.clauses[0][0]) == (["chair", "couch", "bench"], "in")


def test_a_vague_relation_is_told_only_of_a_thing_that_has_no_better_one():
    edges = [(1, "next to", 2, 0.9), (1, "on", 3, 0.5), (2, "next to", 4, 0.6), (2, "behind", 3, 0.7)]
    relations = [Relation(*edge) for edge in edges]
    assert (informative(relations), worth_an_arrow(relations)) == (
        [relations[1], relations[3]],
        [relations[1]],
    )
