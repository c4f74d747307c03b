from dataclasses import replace

import numpy as np
import pytest
from box_worlds import box, cup, fused, simulator, table, views
from tabletops import triplets

from sgg_ros.fusion import Fusion, FusionSettings
from sgg_ros.graph.local_graph import Relation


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


def test_a_cup_is_on_its_desk_though_the_chairs_box_takes_in_the_desks_edge():
    def with_the_edge(view):
        things = {thing.label: thing for thing in view.graph.objects}
        desk_m, chair = things["dining table"].points_m, things["chair"]
        edge_m = desk_m[np.argsort(np.linalg.norm(desk_m - things["cup"].centre_m, axis=1))[:8]]
        things["chair"] = replace(chair, points_m=np.vstack([chair.points_m[:24], edge_m]))
        return replace(view, graph=replace(view.graph, objects=tuple(things.values())))

    sim = simulator(table(), cup(4.2, 3.8), box("chair", 3.7, 3.5, [0.45, 0.45, 0.9]))
    found = triplets(fused(Fusion(), map(with_the_edge, views(sim, [(4.4, 2), (5, 2.2), (5.6, 2.5)]))))
    assert {each for each in found if each[1] in ("on", "part of") and each[2] != "surface"} >= {
        ("cup", "on", "dining table")
    }
    assert not {("cup", "on", "chair")} & found


def test_a_lamp_is_on_its_nightstand_though_it_is_wider():
    stand = box("nightstand", 4, 4, [0.4, 0.4, 0.5], name="stand")
    sim = simulator(stand, box("lamp", 4, 4, [0.5, 0.4, 0.3], rests_on="stand"))
    assert ("lamp", "on", "nightstand") in triplets(fused(Fusion(), views(sim)))


def test_furniture_without_a_class_in_coco_owns_its_top():
    sim = simulator(box("cabinet", 4, 4, [1.2, 0.6, 0.8], name="table"), cup())
    found = triplets(fused(Fusion(), views(sim)))
    assert {("cup", "on", "cabinet"), ("surface", "part of", "cabinet")} <= found
