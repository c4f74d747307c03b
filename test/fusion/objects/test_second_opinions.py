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
