from dataclasses import replace

import pytest
from box_worlds import cup, perfect_look
from small_flat import EAST_M, even_flat

from sgg_ros.config import Config
from sgg_ros.evaluation.search.limits import scored_episode
from sgg_ros.fusion import Fusion
from sgg_ros.graph.graph_file import load_graph, save_graph
from sgg_ros.graph.scene_graph import PastFind, SceneGraph
from sgg_ros.search.environment.place_grid import PlaceGrid
from sgg_ros.search.priors.past_finds import PastFinds

WEST_M = (1.5, 3.2)


def search(thing, memory=None):
    sim, steps = even_flat(thing), []
    return scored_episode("cup", sim, lambda: perfect_look(sim), Config(), steps.append, memory), steps


@pytest.mark.parametrize(("place_m", "side"), [(WEST_M, "west"), (EAST_M, "east")])
def test_a_saved_find_leads_the_next_search_to_that_end_of_an_even_flat(tmp_path, place_m, side):
    save_graph(search(cup(*place_m, side))[0].graph, tmp_path / "home.json")
    [find] = load_graph(tmp_path / "home.json").finds
    assert (find.label, find.position) == ("cup", pytest.approx((*place_m, 0.8), abs=0.1))

    episode, steps = search(cup(*place_m, side), SceneGraph(finds=(find,)))
    assert episode.correct
    assert all((step.pose.x_m - 6) * (place_m[0] - 6) > -0.5 for step in steps)
    assert any("found here once before" in step.reason for step in steps)
    assert len(episode.graph.finds) == 2


def test_a_thing_that_has_left_its_usual_place_is_still_found():
    habit = SceneGraph(finds=(PastFind("cup", (*WEST_M, 0.8)),) * 50)
    assert search(cup(*EAST_M, "east"), habit)[0].correct


def test_trust_grows_with_repeats_and_not_with_scattered_finds():
    def past(*xs_m, label="cup"):
        graph = SceneGraph(finds=tuple(PastFind(label, (x_m, 2, 0.8)) for x_m in xs_m))
        return PastFinds("cup", graph, PlaceGrid(even_flat().map))

    assert past(1, 5, 1.3, 5.3, 1).share == 4 / 6
    assert past(1, 3, 5, 7, 9).share == 1 / 6
    assert past(1, 1, label="book").share == 0
    assert past(500).share == 0.5  # off this map
    assert past(1, 1, 1).stays(0.5) == 3 / 4
    assert past(1, 5, 1).stays(0.5) == 1 / 4


def test_fusion_keeps_the_newest_finds_of_each_label_and_takes_back_a_rejected_one():
    fusion, book = Fusion(), PastFind("book", (0, 0, 0))
    cups = [replace(book, label="cup", position=(x_m, 0, 0)) for x_m in range(60)]
    for find in [book, *cups, book]:
        fusion.note_find(find)
    fusion.note_find(book, rejected=True)
    fusion.note_find(cups[0], rejected=True)
    assert fusion.graph().finds == (book, *cups[10:])
