"""The search as a POMDP, in pomdp-py's terms, so that any of its solvers can plan it.

The state is the robot's viewpoint and the target's location. An action goes to a viewpoint and looks, which
detects the target or does not. A detection ends the episode, and is worth less the later it comes.
"""

import math
import random
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pomdp_py
from scipy import sparse

from sgg_ros.arrays import Floats, Ints
from sgg_ros.search.belief import Posterior
from sgg_ros.search.viewpoints import Viewpoints
from sgg_ros.sensing.poses import Pose2D

PATIENCE_S = 25.0
LOOK_S = 0.3
START, ABSENT = -1, -1


@dataclass(frozen=True, eq=False)
class Decision:
    """A location is a cell of the belief or, after those, a detection that awaits confirming.

    `mass` (locations,) is the chance that the target can be found in each; the rest of 1 is that it cannot.
    `detection` (viewpoints, locations) is the chance that a look detects it there. `unsearched` is the chance
    that the looks so far would have missed a target that can be found.
    """

    viewpoints: Viewpoints
    pose: Pose2D
    mass: Floats
    detection: sparse.csr_matrix
    posterior: Posterior
    unsearched: float
    can_confirm: bool

    @cached_property
    def first_leg_s(self) -> Floats:
        return self.viewpoints.travel_s(self.pose) + LOOK_S

    def legs_s(self, viewpoints: Ints) -> Floats:
        return self.viewpoints.between_s(viewpoints) + LOOK_S

    @cached_property
    def useful(self) -> Ints:
        """The viewpoints that may show the target, by how much they see for the time they take."""
        rate = self.detection @ self.mass / self.first_leg_s
        return np.asarray(np.argsort(-rate)[: np.count_nonzero(rate)])

    def promising(self, count: int) -> Ints:
        """The most useful viewpoints, and the best in each part of the building."""
        order = self.useful
        blocks = (self.viewpoints.cells // 8 @ (1 << 20, 1))[order // len(self.viewpoints.yaws_rad)]
        leaders = np.sort(np.unique(blocks, return_index=True)[1])
        best = order[np.union1d(leaders[: count - 3], np.arange(min(3, len(order))))]
        return np.asarray(best)


@dataclass(frozen=True)
class State(pomdp_py.State):
    viewpoint: int
    target: int
    time_s: float = 0.0
    found: bool = False


@dataclass(frozen=True)
class Look(pomdp_py.Action):
    viewpoint: int


@dataclass(frozen=True)
class Seen(pomdp_py.Observation):
    detected: bool


class TargetBelief(pomdp_py.GenerativeDistribution):
    def __init__(self, decision: Decision) -> None:
        self._cumulative = np.cumsum(decision.mass)

    def random(self) -> State:
        location = int(np.searchsorted(self._cumulative, random.random()))
        return State(START, location if location < len(self._cumulative) else ABSENT)


class TransitionModel(pomdp_py.TransitionModel):
    def __init__(self, decision: Decision) -> None:
        self._decision = decision

    def sample(self, state: State, action: Look) -> State:
        if state.found:
            return state
        decision = self._decision
        legs_s = (
            decision.first_leg_s
            if state.viewpoint == START
            else decision.legs_s(np.array([state.viewpoint]))[0]
        )
        can_see = state.target != ABSENT and action.viewpoint != state.viewpoint
        found = can_see and random.random() < decision.detection[action.viewpoint, state.target]
        return State(action.viewpoint, state.target, state.time_s + legs_s[action.viewpoint], bool(found))


class ObservationModel(pomdp_py.ObservationModel):
    def sample(self, next_state: State, action: Look) -> Seen:
        return Seen(next_state.found)

    def probability(self, observation: Seen, next_state: State, action: Look) -> float:
        return float(observation.detected == next_state.found)


class RewardModel(pomdp_py.RewardModel):
    def sample(self, state: State, action: Look, next_state: State) -> float:
        return math.exp(-next_state.time_s / PATIENCE_S) if next_state.found and not state.found else 0.0


class PolicyModel(pomdp_py.RolloutPolicy):
    def __init__(self, decision: Decision) -> None:
        self._decision = decision

    @cached_property
    def _looks(self) -> list[Look]:
        return [Look(viewpoint) for viewpoint in self._decision.promising(24).tolist()]

    def get_all_actions(self, state: State | None = None, history: Any = None) -> list[Look]:
        return self._looks

    def rollout(self, state: State, history: Any = None) -> Look:
        return random.choice(self._looks)


class Searcher(pomdp_py.Agent):
    """The agent of one decision. Solvers that work on whole arrays read `decision`."""

    def __init__(self, decision: Decision) -> None:
        super().__init__(
            TargetBelief(decision),
            PolicyModel(decision),
            TransitionModel(decision),
            ObservationModel(),
            RewardModel(),
        )
        self.decision = decision
