"""The default solver. A search ends at the find, so its belief tree is a chain of "not seen yet": a route."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.spatial import KDTree

from sgg_ros.arrays import Floats, Ints
from sgg_ros.search.pomdp import routes
from sgg_ros.search.pomdp.agent import SearchAgent
from sgg_ros.search.pomdp.problem import Decision
from sgg_ros.search.solvers import Solver
from sgg_ros.search.viewpoints.lattice import Look

_FIRST_MOVES = 4  # from which a greedy route is rolled out
_FINALISTS = 2  # routes that local search then improves
_CHANGES = 300  # that are tried on each, which sets the time of a decision
_NEIGHBOURS = 20  # nearest stops, by which a change may replace a stop


class RouteSolver(Solver):
    """Rolls out greedy routes from promising first moves, then improves the best and the last plan."""

    replans_on_the_way = True

    def __init__(self) -> None:
        self._random = np.random.default_rng(0)

    def plan(self, agent: SearchAgent) -> Look:
        decision = agent.decision
        earlier = [look for look in self.route if decision.is_new(look)]
        stops = np.union1d(decision.stops, [look.position for look in earlier]).astype(np.int64)
        tables = decision.tables(stops)
        revised = partial(_revised, decision, tables)
        openings = [first[None] for first in decision.promising(tables, _FIRST_MOVES, apart=4)]
        fresh = sorted((revised(looks, routes.extend) for looks in openings), key=lambda r: -r[0])
        finalists = [looks for _, looks in fresh[: _FINALISTS - bool(earlier)]]
        if earlier:
            kept = np.array([(np.searchsorted(stops, look.position), look.heading) for look in earlier])
            finalists.append(revised(kept, routes.extend)[1])
        stops_m = decision.lattice.positions_m[stops]
        neighbours = KDTree(stops_m).query(stops_m, range(1, min(_NEIGHBOURS, len(stops)) + 1))[1]
        improved = (
            revised(looks, routes.improve, neighbours, self._random.random((_CHANGES, 4)))
            for looks in finalists
        )
        _, best = max(improved, key=lambda r: r[0])
        looks = (Look(int(stops[stop]), heading) for stop, heading in best.tolist())
        self.route = tuple(filter(decision.is_new, looks)) or (decision.greedy,)
        return self.route[0]


def _revised(
    decision: Decision,
    tables: routes.RouteTables,
    looks: Ints,
    revise: Callable[..., int],
    *more: Floats | Ints,
) -> tuple[float, Ints]:
    """The value and looks of the route that `routes.extend` or `routes.improve` makes of these."""
    route, unfound, states = decision.blank_route()
    route[: len(looks)] = looks
    length = revise(tables, route, len(looks), unfound, states, *more)
    return states[length, routes.VALUE], route[:length]
