"""A baseline: the nearest frontier, with a look around (Yamauchi, CIRA 1997)."""

import numpy as np

from sgg_ros.search.decision import Decision, Look
from sgg_ros.search.model import Searcher
from sgg_ros.search.routes import ONWARD
from sgg_ros.search.solvers.coverage import CoverageSolver
from sgg_ros.search.solvers.floor_cover import look_around

_SMALLEST_M2 = 1.0
_APART_M = 2.0
_GREEDY = False


class FrontierSolver(CoverageSolver):
    """Unlike Yamauchi's, it leaves small frontiers for later, and does not look around twice in one spot."""

    def plan(self, agent: Searcher) -> Look:
        decision = agent.decision
        self.route = tuple(filter(decision.is_new, self.route))
        if not self.route and not self._tour:
            self.route = tuple(filter(decision.is_new, self._next(decision)))
        if not self.route and _GREEDY:
            return decision.greedy
        return self.route[0] if self.route else super().plan(agent)

    def _next(self, decision: Decision) -> list[Look]:
        viewpoints, frontiers = decision.viewpoints, decision.frontiers
        swept_m = viewpoints.positions_m[(viewpoints.unseen.mean(axis=1) < 0.2) & viewpoints.reachable]
        if np.linalg.norm(swept_m - decision.pose.xy_m, axis=1).min(initial=np.inf) > _APART_M:
            return look_around(decision, decision.here)
        is_large = np.bincount(frontiers.stretches, frontiers.areas_m2)[frontiers.stretches] >= _SMALLEST_M2
        if not is_large.any():
            return []
        frontiers = frontiers.where(is_large)
        away_s = decision.board(np.array([decision.here])).ways["time_s"][0]
        nearest = frontiers.where(
            frontiers.stretches == frontiers.stretches[away_s[frontiers.positions].argmin()]
        )
        middle = np.linalg.norm(nearest.points_m - nearest.points_m.mean(axis=0), axis=1).argmin()
        return [Look(int(nearest.positions[middle]), ONWARD)]
