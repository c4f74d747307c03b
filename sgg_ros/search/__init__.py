"""Target search: look in the likeliest places until the target is confirmed or ruled out."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from typing import Literal

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.graph.scene_graph import Vector
from sgg_ros.graph.view import View
from sgg_ros.search.belief import Belief
from sgg_ros.search.candidates import Candidate
from sgg_ros.search.model import Searcher
from sgg_ros.search.outlook import Outlook
from sgg_ros.search.places import Places
from sgg_ros.search.priors.graph import graph_bias
from sgg_ros.search.robot import Robot, Unreachable
from sgg_ros.search.settings import SearchSettings
from sgg_ros.search.solvers.route import RouteSolver
from sgg_ros.search.viewpoints import Viewpoints
from sgg_ros.sensing.occupancy import OccupancyMap
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile

__all__ = ["Result", "Search", "SearchSettings", "Step"]

Outcome = Literal["found", "not_found", "timeout"]


@dataclass(frozen=True, eq=False)
class Step:
    """One view taken in. `absent` is the belief that the target is not in the building."""

    elapsed_s: float
    pose: Pose2D
    view: View
    plan: tuple[Pose2D, ...]
    absent: float


@dataclass(frozen=True, eq=False)
class Result:
    """`confidence` is that of the find or, without one, that a visible target would have been seen."""

    outcome: Outcome
    position: Vector | None
    confidence: float
    elapsed_s: float
    path_m: float
    find: Candidate | None = None


class Search:
    """One search for one of the detector's labels."""

    def __init__(
        self,
        target: str,
        occupancy: OccupancyMap,
        profile: RobotProfile,
        settings: SearchSettings | None = None,
    ) -> None:
        self._target, self._map, self._profile = target, occupancy, profile
        self._settings = settings or SearchSettings()
        self._places = Places(occupancy)
        self._belief = Belief(target, self._places)
        self._posterior = self._belief.biased_by(np.ones(self._places.count))
        self._solver = RouteSolver()
        self._unsearched = 1.0
        self._track_m: list[Floats] = []

    def run(self, robot: Robot, on_step: Callable[[Step], None] = lambda step: None) -> Result:
        self._start_s, self._track_m = robot.time_s, [robot.pose.xy_m]
        viewpoints = Viewpoints(self._map, self._places, self._profile, robot.pose)
        outlook = Outlook(self._belief, viewpoints, self._profile)
        self._follow(robot, (robot.pose,), on_step)
        while not (result := self._settled(robot)):
            bias = graph_bias(self._target, robot.graph, self._places, self._start_s)
            decision = outlook.decision(bias, robot.pose)
            self._posterior, self._unsearched = decision.posterior, decision.unsearched
            is_searched = decision.unsearched < self._settings.miss_chance and not decision.can_confirm
            if is_searched or not len(decision.useful):
                return self._result("not_found", robot)
            viewpoint = self._solver.plan(Searcher(decision)).viewpoint
            try:
                arrived, view = self._follow(robot, tuple(map(viewpoints.pose, self._solver.route)), on_step)
            except Unreachable:
                outlook.unreachable(viewpoint)
            else:
                if arrived:
                    outlook.tried(viewpoint, view)
        return result

    def belief_map(self) -> tuple[OccupancyMap, Floats]:
        """A grid, and the chance that the target is in each of its cells, as of the last decision."""
        return self._places.grid, self._places.on_grid(self._posterior.places.sum(axis=1))

    def _follow(
        self, robot: Robot, plan: tuple[Pose2D, ...], on_step: Callable[[Step], None]
    ) -> tuple[bool, View | None]:
        """Go to the plan's first viewpoint, unless something on the way changes the plan."""
        candidates, view = self._belief.candidates.open, None
        with closing(robot.go_to(plan[0])) as views:
            for view in views:
                self._belief.update(view)
                self._track_m.append(robot.pose.xy_m)
                on_step(Step(robot.time_s - self._start_s, robot.pose, view, plan, self._posterior.absent))
                if self._settled(robot) or self._belief.candidates.open != candidates:
                    return False, view
        return True, view

    def _settled(self, robot: Robot) -> Result | None:
        if robot.time_s - self._start_s > self._settings.time_limit_s:
            return self._result("timeout", robot)
        find = self._belief.candidates.confirmed(self._settings.min_confidence)
        return self._result("found", robot, find) if find else None

    def _result(self, outcome: Outcome, robot: Robot, find: Candidate | None = None) -> Result:
        path_m = float(np.linalg.norm(np.diff(self._track_m, axis=0), axis=1).sum())
        position = tuple(find.position_m.tolist()) if find else None
        confidence = find.confidence if find else 1 - self._unsearched
        return Result(outcome, position, confidence, robot.time_s - self._start_s, path_m, find)
