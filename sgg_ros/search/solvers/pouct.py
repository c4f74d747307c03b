"""A baseline: pomdp-py's POUCT (Silver and Veness 2010) on the same model, with greedy roll-outs."""

import random

import pomdp_py

from sgg_ros.search.pomdp.agent import SearchAgent
from sgg_ros.search.solvers import Solver
from sgg_ros.search.viewpoints.lattice import Look

_SIMULATIONS = 1000  # for each decision
_ACTIONS = 5  # looks to choose among; tuned
_APART = 3  # blocks between those looks
_DEPTH = 6  # of the tree, in looks; tuned
_EXPLORATION = 1.5  # the UCB constant; tuned


class PouctSolver(Solver):
    """Runs POUCT anew for each decision, over a few promising looks."""

    def __init__(self) -> None:
        self._decisions = 0

    def plan(self, agent: SearchAgent) -> Look:
        self._decisions += 1
        look: Look = planned(
            SearchAgent(agent.decision, _ACTIONS, _APART), _DEPTH, _EXPLORATION, self._decisions
        )
        return look


def planned(agent: pomdp_py.Agent, depth: int, exploration: float, seed: int) -> pomdp_py.Action:
    """Run POUCT. It draws from Python's shared generator, which is seeded for the call and put back."""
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
