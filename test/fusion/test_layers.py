from dataclasses import replace

import pytest
from box_worlds import box, cup, fused, simulator, table, views

from sgg_ros.fusion import Fusion, FusionSettings
from sgg_ros.graph.local_graph import Relation
from sgg_ros.graph.query import query

ROOMS = [
    {"name": "a", "corners_m": [[0, 0], [8, 0], [8, 6], [0, 6]]},
    {"name": "b", "corners_m": [[8, 0], [12, 0], [12, 6], [8, 6]]},
]


def triplets(graph):
    label = {node.id: node.label for node in graph.nodes}
    return {(label[edge.subject], edge.predicate, label[edge.object]) for edge in graph.relations}


def test_a_counter_without_a_class_is_a_surface_until_it_is_taken_away():
    fusion, sim = Fusion(), simulator(box(None, 4, 4, [1.6, 0.8, 0.9], name="counter"), cup(on="counter"))
    graph = fused(fusion, views(sim), views(sim, [(3.5, 5.6), (4, 5.6), (4.5, 5.6)]))
    (surface,) = graph.layer("surface")
    assert surface.position == pytest.approx((4, 4, 0.9), abs=0.1)
    assert surface.size[:2] == pytest.approx((1.6, 0.8), abs=0.2)
    assert triplets(graph) == {("cup", "on", "surface")}
    assert [node.id for node in fused(fusion, views(sim)).layer("surface")] == [surface.id]
    assert not fused(fusion, views(simulator()), views(simulator())).nodes


def test_geometry_gives_each_spatial_relation():
    sim = simulator(
        table(),
        cup(3.6),
        cup(3.85, label="apple"),
        box("bowl", 4.5, 3.8, [0.3, 0.3, 0.08], rests_on="table", name="bowl"),
        box("orange", 4.5, 3.8, [0.08, 0.08, 0.08], elevation_m=0.79),
        box("backpack", 4, 3.8, [0.3, 0.2, 0.3]),
        box("clock", 4, 4.2, [0.25, 0.05, 0.25], elevation_m=1.2),
    )
    found = triplets(fused(Fusion(), views(sim), views(sim)))
    assert found >= {
        ("cup", "on", "dining table"),
        ("orange", "in", "bowl"),
        ("backpack", "under", "dining table"),
        ("clock", "above", "dining table"),
        ("surface", "part of", "dining table"),
    }
    assert found & {("cup", "next to", "apple"), ("apple", "next to", "cup")}
    assert not {("backpack", "on", "dining table"), ("clock", "on", "dining table")} & found


@pytest.fixture
def home():
    things = (
        table(),
        cup(),
        box("refrigerator", 5.6, 5, [0.7, 0.7, 1.8]),
        box("bed", 10.5, 4.5, [1.6, 2, 0.5]),
    )
    return simulator(*things, rooms=ROOMS, doors=[{"position_m": [8, 2]}])


def toured(home, fusion):
    fusion.set_map(home.map)
    return fused(fusion, views(home), views(home, [(9, 1), (10, 1), (11, 1), (11.5, 1.5)], at=(10.5, 4.5)))


def test_rooms_are_named_from_their_contents_and_joined_by_doors(home):
    graph = toured(home, Fusion())
    found = triplets(graph)
    assert found >= {("bed", "in", "bedroom"), ("kitchen", "in", "building"), ("bedroom", "in", "building")}
    assert found & {("kitchen", "door to", "bedroom"), ("bedroom", "door to", "kitchen")}
    assert len(query(graph, "cup on a table in the kitchen")) == 1
    assert not query(graph, "cup in the bedroom")


def test_a_users_name_for_a_room_is_kept_with_the_graph(home, tmp_path):
    (tmp_path / "rooms.yaml").write_text("Anna's room: [10, 2]\n")
    graph = toured(home, Fusion(FusionSettings(room_names=str(tmp_path / "rooms.yaml"))))
    later = Fusion()
    later.restore(graph)
    again = toured(home, later)
    assert [node.label for node in query(again, "bed in anna's room")] == ["bed"]
    assert {room.id for room in again.layer("room")} == {room.id for room in graph.layer("room")}


@pytest.mark.parametrize(
    ("source", "expected"),
    [("both", {("on", 1.0)}), ("geometry", {("on", 0.7)}), ("images", {("behind", 0.75)}), ("none", set())],
)
def test_objects_are_related_by_geometry_or_by_the_images_votes(source, expected):
    fusion = Fusion(FusionSettings(relations=source))
    for number, view in enumerate(views(simulator(table(), cup()))):
        small, large = sorted(view.graph.objects, key=lambda thing: thing.label)
        predicate = "behind" if number and source == "images" else "on"
        said = (Relation(small.id, predicate, large.id, 0.9),)
        fusion.update(replace(view, graph=replace(view.graph, relations=said)))
    ids = {node.label: node.id for node in fusion.graph().objects}
    edges = [
        e for e in fusion.graph().relations if (e.subject, e.object) == (ids["cup"], ids["dining table"])
    ]
    assert {(edge.predicate, edge.score) for edge in edges} == expected
