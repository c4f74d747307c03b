"""What a search knows, and where that sends the robot next."""

import math
from dataclasses import dataclass, replace

from sgg_ros.errors import InputError
from sgg_ros.graph.view import View
from sgg_ros.search.belief import Quest
from sgg_ros.search.belief.location import Belief
from sgg_ros.search.chart import Chart, Mapper
from sgg_ros.search.cost import Logbook
from sgg_ros.search.environment.elevation_map import Terrain
from sgg_ros.search.environment.map_updates import Carry
from sgg_ros.search.environment.people import People
from sgg_ros.search.environment.place_grid import Places
from sgg_ros.search.pomdp.agent import Searcher
from sgg_ros.search.pomdp.observation_model import Sensor
from sgg_ros.search.pomdp.particles import SIGHTED, UNEXPLORED
from sgg_ros.search.pomdp.problem import Look
from sgg_ros.search.priors import Prior
from sgg_ros.search.registry import planner_named
from sgg_ros.search.settings import SearchSettings
from sgg_ros.search.solvers.route import RouteSolver
from sgg_ros.search.target import Target
from sgg_ros.search.viewpoints import Outlook
from sgg_ros.sensing.occupancy import OccupancyMap
from sgg_ros.sensing.poses import Pose2D, turn_rad
from sgg_ros.sensing.robot_profile import RobotProfile

_NEWS = 25.0  # cells' worth of surfaces that appeared or vanished
_DOUBT = 0.15
_NEW_MAP_ON_THE_WAY, _NEW_MAP_AT_A_STOP = 3.0, 0.5  # as `Chart.change`
_UNMOVED_M = 0.3
_SLOWING_M = 1.5  # from its goal, where Nav2's default controller begins to slow


@dataclass(frozen=True)
class Plan:
    """The viewpoints to visit. `look` is the solver's, if that chose the first one.

    The robot is sent to the `waypoint`, if it may not yet be sent to the first viewpoint.
    """

    poses: tuple[Pose2D, ...]
    reason: str
    look: Look | None = None
    waypoint: Pose2D | None = None

    @property
    def goal(self) -> Pose2D:
        return self.waypoint or self.poses[0]

    def is_reached(self, pose: Pose2D) -> bool:
        goal = self.goal
        return (
            math.dist(pose.xy_m, goal.xy_m) < 0.01 and abs(turn_rad(pose.yaw_rad, goal.yaw_rad).item()) < 0.01
        )


class Planning:
    """It has a quest for each thing wanted, once it has begun. See `Search` for the arguments."""

    def __init__(
        self,
        occupancy: OccupancyMap,
        profile: RobotProfile,
        settings: SearchSettings,
        slack_m: float,
        people: People,
        mapper: Mapper | None,
        max_drive_m: float,
    ) -> None:
        self._chart, self._mapper, self._caught_up_m = Chart(occupancy), mapper, 0.0
        self._profile, self._settings, self._slack_m, self._people = profile, settings, slack_m, people
        self._max_drive_m = max_drive_m
        self._planner = planner_named(settings.planner)
        self._solver, self._confirming = self._planner.solver(), RouteSolver()
        self.terrain = Terrain(Places(self._chart.map))
        self.quests: list[Quest] = []

    def begin(self, target: Target, pose: Pose2D, logbook: Logbook) -> None:
        self._logbook = logbook
        self._outlook = Outlook(
            self.terrain, self._chart.map, pose, self._profile, self._slack_m, self._people, self._max_drive_m
        )
        self._memory = logbook.graph()
        for wanted in target.things:
            if wanted.shown and not wanted.example:
                raise InputError(f"{wanted.text}: its photos must go through Perception.look_for first")
            sensor = Sensor.of(wanted.label, self._profile.camera)
            belief = Belief(wanted.label, self.terrain, sensor, wanted.example)
            prior = self._prior(wanted.label)
            self.quests.append(Quest(target, wanted, belief, prior, logbook.graph, self._settings))

    @property
    def open(self) -> list[Quest]:
        return [quest for quest in self.quests if not quest.find]

    def take_in(self, view: View, pose: Pose2D) -> None:
        if self._mapper:
            self._chart.offer(self._mapper.latest())
        self._people.update(view)
        self.terrain.update(view)
        self._outlook.update(view, pose)
        for quest in self.open:
            quest.update(view, self._logbook.elapsed_s)

    def arrived(self, plan: Plan, pose: Pose2D) -> Plan | None:
        """Gives the next plan."""
        if plan.waypoint:
            self._outlook.waypoints.reached(plan.waypoint, plan.poses[0])
            return self._sent_on(plan, pose) or self.decide(pose)
        if plan.look:
            self._outlook.took(plan.look)
        return self.decide(pose)

    def could_not_reach(self, plan: Plan, pose: Pose2D, needs_test_drive: bool) -> Plan | None:
        """Gives the next plan."""
        self._outlook.could_not_reach(plan.goal, None if plan.waypoint else plan.look)
        if plan.waypoint:
            self._outlook.waypoints.reached(plan.waypoint, plan.poses[0])
        goal = self._outlook.test_drive(pose) if needs_test_drive else None
        test = goal and self._sent_on(Plan((goal,), "checking that the robot can still drive"), pose)
        return test or self.decide(pose)

    def reconsider(self, plan: Plan, pose: Pose2D) -> tuple[Plan | None, bool]:
        """On the way: the plan from now on, and whether the present drive still serves it."""
        outlook = self._outlook
        if plan.is_reached(pose):
            return plan, True
        if outlook.is_unfit(plan.poses[0], pose) or outlook.is_unfit(plan.goal, pose):
            return self.decide(pose), False
        if plan.look and self._has_news():
            occupancy, new = self._chart.map, self.decide(pose)
            if new and new.look and self._chart.map is not occupancy:
                # Viewpoints are numbered afresh on each map.
                return new, plan.is_reached(new.goal)
            if not new or new.look != plan.look:
                return new, False
        if plan.waypoint and outlook.waypoints.is_direct(plan.poses[0], pose):
            return replace(plan, waypoint=None), False
        if plan.waypoint and self._slack_m < math.dist(plan.waypoint.xy_m, pose.xy_m) < _SLOWING_M:
            further = outlook.waypoints.towards(plan.poses[0], pose)
            if further and math.dist(further.xy_m, pose.xy_m) > _SLOWING_M:
                return replace(plan, waypoint=further), False
        return plan, True

    def decide(self, pose: Pose2D) -> Plan | None:
        """None when nothing is left to look for."""
        began_s = self._logbook.cpu_s
        if self._chart.change > _NEW_MAP_AT_A_STOP:
            self._take_new_map(pose)
        plan = self._safe_plan(pose)
        if self._mapper and not plan and self._has_newer_map(self._mapper):
            self._take_new_map(pose)
            plan = self._safe_plan(pose)
        if plan and plan.look:
            self._logbook.decisions_s.append(self._logbook.cpu_s - began_s)
        return plan

    def _safe_plan(self, pose: Pose2D) -> Plan | None:
        while plan := self._plan(pose):
            if safe := self._sent_on(plan, pose):
                return safe
        return None

    def _sent_on(self, plan: Plan, pose: Pose2D) -> Plan | None:
        """The plan with its next waypoint, if it needs one. None if there is no safe way."""
        if goal := self._outlook.waypoints.towards(plan.poses[0], pose):
            return replace(plan, waypoint=None if goal is plan.poses[0] else goal)
        if plan.look:
            self._outlook.put_off(plan.look)
        return None

    def _plan(self, pose: Pose2D) -> Plan | None:
        self._known_standing, self._known_change = self._standing(), self.terrain.change
        for quest in self.open:
            for candidate in quest.doubtful:
                if step := self._outlook.second_look(quest, candidate, pose):
                    return Plan((step,), f"{quest.wanted.text}: {SIGHTED}")
        decision, scenarios = self._outlook.decision(self.open, pose)
        if edge := self._outlook.edge(self.open, decision):
            return Plan((edge,), f"{self.open[0].wanted.text}: {UNEXPLORED}")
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
        return Plan(decision.poses(route), scenarios.reason(decision.scenario_of(route)), look)

    def _has_news(self) -> bool:
        if self._standing() != self._known_standing:
            return True
        return self._solver.replans_on_the_way and (
            self.terrain.change - self._known_change > _NEWS or self._chart.change > _NEW_MAP_ON_THE_WAY
        )

    def _standing(self) -> list[object]:
        return [(q.is_searched, [len(candidate.looks) for candidate in q.doubtful]) for q in self.open]

    def _has_newer_map(self, mapper: Mapper) -> bool:
        """Before the search gives up. SLAM lags, and its map stays as it is until the robot moves."""
        path_m = self._logbook.path_m
        if path_m < _UNMOVED_M:
            self._chart.presume_growing()
        if self._chart.offered.is_growing and path_m > self._caught_up_m + _UNMOVED_M:
            self._caught_up_m = path_m
            mapper.catch_up()
        self._chart.offer(mapper.latest())
        return self._chart.is_stale

    def _take_new_map(self, pose: Pose2D) -> None:
        before = self._chart.map
        self._chart.adopt()
        carry = Carry(self.terrain.places, before, self._chart.map)
        self.terrain.move(carry)
        for quest in self.quests:
            quest.move(carry, self._prior(quest.wanted.label))
        route = self._outlook.move(carry, self._chart.map, pose, self._solver.route)
        self._solver, self._confirming = self._planner.solver(), RouteSolver()
        self._solver.route = route

    def _prior(self, label: str) -> Prior:
        """What this search has added to the graph must not pass for memory."""
        # Without `self` in the lambda, a finished search is freed at once, and its robot with it.
        is_made, logbook, memory = False, self._logbook, self._memory
        prior = self._planner.prior(label, self.terrain, lambda: logbook.graph() if is_made else memory)
        is_made = True
        return prior
