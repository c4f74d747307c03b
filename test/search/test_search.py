import random
from dataclasses import replace

import numpy as np
import pomdp_py
import pytest
from box_worlds import box, cup, perfect_look, simulator, table, views
from hypothesis import given, settings
from hypothesis import strategies as st

from sgg_ros.config import Config
from sgg_ros.evaluation.episode import run_episode
from sgg_ros.graph.local_graph import LocalObject
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.search.belief import Belief
from sgg_ros.search.model import Searcher
from sgg_ros.search.outlook import Outlook
from sgg_ros.search.places import Places
from sgg_ros.search.priors.graph import graph_bias
from sgg_ros.search.solvers.route import RouteSolver
from sgg_ros.search.viewpoints import Viewpoints
from sgg_ros.sensing.poses import Pose2D

ROOMS = [
    {"name": name, "corners_m": [[x, 0], [x + 4, 0], [x + 4, 4], [x, 4]]}
    for name, x in [("west", 0), ("middle", 4), ("east", 8)]
]
DOORS = [{"position_m": [4, 1]}, {"position_m": [8, 1]}]


def flat(*things):
    tables = table(1.5, 3.2, name="west"), table(10.5, 3.2, name="east")
    return simulator(*tables, *things, rooms=ROOMS, doors=DOORS, start=(6, 1))


def episode(sim, target="cup", look=None, **search):
    steps = []
    return run_episode(
        target, sim, look or (lambda: perfect_look(sim)), Config(search=search), steps.append
    ), steps


@pytest.mark.parametrize("target", [cup(1.5, 3.2, "west"), cup(10.9, 3.4, "east"), cup(11, 0.6, None)])
def test_it_finds_the_target_and_confirms_it_from_two_viewpoints(target):
    done, steps = episode(flat(target))
    assert (done.result.outcome, done.correct) == ("found", True)
    assert done.result.position[:2] == pytest.approx(target["position_m"], abs=0.1)
    eyes_m = np.array([s.view.eye_m for s in steps if any(o.label == "cup" for o in s.view.graph.objects)])
    assert np.linalg.norm(eyes_m[:, None] - eyes_m, axis=2).max() > 0.499


def test_an_absent_target_is_not_found_after_a_look_in_every_room():
    done, steps = episode(flat())
    assert (done.result.outcome, done.correct, done.cost_s) == ("not_found", True, done.result.elapsed_s)
    assert {int(step.pose.x_m // 4) for step in steps} == {0, 1, 2}
    assert steps[0].absent < 0.15 < 0.5 < steps[-1].absent


def test_a_mistake_from_one_spot_is_checked_and_not_reported():
    sim = flat(table(6, 3.2, name="middle"), cup(6, 3.2, "middle", "apple"))

    def look():
        graph = perfect_look(sim)
        fooled = np.linalg.norm(sim.pose.xy_m - (6, 1)) < 0.45
        objects = [
            replace(o, scores={"cup": 0.99}) if fooled and o.label == "apple" else o for o in graph.objects
        ]
        return replace(graph, objects=tuple(objects))

    sim.pose = Pose2D(6, 1, np.pi / 2)
    done, steps = episode(sim, look=look)
    assert "cup" in [thing.label for thing in steps[0].view.graph.objects]
    assert done.result.outcome == "not_found"


def test_a_late_search_stops_and_costs_the_whole_limit():
    done, _ = episode(flat(cup(1.5, 3.2, "west")), time_limit_s=3)
    assert (done.result.outcome, done.correct, done.cost_s) == ("timeout", False, 3)
    assert done.result.elapsed_s < 4.1


def test_a_false_report_is_scored_as_wrong():
    sim = flat(cup(1.5, 3.2, "west", "apple"))

    def look():
        graph = perfect_look(sim)
        return replace(graph, objects=tuple(replace(o, scores={"cup": 0.99}) for o in graph.objects))

    done, _ = episode(sim, look=look)
    assert (done.result.outcome, done.correct, done.cost_s) == ("found", False, 2 * 48)


def decision(target, graph):
    sim = flat()
    places = Places(sim.map)
    belief = Belief(target, places)
    for view in views(sim, [(6, 1), (6, 3)] * 2, at=(6, 2)):
        belief.update(view)
    for at in (4, 2), (8, 2):
        belief.update(next(views(sim, [(6, 2)], at)))
    start = Pose2D(6, 1, np.pi / 2)
    outlook = Outlook(belief, Viewpoints(sim.map, places, sim.profile, start), sim.profile)
    return outlook.decision(graph_bias(target, graph, places, 0.0), start)


def landmarks(west, east):
    return SceneGraph(
        nodes=tuple(
            Node(x, "object", label, (x, 2, 0.5), (1, 1, 1), 1.0) for x, label in [(2, west), (10, east)]
        )
    )


def first_room_left_for(problem):
    solver = RouteSolver()
    solver.plan(Searcher(problem))
    return next(room for v in solver.route if (room := int(problem.viewpoints.pose(v).x_m // 4)) != 1)


@pytest.mark.parametrize(
    ("target", "west", "east", "room"),
    [
        ("banana", "refrigerator", "bed", 0),
        ("banana", "bed", "refrigerator", 2),
        ("remote", "toilet", "couch", 2),
        ("remote", "remote", "couch", 0),
    ],
)
def test_the_graph_decides_which_way_the_route_goes(target, west, east, room):
    assert first_room_left_for(decision(target, landmarks(west, east))) == room


def test_pomdp_pys_own_solver_plans_on_the_same_model():
    problem = decision("banana", landmarks("bed", "banana"))
    agent = Searcher(problem)
    solver = pomdp_py.POUCT(
        3, num_sims=1500, discount_factor=1, exploration_const=0.5, rollout_policy=agent.policy_model
    )
    random.seed(0)
    assert problem.viewpoints.pose(solver.plan(agent).viewpoint).x_m > 6.5


def chance_missed(belief, x_m, y_m, layer):
    return belief.missed[belief.places.tree.query((x_m, y_m))[1], layer]


def test_a_look_lowers_the_belief_only_where_it_could_see_and_staring_adds_nothing():
    sim = simulator(table(), box(None, 4.55, 3.4, [0.7, 0.1, 1.5]))
    belief = Belief("cup", Places(sim.map))
    belief.update(next(views(sim, [(4, 2)])))
    once = belief.missed.copy()
    assert chance_missed(belief, 3.5, 3.9, 4) < 0.4
    assert chance_missed(belief, 4.7, 3.9, 4) == chance_missed(belief, 4, 1, 0) == 1
    for view in views(sim, [(4, 2)] * 3):
        belief.update(view)
    assert belief.missed == pytest.approx(once)


@settings(max_examples=10)
@given(st.lists(st.tuples(st.floats(0.5, 7.5), st.floats(0.5, 3)), min_size=1, max_size=5))
def test_the_belief_is_a_distribution_however_often_it_is_biased(spots):
    sim = simulator(table())
    belief = Belief("cup", Places(sim.map))
    bias = np.linspace(0.1, 5, belief.places.count)
    for view in views(sim, spots):
        belief.update(
            replace(view, graph=replace(view.graph, objects=(LocalObject(0, {"cup": 1}, (0, 0, 1, 1)),)))
        )
    first, second = belief.biased_by(bias), belief.biased_by(bias)
    assert first.places.sum() + first.absent == pytest.approx(1)
    assert first.absent >= 0.1
    assert (first.places == second.places).all()
