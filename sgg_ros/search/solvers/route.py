"""The default solver. A search ends at the find, so its belief tree is a chain of "not seen yet": a route."""

import numpy as np
import pomdp_py

from sgg_ros.arrays import Ints
from sgg_ros.search.model import PATIENCE_S, Look, Searcher

_FIRST_MOVES = 10
_MAX_LOOKS = 20


class RouteSolver(pomdp_py.Planner):
    """Rolls a greedy route out from each promising first move, all at once, and takes the best."""

    route: tuple[int, ...] = ()

    def plan(self, agent: Searcher) -> Look:
        decision = agent.decision
        looks = decision.promising(_FIRST_MOVES)
        routes = np.arange(len(looks))
        unfound = np.tile(decision.mass, (len(looks), 1))
        times_s, values = decision.first_leg_s[looks], np.zeros(len(looks))
        steps: list[Ints] = []
        while len(steps) < _MAX_LOOKS and (not steps or times_s.min() < 1.5 * PATIENCE_S):
            steps.append(looks)
            found = decision.detection[looks].toarray() * unfound
            values += found.sum(axis=1) * np.exp(-times_s / PATIENCE_S)
            unfound -= found
            legs_s = decision.legs_s(looks)
            rates = (decision.detection @ unfound.T).T / (legs_s + 1)
            rates[routes, steps] = -1  # looking twice from one viewpoint shows nothing new
            looks = rates.argmax(axis=1)
            times_s = times_s + legs_s[routes, looks]
        self.route = tuple(int(step[values.argmax()]) for step in steps)
        return Look(self.route[0])
