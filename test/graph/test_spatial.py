"""Each relation matches where a person would say that it holds, or is refused."""

from dataclasses import replace

import pytest
from box_worlds import box, cup, fused, simulator, table, views
from graph.layered_home import HOME

from sgg_ros.errors import InputError
from sgg_ros.fusion import Fusion
from sgg_ros.graph.language.questions import Question
from sgg_ros.graph.local_graph import Relation
from sgg_ros.graph.query import query
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.simulation.true_graph import true_graph

HOLDS = [
    *(f"cup {words} the table" for words in ("on", "near", "by", "at", "close to", "above", "over")),
    *(f"cup {verb} on the table" for verb in ("sitting", "standing", "lying", "resting")),
    *(f"book {words} the table" for words in ("under", "below", "beneath", "near")),
    *("table under the cup", "table near the cup", "table above the book", "book under a surface"),
    *("cup next to the laptop", "laptop beside the cup", "cup near the bowl", "clock above the table"),
    *("apple in the bowl", "bowl containing an apple", "apple on the table", "apple near the bowl"),
]
DOES_NOT_HOLD = [
    *("cup under the table", "cup next to the table", "cup next to the bowl", "cup near a cup"),
    *("book on the table", "book above the table", "book under the laptop", "laptop above the book"),
    *("cup above the laptop", "cup in the bowl", "bowl in a bowl", "bottle near the table"),
]


@pytest.fixture(scope="module")
def graphs():
    sim = simulator(
        table(),
        cup(4.3),
        box("laptop", 4, 4, [0.33, 0.24, 0.22], rests_on="table"),
        box("bowl", 3.4, 3.8, [0.25, 0.25, 0.08], rests_on="table", name="bowl"),
        box("apple", 3.4, 3.8, [0.08, 0.08, 0.08], rests_on="bowl"),
        box("book", 4, 3.9, [0.25, 0.2, 0.06]),
        box("clock", 4, 4.5, [0.25, 0.05, 0.25], elevation_m=1.1),
        box("bottle", 6, 4.5, [0.08, 0.08, 0.27]),
    )
    seen = fused(Fusion(), views(sim, [(x_m, y_m) for x_m in (3, 3.6, 4.2, 4.8) for y_m in (0.8, 2)]))
    assert len(seen.objects) == len(sim.truth)
    return {"fused": seen, "true": true_graph(sim)}


@pytest.mark.parametrize("source", ["fused", "true"])
def test_relations_hold_where_a_person_would_say_so(graphs, source):
    assert [text for text in HOLDS + DOES_NOT_HOLD if query(graphs[source], text)] == HOLDS


def things(*boxes, relations=()):
    nodes = tuple(Node(id, "object", *each, 1.0) for id, each in enumerate(boxes))
    return SceneGraph(nodes=nodes, relations=tuple(Relation(*each, 1.0) for each in relations))


@pytest.mark.parametrize(
    ("landmark", "height_m", "holding"),
    [
        (("sink", (0, 0, 0.8), (0.6, 0.5, 0.3)), 0.72, ["in"]),
        (("oven", (0, 0, 0.55), (0.6, 0.6, 1.1)), 0.95, ["on", "in", "above"]),
        (("couch", (0, 0, 0.4), (2, 0.9, 0.8)), 0.5, ["on", "in", "above"]),
        (("couch", (0, 0, 0.4), (2, 0.9, 0.8)), 0.05, ["under"]),
        (("crate", (0, 0, 0.7), (0.5, 0.5, 0.4)), 0.6, ["in"]),
    ],
)
def test_boxes_alone_place_a_thing(landmark, height_m, holding):
    graph = things(("cup", (0, 0, height_m), (0.1, 0.1, 0.1)), landmark)
    words = "on", "in", "above", "under", "next to"
    assert [word for word in words if query(graph, f"cup {word} {landmark[0]}")] == holding


def test_a_cup_on_a_table_is_not_on_the_chair_that_is_pushed_under_it():
    graph = things(
        ("cup", (0, 0.3, 0.8), (0.1, 0.1, 0.1)),
        ("dining table", (0, 0, 0.375), (1.6, 0.9, 0.75)),
        ("chair", (0, 0.35, 0.5), (0.5, 0.5, 1)),
        relations=[(0, "on", 1)],
    )
    assert (query(graph, "cup on chair"), len(query(graph, "chair under table"))) == ([], 1)


def test_things_with_a_wall_between_them_are_not_near():
    nodes = [replace(node, position=(3.3, 3, 0.5)) if node.id == 7 else node for node in HOME.nodes]
    assert [node.id for node in query(replace(HOME, nodes=tuple(nodes)), "cup near table")] == [6, 5]


def test_a_door_leads_both_ways():
    graph = replace(HOME, relations=(Relation(1, "door to", 2, 1.0),))
    assert [node.label for node in query(graph, "room door to kitchen")] == ["living room"]


def test_a_thing_fits_either_of_two_colours():
    assert [node.id for node in query(HOME, "grey and blue cup")] == [6]


def test_a_thing_in_a_nameless_room_is_a_near_miss():
    graph = replace(HOME, nodes=tuple(replace(n, label="room") if n.id == 1 else n for n in HOME.nodes))
    assert Question(None, "orange in the kitchen").near_misses(graph) == [
        "There is an orange at (2.00, 1.80, 0.04) m, but its room has no name yet."
    ]


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        *(
            (f"cup {words} the table", "depends on where one stands; say 'next to' or 'near'")
            for words in ("behind", "in front of", "left of", "to the right of", "standing behind")
        ),
        ("cup on the left", "depends on where one stands"),
        *(
            (f"cup {words} the table", "say where the thing is")
            for words in ("not on", "isn't on", "far from")
        ),
        *((f"cup {words} the table", "say 'next to' or 'near'") for words in ("opposite", "against")),
        ("cup between the table and the couch", "name one thing"),
        ("table without a cup", "leave that part out"),
        ("table with a cup", "say 'on', 'in'"),
        ("cup attached to the table", "no relation 'attach to'"),
        ("table holding a cup", "no relation 'hold' of a dining table"),
        ("cup part of the table", "no relation 'part of' of a cup"),
        ("cup in the table", "nothing can be in a dining table"),
        ("cup near the kitchen", "say 'in the kitchen'"),
        ("kitchen next to the living room", "'door to'"),
        ("cup on the floor", "name a room or furniture"),
        ("cup on the shelf", "say 'a surface'"),
        ("cup on a white surface", "only objects have a colour"),
        ("large kitchen", "only objects have a colour or a size"),
        ("small large cup", "one size"),
        ("wooden table", "only a size, a colour"),
        ("orange and banana", "one thing at a time"),
    ],
)
def test_what_could_never_match_is_refused_with_advice(text, advice):
    with pytest.raises(InputError, match=advice):
        query(HOME, text)
