"""What a search has found is an object of the graph."""

from dataclasses import replace

import numpy as np
import pytest
from box_worlds import cup, fused, labels, simulator, table, views

from sgg_ros.fusion import Fusion, FusionSettings
from sgg_ros.graph.graph_file import load_graph, save_graph
from sgg_ros.graph.query import query
from sgg_ros.graph.scene_graph import PastFind
from sgg_ros.sensing.poses import Pose2D

FIND = PastFind("cup", (4.0, 3.78, 0.81))
CLOSE_BY = [(x_m, 2.5) for x_m in np.linspace(2.8, 5.2, 6)]
DETECTIONS = {
    "faint": {"cup": 0.5},
    "outvoted": {"bowl": 0.97, "cup": 0.6},
    "missed": None,
    "firm": {"cup": 0.97},
}


def detected_as(scores, seen):
    for view in seen:
        things = [
            replace(t, scores=scores) if t.label == "cup" else t
            for t in view.graph.objects
            if scores or t.label != "cup"
        ]
        yield replace(view, graph=replace(view.graph, objects=tuple(things)))


@pytest.fixture(scope="module")
def with_cup():
    return list(views(simulator(table(), cup())))


@pytest.fixture(scope="module")
def without_cup(with_cup):
    return list(views(simulator(table()), CLOSE_BY))


@pytest.fixture(params=DETECTIONS)
def fusion(request, with_cup):
    fusion = Fusion()
    before = fused(fusion, detected_as(DETECTIONS[request.param], with_cup))
    assert ("cup" in labels(before)) == (request.param == "firm")
    return fusion


@pytest.mark.parametrize("is_reloaded", [False, True])
def test_a_find_is_listed_at_once_and_leaves_when_the_thing_has(fusion, without_cup, tmp_path, is_reloaded):
    fusion.note_find(FIND)
    if is_reloaded:
        save_graph(fusion.graph(), tmp_path / "graph.json")
        fusion.restore(load_graph(tmp_path / "graph.json"))
    assert labels(fusion.graph()) == ["cup", "dining table"]
    [found] = query(fusion.graph(), "cup on table")
    assert found.position == pytest.approx(FIND.position, abs=0.05)

    assert labels(fused(fusion, without_cup)) == ["dining table"]
    assert fusion.graph().finds == (FIND,)


def test_seeing_a_find_again_makes_no_second_object(fusion, with_cup):
    fusion.note_find(FIND)
    [found] = query(fusion.graph(), "cup")
    fusion.note_find(FIND)
    assert [node.id for node in query(fused(fusion, with_cup), "cup")] == [found.id]


def test_a_rejected_find_leaves_the_graph_as_it_was(fusion):
    before = fusion.graph()
    fusion.note_find(FIND)
    fusion.note_find(FIND, rejected=True)
    assert fusion.graph() == before


def test_a_find_is_listed_however_strict_the_graph_is():
    fusion = Fusion(FusionSettings(min_confidence=0.99))
    fusion.note_find(FIND)
    assert labels(fusion.graph()) == ["cup"]


def test_a_find_moves_with_a_loop_closure_and_can_still_be_rejected(fusion, with_cup):
    before = labels(fusion.graph())
    fusion.note_find(FIND)
    fusion.follow_trajectory(np.array([0.0, 1e9]), np.array([Pose2D(0.7, -0.2, 0).matrix()] * 2), ["camera"])
    [find], [found] = fusion.graph().finds, query(fusion.graph(), "cup")
    assert find.position == pytest.approx((4.7, 3.58, 0.81))
    assert found.position == pytest.approx(find.position, abs=0.05)

    fusion.note_find(FIND, rejected=True)
    assert (fusion.graph().finds, labels(fusion.graph())) == ((), before)


@pytest.mark.parametrize("name", ["my mug", "Zoë's beaker"])
def test_a_find_under_an_enrolled_name_is_the_object_that_the_detector_saw(with_cup, name):
    before = fused(fusion := Fusion(), with_cup)
    fusion.note_find(mine := replace(FIND, label=name))
    assert labels(fusion.graph()) == ["cup", "dining table"]
    fusion.note_find(mine, rejected=True)
    assert fusion.graph() == before


def test_a_find_of_no_known_class_is_not_taken_for_what_it_lies_on(with_cup):
    fused(fusion := Fusion(), detected_as(None, with_cup))
    fusion.note_find(replace(FIND, label="stapler"))
    assert labels(fusion.graph()) == ["dining table", "stapler"]


@pytest.mark.parametrize("name", ["my table", "Our Desk", "dad's table"])
@pytest.mark.parametrize("position", [(3.5, 3.7, 0.74), FIND.position], ids=["at its end", "by the cup"])
def test_a_find_of_enrolled_furniture_is_the_piece_that_the_detector_saw(with_cup, name, position):
    before = fused(fusion := Fusion(), with_cup)
    fusion.note_find(mine := PastFind(name, position))
    assert fusion.graph().objects == before.objects
    fusion.note_find(mine, rejected=True)
    assert fusion.graph() == before


def test_a_find_is_the_object_that_it_was_seen_as_whatever_its_name(with_cup, tmp_path):
    before = fused(fusion := Fusion(), with_cup)
    finds = (
        PastFind("the heirloom", FIND.position, "dining table"),
        PastFind("doll's bed", FIND.position, "cup"),
    )
    for find in finds:
        fusion.note_find(find)
    assert fusion.graph().objects == before.objects
    save_graph(fusion.graph(), tmp_path / "graph.json")
    assert load_graph(tmp_path / "graph.json").finds == finds


def test_enrolled_furniture_is_not_taken_for_a_piece_of_another_class_or_for_what_stands_on_it(with_cup):
    fused(fusion := Fusion(), with_cup)
    fusion.note_find(replace(FIND, label="my bed"))
    assert labels(fusion.graph()) == ["cup", "dining table", "my bed"]


@pytest.mark.parametrize("name", ["my bear", "my dog"])
def test_a_small_thing_that_is_named_after_an_animal_is_what_lies_there(with_cup, name):
    before = fused(fusion := Fusion(), with_cup)
    fusion.note_find(replace(FIND, label=name))
    assert fusion.graph().objects == before.objects
