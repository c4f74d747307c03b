"""Cups that differ only in their embeddings."""

import json
from dataclasses import replace

import numpy as np
import pytest
from box_worlds import cup, fused, simulator, table, views
from own_things import BLUE_MUG, RED_MUG

from sgg_ros.errors import InputError
from sgg_ros.fusion import Fusion
from sgg_ros.graph.appearance import LENGTH, unit
from sgg_ros.graph.graph_file import load_graph, save_graph
from sgg_ros.perception import Perception
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.sensing.poses import transform

ANNAS, BENS = np.eye(LENGTH)[:2]
LEFT, RIGHT = 3.4, 4.6


def seen(cups, *args, **options):
    """`cups` has the embedding of the cup at each x."""
    noise = np.random.default_rng(0)
    for view in views(simulator(table(), *map(cup, cups)), *args, **options):
        things = []
        for thing in view.graph.objects:
            if thing.label == "cup":
                x_m = transform(view.map_from_camera, thing.points_m)[:, 0].mean()
                embedding = cups[min(cups, key=lambda at_m: abs(at_m - x_m))]
                thing = replace(thing, embedding=unit(embedding + noise.normal(0, 0.015, LENGTH)))
            things.append(thing)
        yield replace(view, graph=replace(view.graph, objects=tuple(things)))


def ids(graph):
    """Of the cups, from left to right."""
    return [n.id for n in sorted(graph.objects, key=lambda n: n.position) if n.label == "cup"]


def reloaded(fusion, folder):
    save_graph(fusion.graph(), folder / "g.json")
    fusion = Fusion()
    fusion.restore(load_graph(folder / "g.json"))
    return fusion


@pytest.mark.parametrize("restarts", [False, True])
def test_two_cups_that_were_taken_away_each_get_their_own_id_back(restarts, tmp_path):
    fusion = Fusion()
    annas, bens = ids(fused(fusion, seen({LEFT: ANNAS, RIGHT: BENS})))
    assert ids(fused(fusion, seen({}), seen({}))) == []
    fusion = reloaded(fusion, tmp_path) if restarts else fusion
    assert ids(fused(fusion, seen({3.8: BENS}))) == [bens]
    graph = fused(fusion, seen({3.8: BENS, 4.2: ANNAS}))
    assert (ids(graph), graph.departed) == ([bens, annas], ())


def test_another_cup_does_not_take_the_id_of_one_that_left():
    fusion = Fusion()
    (annas,) = ids(fused(fusion, seen({LEFT: ANNAS})))
    (other,) = ids(fused(fusion, seen({}), seen({}), seen({RIGHT: BENS})))
    assert other != annas


@pytest.mark.parametrize("restarts", [False, True])
def test_the_new_place_may_be_seen_before_the_old(restarts, tmp_path):
    fusion = Fusion()
    before = ids(fused(fusion, seen({LEFT: ANNAS})))
    fusion = reloaded(fusion, tmp_path) if restarts else fusion
    only_the_right = seen({RIGHT: ANNAS}, [(4, 2), (4.5, 2), (5, 2)], at=(5.8, 4))
    assert len(ids(fused(fusion, only_the_right))) == 2
    assert ids(fused(fusion, seen({RIGHT: ANNAS}), seen({RIGHT: ANNAS}))) == before


def test_a_twin_that_was_there_all_along_keeps_its_own_id():
    fusion = Fusion()
    _, twin = ids(fused(fusion, seen({LEFT: ANNAS, RIGHT: ANNAS})))
    assert ids(fused(fusion, seen({RIGHT: ANNAS}), seen({RIGHT: ANNAS}))) == [twin]


def test_cups_that_change_places_take_their_ids_along():
    fusion = Fusion()
    annas, bens = ids(fused(fusion, seen({LEFT: ANNAS, RIGHT: BENS})))
    swapped = {LEFT: BENS, RIGHT: ANNAS}
    assert ids(fused(fusion, seen(swapped), seen(swapped))) == [bens, annas]


def test_one_odd_sighting_changes_nothing():
    fusion = Fusion()
    before = ids(fused(fusion, seen({LEFT: ANNAS})))
    graph = fused(fusion, seen({LEFT: BENS}, [(4, 2)]), seen({LEFT: ANNAS}))
    assert ids(graph) == before
    assert graph.embeddings[before[0]] @ ANNAS > 0.95


def test_a_file_with_a_damaged_embedding_is_refused(tmp_path):
    save_graph(fused(Fusion(), seen({LEFT: ANNAS})), path := tmp_path / "g.json")
    contents = json.loads(path.read_text())
    next(node for node in contents["nodes"] if "embedding" in node)["embedding"].pop()
    path.write_text(json.dumps(contents))
    with pytest.raises(InputError, match=r"node \d+: an embedding is 640 finite numbers"):
        load_graph(path)


@pytest.mark.long
def test_with_the_real_models_two_mugs_that_change_places_keep_their_ids(tmp_path):
    perception, fusion = Perception(PerceptionSettings(embed=True)), Fusion()

    def tour(left, right):
        mugs = [mug | {"position_m": (x_m, 3.8), "yaw_deg": 70} for mug, x_m in ((left, 3.6), (right, 4.4))]
        sim = simulator(table() | {"color": "#a07850"}, *mugs)
        for view in views(sim, [(x_m, 2.4) for x_m in (3, 3.6, 4.2, 4.8)] * 2):
            frame = replace(sim.frame(), stamp_s=view.graph.stamp_s)
            fusion.update(replace(view, graph=perception.perceive(frame)))
        return ids(fusion.graph())

    red, blue = tour(RED_MUG, BLUE_MUG)
    fusion = reloaded(fusion, tmp_path)
    assert tour(BLUE_MUG, RED_MUG) == [blue, red]
