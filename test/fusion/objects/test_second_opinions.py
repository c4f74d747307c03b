from dataclasses import replace

import numpy as np
import pytest
from box_worlds import box, cup, fused, labels, simulator, table, views

from sgg_ros.fusion import Fusion
from sgg_ros.graph.graph_file import load_graph, save_graph

VECTOR = np.array([3, 4], np.float32)


def quick(view):
    objects = [replace(thing, check="due") for thing in view.graph.objects if thing.label != "cabinet"]
    looked_for = {"cup": 27, "dining table": 27}
    return replace(view, graph=replace(view.graph, objects=tuple(objects), looked_for=looked_for))


def surveyed(view, **chances):
    things = [
        replace(t, scores={t.label: chances.get(t.label, 0.9)}, check="done", word_vector=VECTOR)
        for t in view.graph.objects
    ]
    named, unnamed = (tuple(t for t in things if (t.score >= 0.5) == side) for side in (True, False))
    return replace(view, graph=replace(view.graph, objects=named, unnamed=unnamed, is_surveyed=True))


@pytest.fixture
def seen():
    return list(views(simulator(table(), cup())))


def test_a_thing_is_listed_only_after_its_survey_which_may_come_late(seen):
    fusion = Fusion()
    assert labels(fused(fusion, map(quick, seen))) == []
    assert labels(fused(fusion, [surveyed(seen[-1])])) == ["cup", "dining table"]


def test_no_number_of_quick_sightings_outweighs_a_clear_no(seen):
    sim = simulator(table(), cup())
    graph = fused(Fusion(), [surveyed(seen[0], cup=0.05)], *(map(quick, views(sim)) for _ in range(10)))
    assert (labels(graph), [node.label for node in graph.unnamed]) == (["dining table"], ["cup"])


def test_frames_that_did_not_look_for_a_thing_do_not_erase_it():
    sim, fusion = simulator(box("cabinet", 4, 4, [1, 0.5, 0.9])), Fusion()
    (before,) = fused(fusion, map(surveyed, views(sim))).objects
    (after,) = fused(fusion, *(map(quick, views(sim)) for _ in range(10))).objects
    assert after.confidence == before.confidence
    assert labels(fused(fusion, map(quick, views(simulator())))) == []  # depth still shows that it has gone


def test_word_vectors_unnamed_things_and_approaches_outlive_a_save_and_a_restore(seen, tmp_path):
    graph = fused(Fusion(), (surveyed(view, cup=0.1) for view in seen))
    save_graph(graph, tmp_path / "a.json")
    assert load_graph(tmp_path / "a.json") == graph
    fusion = Fusion()
    fusion.restore(load_graph(tmp_path / "a.json"))
    again = fused(fusion, views(simulator(), [(1, 1)], at=(0, 0)))
    assert (labels(again), [node.id for node in again.unnamed]) == (["dining table"], [graph.unnamed[0].id])
    assert [vector.tolist() for vector in again.word_vectors.values()] == [[3, 4]] * 2
    assert again.objects[0].approach == pytest.approx((4.2, 2, 1.67), abs=0.1)


def elsewhere():
    return views(simulator(), [(1, 1)], at=(0, 0))


def reloaded(graph):
    fusion = Fusion()
    fusion.restore(graph)
    return fusion


@pytest.mark.parametrize("chance", [0.01, 0.1, 0.2, 0.6])
def test_saving_and_loading_changes_no_confidence(seen, chance):
    graph = fused(Fusion(), (surveyed(view, cup=chance) for view in seen))
    again = graph
    for _ in range(3):
        again = fused(reloaded(again), elsewhere())
    assert labels(again) == labels(graph)
    before, after = ([node.confidence for node in (*each.objects, *each.unnamed)] for each in (graph, again))
    assert after == pytest.approx(before, abs=0.005)


def test_a_node_that_was_saved_without_an_opinion_stays_until_one_says_no(seen):
    fusion = reloaded(fused(Fusion(), seen))
    assert labels(fused(fusion, map(quick, seen))) == ["cup", "dining table"]
    assert labels(fused(fusion, [surveyed(view, cup=0.01) for view in seen])) == ["dining table"]


def test_a_weak_box_for_a_word_does_not_remove_a_thing_that_no_survey_checks(seen):
    cups = [thing for thing in seen[-1].graph.objects if thing.label == "cup"]
    keys = tuple(replace(thing, scores={"keys": 0.02}, check="done", word_vector=VECTOR) for thing in cups)
    by_word = replace(seen[-1], graph=replace(seen[-1].graph, objects=(), unnamed=keys, is_surveyed=True))
    assert labels(fused(Fusion(), seen, [by_word])) == ["cup", "dining table"]


def test_a_late_survey_neither_doubles_a_person_nor_moves_them_back():
    fusion, walk = Fusion(), []
    for second, x_m in enumerate([3, 3.5, 4, 4.5, 5, 5.5]):
        (view,) = views(simulator(box("person", x_m, 4, [0.45, 0.3, 1.7])), [(4, 0.5)])
        walk.append(replace(view, graph=replace(view.graph, stamp_s=second / 2)))
    before = fused(fusion, walk).objects
    late = [replace(view, graph=replace(view.graph, is_surveyed=True)) for view in walk[:4]]
    assert (len(before), fused(fusion, late).objects) == (1, before)


def test_an_unnamed_thing_that_one_survey_saw_is_kept(seen):
    fusion, (far,) = Fusion(), elsewhere()
    later = (replace(far, graph=replace(far.graph, stamp_s=1000 + second)) for second in range(500))
    assert "cup" in [node.label for node in fused(fusion, [surveyed(seen[0], cup=0.1)], later).unnamed]


def test_a_graph_that_two_verifiers_added_to_still_opens(seen, tmp_path):
    graph = fused(Fusion(), map(surveyed, seen))
    mixed = replace(graph, word_vectors=graph.word_vectors | {graph.objects[0].id: np.ones(3)})
    save_graph(fused(reloaded(mixed), elsewhere()), tmp_path / "a.json")
    assert labels(load_graph(tmp_path / "a.json")) == labels(graph)
