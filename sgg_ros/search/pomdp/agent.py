"""The search as a POMDP, in pomdp-py's terms, so that any of its solvers can plan it.

The state is the robot's last look and the particle that holds. An action goes somewhere and looks, which
detects the target, there or on the way, or does not. A detection ends the episode, and is worth less the
later it comes.
"""

import math
import random
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import pomdp_py

from sgg_ros.search.pomdp import routes
from sgg_ros.search.pomdp.problem import PATIENCE_S, Decision
from sgg_ros.search.viewpoints.lattice import Look


class State(pomdp_py.State):
    """The true particle and the robot's last look. `shown` has a bit for each particle found by now."""

    def __init__(self, particle: int, look: Look | None = None, time_s: float = 0.0, shown: int = 0) -> None:
        self.particle, self.look, self.time_s, self.shown = particle, look, time_s, shown
        self.found = bool(shown >> particle & 1)

    def __hash__(self) -> int:
        return hash((self.particle, self.look, self.shown))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, State) and vars(self) == vars(other)


class Seen(pomdp_py.SimpleObservation):
    """An observation, whose `data` tells whether the target was detected."""


SEEN = Seen(False), Seen(True)


class ParticleBelief(pomdp_py.GenerativeDistribution):
    """The belief at the start of a decision: every particle is equally likely."""

    def __init__(self, decision: Decision) -> None:
        self._particles = len(decision.points_m)

    def random(self) -> State:
        return State(random.randrange(self._particles))


class TransitionModel(pomdp_py.TransitionModel):
    """Moves the robot to one of `looks`: a number of promising ones, spread over the building."""

    def __init__(self, decision: Decision, actions: int, apart: int) -> None:
        self._decision, self._actions, self._apart = decision, actions, apart

    @cached_property
    def leg(self) -> Callable[[Look | None, Look], tuple[float, int]]:
        """Made on demand, as is the policy's: the cache is a cycle, which keeps a decision's arrays alive."""
        return cache(self._leg)

    @cached_property
    def looks(self) -> dict[Look, int]:
        """Each with its index in the tables's stops."""
        chosen = self._decision.promising(self._tables, self._actions, self._apart).tolist()
        return {Look(int(self._tables.stops[stop]), heading): stop for stop, heading in chosen}

    def sample(self, state: State, action: Look) -> State:
        if state.found:
            return state
        time_s, shown = self.leg(state.look, action)
        return State(state.particle, action, state.time_s + time_s, state.shown | shown)

    @cached_property
    def _tables(self) -> routes.RouteTables:
        return self._decision.tables(self._decision.stops)

    def _leg(self, start: Look | None, end: Look) -> tuple[float, int]:
        """Its time, and the particles that it shows."""
        return self._decision.leg(self._tables, start, [(self.looks[end], end.heading)])


class ObservationModel(pomdp_py.ObservationModel):
    """A particle includes how close a look must come, so an observation is certain."""

    def sample(self, next_state: State, action: Look) -> Seen:
        return SEEN[next_state.found]

    def probability(self, observation: Seen, next_state: State, action: Look) -> float:
        return float(observation.data == next_state.found)


class RewardModel(pomdp_py.RewardModel):
    """A find is worth 1, discounted by the time that it took."""

    def sample(self, state: State, action: Look, next_state: State) -> float:
        return math.exp(-next_state.time_s / PATIENCE_S) if next_state.found and not state.found else 0.0


class PolicyModel(pomdp_py.RolloutPolicy):
    """Rolls out greedily: to the look that shows most that is new for the time it takes."""

    def __init__(self, transitions: TransitionModel) -> None:
        self._transitions = transitions

    @cached_property
    def _greedy(self) -> Callable[[Look | None, int], Look]:
        return cache(self._best_after)

    def get_all_actions(self, state: State | None = None, history: Any = None) -> list[Look]:
        return list(self._transitions.looks)

    def rollout(self, state: State, history: Any = None) -> Look:
        return state.look if state.found and state.look else self._greedy(state.look, state.shown)

    def _best_after(self, last: Look | None, shown: int) -> Look:
        def rate(look: Look) -> float:
            time_s, shows = self._transitions.leg(last, look)
            return (shows & ~shown).bit_count() / (time_s + 1)

        return max(self._transitions.looks, key=rate)


class SearchAgent(pomdp_py.Agent):
    """The agent of one decision. Solvers that work on whole arrays read `decision`."""

    def __init__(self, decision: Decision, actions: int = 12, apart: int = 3) -> None:
        transitions = TransitionModel(decision, actions, apart)
        super().__init__(
            ParticleBelief(decision), PolicyModel(transitions), transitions, ObservationModel(), RewardModel()
        )
        self.decision = decision
