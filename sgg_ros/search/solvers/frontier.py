"""A baseline: the nearest frontier, with a look around (Yamauchi, CIRA 1997).

It departs from the paper where that made it quicker: it leaves small frontiers for last, looks around only
far from where it has done so before, and with no frontier left takes the look that shows most for its time.
"""

import numpy as np

from sgg_ros.search.pomdp.agent import SearchAgent
from sgg_ros.search.pomdp.problem import Decision
from sgg_ros.search.pomdp.routes import ONWARD
from sgg_ros.search.solvers import Solver
from sgg_ros.search.solvers.floor_cover import look_around
from sgg_ros.search.viewpoints.lattice import Look

_SMALLEST_M2 = 3.0  # of floor behind a frontier that is not left for last; tuned
_APART_M = 4.5  # between two looks around; tuned
_STILL_THERE_M = 1.0  # from its goal, beyond which a frontier has receded


class FrontierSolver(Solver):
    """Drives to the nearest large frontier, and looks around now and then."""

    def plan(self, agent: SearchAgent) -> Look:
        decision = agent.decision
        self.route = tuple(filter(decision.is_new, self.route))
        if not self.route or _has_receded(self.route[0], decision):
            self.route = tuple(filter(decision.is_new, _next_looks(decision)))
        return self.route[0] if self.route else decision.greedy


def _has_receded(look: Look, decision: Decision) -> bool:
    gaps_m = np.linalg.norm(decision.frontiers.points_m - decision.lattice.positions_m[look.position], axis=1)
    return look.heading == ONWARD and bool(gaps_m.min(initial=np.inf) > _STILL_THERE_M)


def _next_looks(decision: Decision) -> list[Look]:
    lattice, frontiers = decision.lattice, decision.frontiers
    swept_m = lattice.positions_m[(lattice.unseen.mean(axis=1) < 0.2) & lattice.reachable]
    if np.linalg.norm(swept_m - decision.pose.xy_m, axis=1).min(initial=np.inf) > _APART_M:
        return look_around(decision, decision.here)
    is_large = np.bincount(frontiers.stretches, frontiers.areas_m2)[frontiers.stretches] >= _SMALLEST_M2
    if not is_large.any():
        return []
    frontiers = frontiers.where(is_large)
    away_s = decision.lattice.roadmap.times_s(decision.pose)[frontiers.positions]
    nearest = frontiers.where(frontiers.stretches == frontiers.stretches[away_s.argmin()])
    middle = np.linalg.norm(nearest.points_m - nearest.points_m.mean(axis=0), axis=1).argmin()
    return [Look(int(nearest.positions[middle]), ONWARD)]
