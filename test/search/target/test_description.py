from dataclasses import replace

import numpy as np
import pytest
from box_worlds import box, cup, perfect_look
from graph.layered_home import HOME
from small_flat import BLUE_CUP, EAST_END, EAST_M, RED_CUP, WEST_M, flat

from sgg_ros.config import Config
from sgg_ros.errors import InputError
from sgg_ros.evaluation.search.limits import scored_episode
from sgg_ros.graph.local_graph import LocalObject
from sgg_ros.graph.query import query
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.search.environment.place_grid import PlaceGrid
from sgg_ros.search.target import Target
from sgg_ros.search.target.region import confinement
from sgg_ros.sensing.poses import transform
from sgg_ros.simulation.true_graph import true_graph

BOOK = box("book", 11, 3.2, [0.2, 0.27, 0.05], rests_on="east")


def colored_look(sim):
    def colored(thing):
        centre_m = transform(sim.map_from_camera, thing.points_m).mean(axis=0)
        alike = [each for each in sim.world.things if each.label == thing.label]
        nearest = min(alike, key=lambda each: np.linalg.norm(centre_m[:2] - each.position_m))
        return replace(thing, attributes={"color": nearest.color})

    graph = perfect_look(sim)
    return replace(graph, objects=tuple(map(colored, graph.objects)))


def search(text, *things, within="", memory=None, names="", look=colored_look, **settings):
    sim, steps = flat(*things), []
    target = Target.parse(text, None, memory, *confinement(within), ["lab"] if names else [])
    config = Config(
        fusion={"room_names": str(names)}, search=settings or {"time_limit_s": 600, "effort_s_per_m2": 2}
    )
    return scored_episode(target, sim, lambda: look(sim), config, steps.append, memory), steps


def finds(episode):
    assert episode.correct
    return [a.position and pytest.approx(a.position[:2], abs=0.15) for a in episode.result.answers]


@pytest.mark.parametrize(
    ("text", "within", "place_m"),
    [
        ("red cup", "", WEST_M),
        ("blue cup", "", EAST_M),
        ("cup in the bedroom", "", WEST_M),
        ("cup next to a book", "", EAST_M),
        ("blue cup near the table", "", EAST_M),
        ("green cup", "", None),
        ("blue cup", "bedroom", None),
        ("cup", "bedroom", WEST_M),
        ("cup", EAST_END, EAST_M),
        ("red cup", EAST_END, None),
    ],
)
def test_only_a_cup_that_fits_is_reported(text, within, place_m):
    episode, _ = search(text, RED_CUP, BLUE_CUP, BOOK | {"position_m": [10.85, 3.2]}, within=within)
    assert finds(episode) == [place_m]
    assert episode.result.outcome == ("found" if place_m else "not_found")


def test_a_cup_on_the_floor_is_passed_over_for_one_on_a_table():
    episode, steps = search("cup on a table", cup(7.5, 1.6, None), BLUE_CUP)
    assert finds(episode) == [EAST_M]
    assert any(thing.label == "cup" for thing in steps[0].view.graph.objects)


def test_a_room_may_have_the_users_name(tmp_path):
    (names := tmp_path / "rooms.yaml").write_text("lab: [10, 1]")
    episode, _ = search("cup in the lab", RED_CUP, BLUE_CUP, names=names)
    assert finds(episode) == [EAST_M]
    assert Target.parse("cup", graph=episode.graph, room="Lab").room == "lab"
    names.write_text("lab: [50, 50]")
    with pytest.raises(InputError, match="no room of this map is named 'lab'"):
        search("cup", within="lab", names=names)


def test_several_things_are_found_in_one_search():
    episode, _ = search("cup and book", RED_CUP, BOOK, planner="graph")
    assert episode.limit_s == 2 * (2 * 48)
    assert (episode.result.outcome, finds(episode)) == ("found", [WEST_M, (11, 3.2)])


def test_a_missing_thing_does_not_lose_the_others_find():
    episode, _ = search("book, cup", RED_CUP)
    assert (episode.result.outcome, finds(episode)) == ("not_found", [None, WEST_M])


def test_one_instance_answers_two_descriptions_only_if_it_fits_both():
    episode, _ = search("red cup, blue cup, cup on a table", RED_CUP)
    assert finds(episode) == [WEST_M, None, WEST_M]


def test_either_of_two_colours_will_do():
    assert finds(search("green and blue cup", RED_CUP, BLUE_CUP)[0]) == [EAST_M]


def test_showing_its_other_colour_does_not_belie_the_memory_of_a_thing():
    [wanted] = Target.parse("red and grey cup").things
    seen = [LocalObject(0, {"cup": 1}, (0, 0, 1, 1), attributes={"color": name}) for name in ("grey", "blue")]
    assert [wanted.has_changed_color(np.array([1.5, 2, 0.8]), each, HOME) for each in seen] == [False, True]


@pytest.mark.parametrize(
    ("text", "mismatch"),
    [
        ("cup", ""),
        ("red cup near the couch", ""),
        ("grey cup", "it is red"),
        ("large cup", "its size is not known"),
        ("cup in the kitchen", "it is in the living room"),
        ("cup on a table", "it is not on a dining table"),
        ("cup near the laptop", "no laptop was seen"),
        ("cup on a green couch", "no green couch was seen"),
    ],
)
def test_a_near_miss_says_what_does_not_fit(text, mismatch):
    assert Target.parse(text).things[0].mismatch(np.array([6, 3, 0.5]), HOME) == mismatch


def test_a_neighbour_that_fits_does_not_vouch_for_a_thing():
    cups = [
        Node(index, "object", "cup", (x_m, 0, 1), (0.1, 0.1, 0.1), 1.0, attributes={"color": color})
        for index, (x_m, color) in enumerate([(0, "red"), (0.3, "blue")])
    ]
    [red] = Target.parse("red cup").things
    graph = SceneGraph(nodes=tuple(cups))
    assert [red.mismatch(np.array([x_m, 0, 1]), graph) for x_m in (0, 0.3, 1)] == [
        "",
        "it is blue",
        "it was not seen well enough to check the description",
    ]


def test_a_find_that_only_seems_to_fit_is_scored_as_wrong():
    def sees_red(sim):
        graph = perfect_look(sim)
        return replace(graph, objects=tuple(replace(o, attributes={"color": "red"}) for o in graph.objects))

    episode, _ = search("red cup", BLUE_CUP, look=sees_red, planner="graph")
    assert (episode.result.outcome, episode.correct, episode.cost_s) == ("found", False, 2 * 48)


def test_the_truth_has_supports_neighbours_sizes_and_rooms():
    more = [
        box("cup", 1, 1, [0.2, 0.2, 0.25], elevation_m=0.5),
        cup(10.5, 3.0, None),
        box("bowl", 3.3, 3.2, [0.25, 0.25, 0.1], rests_on="west"),
        box("apple", 3.3, 3.2, [0.08, 0.08, 0.08], elevation_m=0.76),
    ]
    truth = true_graph(flat(RED_CUP, *more))
    expected = {
        "cup on a table": [2.8],
        "cup on a bed": [1],
        "cup on a surface": [2.8, 1],
        "cup under a table": [10.5],
        "cup next to a bowl": [2.8],
        "cup in the bedroom": [2.8, 1],
        "cup in the office": [10.5],
        "large white cup": [1],
        "apple in a bowl": [3.3],
        "apple on a bed": [],
    }
    assert {text: [round(n.position[0], 1) for n in query(truth, text)] for text in expected} == expected


@pytest.fixture(scope="module")
def memories():
    """Of a whole tour, with the cup at either end."""
    return {"west": search("pizza", RED_CUP)[0].graph, "east": search("pizza", BLUE_CUP)[0].graph}


@pytest.mark.parametrize(("end", "thing", "rooms"), [("west", RED_CUP, {0, 1}), ("east", BLUE_CUP, {1, 2})])
def test_a_remembered_graph_leads_straight_there(memories, end, thing, rooms):
    episode, steps = search("cup", thing, memory=memories[end])
    assert finds(episode) == [tuple(thing["position_m"])]
    assert {int(step.pose.x_m // 4) for step in steps} <= rooms


def test_a_thing_that_has_moved_is_still_found(memories):
    assert finds(search("cup", BLUE_CUP, memory=memories["west"])[0]) == [EAST_M]


@pytest.mark.parametrize(("text", "things"), [("cup", []), ("red cup", [RED_CUP | {"color": "blue"}])])
def test_the_remembered_place_alone_is_never_reported(memories, text, things):
    assert query(memories["west"], text)
    assert finds(search(text, *things, memory=memories["west"])[0]) == [None]


def test_a_crowd_of_landmarks_favours_a_place_no_more_than_one_does():
    places = PlaceGrid(flat().map)
    chairs = [Node(n, "object", "chair", (6 + n / 10, 2, 0.4), (0.5, 0.5, 0.8), 1.0) for n in range(6)]
    (wanted,) = Target.parse("cup next to a chair").things
    one, six = (wanted.bias(places, SceneGraph(nodes=tuple(chairs[:count]))) for count in (1, 6))
    assert one.max() == six.max() > one.min() == 1
