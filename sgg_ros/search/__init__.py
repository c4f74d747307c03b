"""Target search: look in the likeliest places until the target is confirmed or ruled out."""

import math
from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import dataclass
from time import thread_time

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.graph.scene_graph import PastFind, SceneGraph
from sgg_ros.graph.view import View
from sgg_ros.search.belief import Belief
from sgg_ros.search.blind_spots import BlindSpot, blind_spots
from sgg_ros.search.candidates import Candidate
from sgg_ros.search.carry import Carry
from sgg_ros.search.chart import Chart, Mapper
from sgg_ros.search.decision import Look
from sgg_ros.search.model import Searcher
from sgg_ros.search.outlook import SIGHTED, UNEXPLORED, Outlook
from sgg_ros.search.people import People
from sgg_ros.search.places import Places
from sgg_ros.search.planners import planner_named
from sgg_ros.search.priors import Prior
from sgg_ros.search.quest import Quest
from sgg_ros.search.result import Answer, Outcome, Result, Step
from sgg_ros.search.robot import Robot, Unreachable
from sgg_ros.search.sensor import Sensor
from sgg_ros.search.settings import SearchSettings
from sgg_ros.search.solvers.route import RouteSolver
from sgg_ros.search.target import Target
from sgg_ros.search.terrain import Terrain
from sgg_ros.sensing.occupancy import OccupancyMap
from sgg_ros.sensing.poses import Pose2D, turn_rad
from sgg_ros.sensing.robot_profile import RobotProfile

__all__ = ["Mapper", "Result", "Search", "SearchSettings", "Step", "Target"]

_NEWS = 25.0  # cells' worth of surfaces that appeared or vanished
_DOUBT = 0.15
_NEW_MAP_ON_THE_WAY, _NEW_MAP_AT_A_STOP = 3.0, 0.5  # as `Chart.change`
_UNMOVED_M = 0.3


@dataclass(frozen=True)
class _Plan:
    look: Look | None
    poses: tuple[Pose2D, ...]
    reason: str


class Search:
    """One search. A target given as text is one of the detector's labels.

    `slack_m` is how far from a viewpoint the robot may stop. Others may update `people` too.
    With a `mapper`, the search follows the map as it changes.
    """

    def __init__(
        self,
        target: str | Target,
        occupancy: OccupancyMap,
        profile: RobotProfile,
        settings: SearchSettings | None = None,
        slack_m: float = 0.0,
        people: People | None = None,
        mapper: Mapper | None = None,
    ) -> None:
        self.target = Target.of(target) if isinstance(target, str) else target
        self._chart, self._mapper, self._caught_up_m = Chart(occupancy), mapper, 0.0
        self._profile, self._settings = profile, settings or SearchSettings()
        self._planner = planner_named(self._settings.planner)
        self._terrain = Terrain(Places(self._chart.map))
        self._solver, self._confirming = self._planner.solver(), RouteSolver()
        self._quests: list[Quest] = []
        self._decisions_s: list[float] = []
        self._fusing_s = self._path_m = 0.0
        self._slack_m, self._people = slack_m, people or People()
        self._found: list[Quest] = []
        self._failed_drives = 0

    def run(self, robot: Robot, on_step: Callable[[Step], None] = lambda step: None) -> Result:
        self._robot, self._on_step, self._start_s, self._last_pose = robot, on_step, robot.time_s, robot.pose
        self._outlook = Outlook(
            self._terrain, self._chart.map, robot.pose, self._profile, self._slack_m, self._people
        )
        self._memory = self._graph()
        for wanted in self.target.things:
            if wanted.shown and not wanted.example:
                raise InputError(f"{wanted.text}: its photos must go through Perception.look_for first")
            sensor = Sensor.of(wanted.label, self._profile.camera)
            belief = Belief(wanted.label, self._terrain, sensor, wanted.example)
            prior = self._prior(wanted.label)
            self._quests.append(Quest(self.target, wanted, belief, prior, self._graph, self._settings))
        return self._look_on()

    def reject(self, labels: Collection[str] = ()) -> None:
        """Rule out the latest find, or the latest of one of these labels or names."""
        quest = next((q for q in reversed(self._found) if not labels or q.wanted.is_called(labels)), None)
        if quest is None or quest.find is None:
            raise InputError(f"the last search has no find of {' or '.join(labels) or 'anything'} to reject")
        quest.find.reject()
        quest.find = None
        self._found.remove(quest)

    def go_on(self) -> Result:
        """After `reject`, with all else that has been learned. The time in between does not count."""
        self._start_s, self._last_pose = self._robot.time_s - self._ended_s, self._robot.pose
        return self._look_on()

    @property
    def settings(self) -> SearchSettings:
        return self._settings

    @property
    def latest_find(self) -> Candidate | None:
        return self._found[-1].find if self._found else None

    @property
    def finds(self) -> list[PastFind]:
        """Those that stand, for `Fusion.note_find`."""
        found = [
            (q.wanted.label, q.find.position_m) for q in self._found if q.find and not q.wanted.is_nameless
        ]
        return [
            PastFind(label, tuple(position_m.astype(float).round(3).tolist())) for label, position_m in found
        ]

    def _look_on(self) -> Result:
        plan: _Plan | None = _Plan(None, (self._robot.pose,), "a first look")
        while plan:
            plan = self._follow(plan)
        self._ended_s: float = self._elapsed_s
        return self._result()

    def belief_map(self) -> tuple[OccupancyMap, Floats]:
        """A grid, and the chance that the target is in each of its cells, as of the last decision."""
        places, quests = self._terrain.places, self._open or self._quests
        chance = sum(
            (quest.posterior.places.sum(axis=1) / len(quests) for quest in quests), np.zeros(places.count)
        )
        return places.grid, places.on_grid(chance)

    @property
    def _open(self) -> list[Quest]:
        return [quest for quest in self._quests if not quest.find]

    @property
    def _elapsed_s(self) -> float:
        return self._robot.time_s - self._start_s

    def _follow(self, plan: _Plan) -> _Plan | None:
        """Go to the plan's first pose, unless something on the way changes the plan. Gives the next plan."""
        try:
            with closing(self._robot.go_to(plan.poses[0])) as views:
                for view in views:
                    self._take_in(view, plan)
                    if not self._open or self._elapsed_s > self._settings.time_limit_s:
                        return None
                    if _is_at(self._robot.pose, plan.poses[0]):
                        continue
                    if self._outlook.is_crowded(plan.poses[0].xy_m):
                        return self._decide()
                    if plan.look and self._has_news():
                        occupancy, new = self._chart.map, self._decide()
                        if new and new.look and self._chart.map is not occupancy:
                            # Viewpoints are numbered afresh on each map.
                            if not _is_at(new.poses[0], plan.poses[0]):
                                return new
                            plan = new
                        elif new is None or new.look != plan.look:
                            return new
        except Unreachable:
            self._failed_drives += 1
            self._outlook.could_not_reach(plan.poses[0], plan.look)
            if self._elapsed_s > self._settings.time_limit_s:
                return None
        else:
            if plan.look:
                self._outlook.took(plan.look)
        return self._decide()

    def _take_in(self, view: View, plan: _Plan) -> None:
        if view.graph.depth_m is None:
            raise InputError(f"a search needs depth, and the frames of {view.graph.frame_id!r} have none")
        pose = self._robot.pose
        self._path_m, self._last_pose = self._path_m + math.dist(pose.xy_m, self._last_pose.xy_m), pose
        if self._mapper:
            self._chart.offer(self._mapper.latest())
        self._people.update(view)
        self._terrain.update(view)
        self._outlook.update(view, pose)
        absent = max(quest.posterior.absent for quest in self._open)
        for quest in self._open:
            quest.update(view, self._elapsed_s)
            if quest.find:
                self._found.append(quest)
        self._on_step(Step(self._elapsed_s, pose, view, plan.poses, absent, plan.reason))

    def _has_news(self) -> bool:
        if self._standing() != self._known_standing:
            return True
        return self._solver.replans_on_the_way and (
            self._terrain.change - self._known_change > _NEWS or self._chart.change > _NEW_MAP_ON_THE_WAY
        )

    def _standing(self) -> list[object]:
        return [(q.is_searched, [len(candidate.looks) for candidate in q.doubtful]) for q in self._open]

    def _decide(self) -> _Plan | None:
        """None when nothing is left to look for."""
        began_s, chart = thread_time() - self._fusing_s, self._chart
        if chart.change > _NEW_MAP_AT_A_STOP:
            self._take_new_map()
        plan = self._plan()
        if self._mapper and not plan and self._has_newer_map(self._mapper):
            self._take_new_map()
            plan = self._plan()
        if plan and plan.look:
            self._decisions_s.append(thread_time() - self._fusing_s - began_s)
        return plan

    def _has_newer_map(self, mapper: Mapper) -> bool:
        """Before the search gives up. SLAM lags, and its map stays as it is until the robot moves."""
        if self._path_m < _UNMOVED_M:
            self._chart.presume_growing()
        if self._chart.offered.is_growing and self._path_m > self._caught_up_m + _UNMOVED_M:
            self._caught_up_m = self._path_m
            mapper.catch_up()
        self._chart.offer(mapper.latest())
        return self._chart.is_stale

    def _take_new_map(self) -> None:
        before = self._chart.map
        self._chart.adopt()
        carry = Carry(self._terrain.places, before, self._chart.map)
        self._terrain.move(carry)
        for quest in self._quests:
            quest.move(carry, self._prior(quest.wanted.label))
        route = self._outlook.move(carry, self._chart.map, self._robot.pose, self._solver.route)
        self._solver, self._confirming = self._planner.solver(), RouteSolver()
        self._solver.route = route

    def _prior(self, label: str) -> Prior:
        """What this search has added to the graph must not pass for memory."""
        is_made = False
        prior = self._planner.prior(label, self._terrain, lambda: self._graph() if is_made else self._memory)
        is_made = True
        return prior

    def _plan(self) -> _Plan | None:
        self._known_standing, self._known_change = self._standing(), self._terrain.change
        for quest in self._open:
            for candidate in quest.doubtful:
                if pose := self._outlook.second_look(quest, candidate, self._robot.pose):
                    return _Plan(None, (pose,), f"{quest.wanted.text}: {SIGHTED}")
        decision = self._outlook.decision(self._open, self._robot.pose)
        if pose := self._outlook.edge(self._open, decision):
            return _Plan(None, (pose,), f"{self._open[0].wanted.text}: {UNEXPLORED}")
        if not len(decision.stops):
            return None
        # Every planner checks a sighting in the same way, so that they differ only in where they look.
        solver = self._confirming if decision.doubt > _DOUBT else self._solver
        look = solver.plan(Searcher(decision))
        route = (look, *solver.route[1:])
        if not (all(map(decision.is_look, route)) and decision.is_new(look)):
            raise InputError(
                f"{type(solver).__name__}.plan() must give a new Look of this decision, not {look}"
            )
        return _Plan(look, decision.poses(route), self._outlook.reason(decision.scenario_of(route)))

    def _graph(self) -> SceneGraph:
        began_s = thread_time()
        graph = self._robot.graph
        self._fusing_s += thread_time() - began_s
        return graph

    def _result(self) -> Result:
        answers = tuple(
            Answer(q.wanted.text, q.find.confidence if q.find else 1 - q.posterior.missed, q.find)
            for q in self._quests
        )
        outcome: Outcome = "not_found" if self._open else "found"
        if self._elapsed_s > self._settings.time_limit_s:
            outcome = "timeout"
        unseen: tuple[BlindSpot, ...] = ()
        if outcome == "not_found":
            quest = self._open[0]
            unseen = blind_spots(
                self._terrain, quest.belief.strength, quest.allowed, self._profile.camera_height_m
            )
        effort = self._elapsed_s, self._path_m
        return Result(outcome, answers, *effort, unseen, tuple(self._decisions_s), self._failed_drives)


def _is_at(pose: Pose2D, goal: Pose2D) -> bool:
    return math.dist(pose.xy_m, goal.xy_m) < 0.01 and abs(float(turn_rad(pose.yaw_rad, goal.yaw_rad))) < 0.01
