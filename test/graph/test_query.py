import pytest

from sgg_ros.errors import InputError
from sgg_ros.graph.local_graph import Relation
from sgg_ros.graph.query import query
from sgg_ros.graph.scene_graph import Node, SceneGraph


def node(id, label, layer="object", **attributes):
    return Node(id, layer, label, (0, 0, 0), (1, 1, 1), 1 - id / 100, attributes=attributes)


GRAPH = SceneGraph(
    nodes=(
        node(1, "dining table"),
        node(2, "cup", color="red", size="large"),
        node(3, "cup", color="grey"),
        node(4, "cup", color="red"),
        node(5, "laptop"),
        node(6, "orange", color="orange"),
        node(7, "jack in the box"),
        node(8, "kitchen", "room"),
        node(9, "Anna's room", "room"),
        node(10, "surface", "surface"),
    ),
    relations=tuple(
        Relation(*triplet, 1.0)
        for triplet in [
            *[(2, "on", 1), (3, "on", 1), (5, "next to", 3), (4, "on", 10)],
            *[(1, "in", 8), (2, "in", 8), (3, "in", 8), (4, "in", 9)],
        ]
    ),
)


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("cup", [2, 3, 4]),
        ("cup on table", [2, 3]),
        ("  The MUGS on top of a desk? ", [2, 3]),
        ("red cup on a table in the kitchen", [2]),
        ("her \uff23\uff35\uff30 on our kitchen table", [2, 3]),
        ("gray cup", [3]),
        ("the big red cup", [2]),
        ("objects on the table", [2, 3]),
        ("red things on a thing", [2]),
        ("table" + " under cup on table" * 10, [1]),
        ("cup near laptop", [3]),
        ("cup on table next to the laptop", [3]),
        ("table under cup", [1]),
        ("table on cup", []),
        ("oranges", [6]),
        ("jack in the box", [7]),
        ("cup in anna's room", [4]),
        ("cup in the bedroom", []),
        ("cup on a surface", [4]),
        ("banana", []),
    ],
)
def test_a_description_picks_out_its_nodes(text, ids):
    assert [node.id for node in query(GRAPH, text)] == ids


@pytest.mark.parametrize(
    ("text", "cause"), [("cup on tabel", "dining table"), ("", "unknown"), ("a" * 999, "200")]
)
def test_a_bad_query_names_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        query(GRAPH, text)


def test_a_label_of_ones_own_beats_the_word_for_any_object():
    graph = SceneGraph(nodes=(node(1, "cup"), node(2, "thing")))
    assert [node.id for node in query(graph, "things")] == [2]


def test_a_label_or_predicate_longer_than_any_query_hides_nothing_else():
    relations = (*GRAPH.relations, Relation(11, "very " * 99, 1, 1.0))
    graph = SceneGraph(nodes=(*GRAPH.nodes, node(11, "long " * 99)), relations=relations)
    assert [node.id for node in query(graph, "cup on table")] == [2, 3]
