"""A baseline: pomdp-py's POUCT (Silver and Veness 2010) on the same model, with greedy roll-outs."""

import random

import pomdp_py

from sgg_ros.search.pomdp.agent import Searcher
from sgg_ros.search.pomdp.problem import Look
from sgg_ros.search.solvers import Solver

_SIMULATIONS = 1000
_ACTIONS, _APART = 5, 3
_DEPTH = 6
_EXPLORATION = 1.5


class PouctSolver(Solver):
    def __init__(self) -> None:
        self._decisions = 0

    def plan(self, agent: Searcher) -> Look:
        self._decisions += 1
        look: Look = planned(
            Searcher(agent.decision, _ACTIONS, _APART), _DEPTH, _EXPLORATION, self._decisions
        )
        return look


def planned(agent: pomdp_py.Agent, depth: int, exploration: float, seed: int) -> pomdp_py.Action:
    """pomdp-py draws from Python's shared generator, which is seeded for the call and then put back."""
    before = random.getstate()
    random.seed(seed)
    try:
        return pomdp_py.POUCT(
            max_depth=depth,
            num_sims=_SIMULATIONS,
            discount_factor=1.0,
            exploration_const=exploration,
            rollout_policy=agent.policy_model,
        ).plan(agent)
    finally:
        random.setstate(before)
