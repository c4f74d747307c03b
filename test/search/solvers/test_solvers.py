import itertools
import random

import numpy as np
import pomdp_py
import pytest
from small_flat import even_flat as flat

from sgg_ros.search.environment.elevation_map import ElevationMap
from sgg_ros.search.environment.place_grid import PlaceGrid
from sgg_ros.search.pomdp import routes
from sgg_ros.search.pomdp.agent import SearchAgent
from sgg_ros.search.pomdp.problem import LOOK_S, Decision
from sgg_ros.search.registry import planner_named
from sgg_ros.search.solvers.coverage import short_path
from sgg_ros.search.solvers.floor_cover import floor_cover
from sgg_ros.search.viewpoints.lattice import Lattice, Look
from sgg_ros.search.viewpoints.visibility import Visibility
from sgg_ros.sensing.poses import Pose2D

WEST, EAST = (1.5, 3.2, 0.8), (10.5, 3.2, 0.8)


def decision(west, east, sim=None):
    """With so many particles at each end of the flat."""
    sim = sim or flat()
    terrain = ElevationMap(PlaceGrid(sim.map))
    viewpoints = Lattice(terrain.places, sim.profile, sim.pose)
    visibility, points_m = (
        Visibility(terrain, viewpoints, sim.profile),
        np.array([WEST] * west + [EAST] * east),
    )
    shows, allowed = (
        visibility.shows(points_m, np.full(len(points_m), 2.5)),
        np.ones(terrain.places.count, bool),
    )
    return Decision(
        viewpoints,
        visibility,
        sim.profile,
        Pose2D(6, 1, np.pi / 2),
        points_m,
        shows,
        3,
        allowed,
        0,
    )


@pytest.mark.parametrize("solver", ["route", "pouct", "locations"])
@pytest.mark.parametrize(("west", "east"), [(112, 16), (16, 112)])
def test_a_solver_goes_to_the_likelier_end_first(solver, west, east):
    problem = decision(west, east)
    look = planner_named(f"uniform+{solver}").solver().plan(SearchAgent(problem))
    assert (problem.poses((look,))[0].x_m < 6) == (west > east)


def test_pomdp_pys_own_solver_plans_on_the_model_as_it_is():
    agent = SearchAgent(decision(16, 112))
    random.seed(0)
    solver = pomdp_py.POUCT(
        3, num_sims=500, discount_factor=1, exploration_const=0.5, rollout_policy=agent.policy_model
    )
    assert agent.decision.poses((solver.plan(agent),))[0].x_m > 6.5


def test_a_whole_route_shows_both_ends():
    problem, solver = decision(64, 64), planner_named("graph").solver()
    solver.plan(SearchAgent(problem))
    tables = problem.tables(np.array([look.position for look in solver.route]))
    assert problem.leg(tables, None, list(enumerate(look.heading for look in solver.route)))[1] == 2**128 - 1


def test_planned_times_are_those_that_the_simulator_takes():
    sim = flat()
    problem = decision(32, 32, sim)
    for position in range(0, len(problem.lattice.positions_m), 9):
        sim.pose, sim.time_s = problem.pose, 0
        if (poses := sim.drive(problem.poses((Look(position, 3),))[0])) is not None:
            list(poses)
            planned_s, _ = problem.leg(problem.tables(np.array([position])), None, [(0, 3)])
            assert planned_s - LOOK_S == pytest.approx(sim.time_s, rel=0.12, abs=0.4)


def test_improving_never_makes_a_route_worse_and_keeps_its_books():
    problem = decision(80, 48)
    tables, (route, unfound, states) = problem.tables(problem.stops), problem.blank_route()
    route[:3] = (0, 0), (len(tables.stops) - 1, 5), (1, 7)
    length = routes.extend(tables, route, 3, unfound, states)
    before, rng = states[length, routes.VALUE], np.random.default_rng(0)
    neighbours = rng.integers(len(tables.stops), size=(len(tables.stops), 8))
    length = routes.improve(tables, route, length, unfound, states, neighbours, rng.random((500, 4)))
    _, fresh_unfound, fresh = problem.blank_route()
    routes.follow(tables, route, 0, length, fresh_unfound, fresh)
    assert before < states[length, routes.VALUE] == pytest.approx(fresh[length, routes.VALUE])


def test_coverage_needs_one_stop_for_each_small_room():
    problem = decision(32, 32)
    stops = floor_cover(problem, 3.0, np.zeros(len(problem.lattice.positions_m), bool))
    assert {int(x_m // 4) for x_m in problem.lattice.positions_m[stops, 0]} == {0, 1, 2}
    assert len(stops) <= 4


@pytest.mark.parametrize("seed", range(5))
def test_the_coverage_tour_is_nearly_the_shortest(seed):
    points = np.random.default_rng(seed).random((7, 2))
    times = np.linalg.norm(points[:, None] - points, axis=2)

    def length(path):
        return sum(times[a, b] for a, b in itertools.pairwise(path))

    path = short_path(times).tolist()
    assert (path[0], sorted(path)) == (0, list(range(7)))
    assert length(path) <= 1.15 * min(length((0, *rest)) for rest in itertools.permutations(range(1, 7)))
