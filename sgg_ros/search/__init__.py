"""Target search: look in the likeliest places until the target is confirmed or ruled out."""

import math
from collections.abc import Callable, Collection
from contextlib import closing

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.errors import Fault, InputError
from sgg_ros.graph.scene_graph import PastFind
from sgg_ros.graph.view import View
from sgg_ros.graph.vocabulary import kind_of
from sgg_ros.search.belief import Quest
from sgg_ros.search.belief.blind_spots import BlindSpot, blind_spots, high_blind_spots
from sgg_ros.search.belief.hypotheses import Candidate
from sgg_ros.search.chart import Mapper
from sgg_ros.search.cost import Logbook
from sgg_ros.search.environment.people import People
from sgg_ros.search.faults import CameraMonitor, DriveMonitor
from sgg_ros.search.planner import Plan, Planning
from sgg_ros.search.result import Outcome, Result, Step
from sgg_ros.search.robot import Robot, Unreachable
from sgg_ros.search.settings import SearchSettings
from sgg_ros.search.target import Target
from sgg_ros.sensing.occupancy import OccupancyMap
from sgg_ros.sensing.robot_profile import RobotProfile

__all__ = ["Mapper", "Result", "Search", "SearchSettings", "Step", "Target"]


class Search:
    """One search. A target given as text is one of the detector's labels.

    `slack_m` is how far from a viewpoint the robot may stop. Others may update `people` too.
    With a `mapper`, the search follows the map as it changes. No goal is over `max_drive_m` away.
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
        max_drive_m: float = math.inf,
    ) -> None:
        self.target = Target.of(target) if isinstance(target, str) else target
        self.settings, self._profile = settings or SearchSettings(), profile
        self._planning = Planning(
            occupancy, profile, self.settings, slack_m, people or People(), mapper, max_drive_m
        )
        self._camera, self._drives = CameraMonitor(self.target.sees_furniture), DriveMonitor(slack_m)
        self._view: View | None = None
        self.has_begun = False
        self._found: list[Quest] = []

    def run(self, robot: Robot, on_step: Callable[[Step], None] = lambda step: None) -> Result:
        self._robot, self._on_step, self._logbook = robot, on_step, Logbook(robot)
        self._planning.begin(self.target, robot.pose, self._logbook)
        self.has_begun = True
        return self._look_on()

    def _look_on(self) -> Result:
        plan: Plan | None = Plan((self._robot.pose,), "a first look")
        try:
            while plan:
                plan = self._follow(plan)
            if quests := self._planning.open:
                self._drives.check_end(max(quest.posterior.unseen for quest in quests))
                self._camera.check_end(self._planning.terrain.places.has_furniture)
        except Fault as fault:
            return self.broken_off(str(fault))
        return self._result("timeout" if self._is_late else "not_found" if self._planning.open else "found")

    def _follow(self, plan: Plan) -> Plan | None:
        """Go to the plan's goal, unless something on the way changes the plan. Gives the next plan."""
        robot, planning, start = self._robot, self._planning, self._robot.pose
        try:
            view = None
            with closing(robot.go_to(plan.goal)) as views:
                for view in views:
                    self._take_in(view, plan)
                    if not planning.open or self._is_late:
                        return None
                    new, drives_on = planning.reconsider(plan, robot.pose)
                    if not (new and drives_on):
                        return new
                    plan = new
            if view is None:
                raise Fault("the robot gave no view at its goal")
            self._drives.arrived(start, plan.goal, robot.pose)
        except Unreachable as failure:
            self._drives.fail(plan.goal, failure)
            self._report(plan, self._drives.last_cause)
            self._drives.check()
            return (
                None if self._is_late else planning.could_not_reach(plan, robot.pose, self._drives.in_doubt)
            )
        return planning.arrived(plan, robot.pose)

    def _take_in(self, view: View, plan: Plan) -> None:
        if view.graph.depth_m is None and not self._view:
            raise InputError(f"a search needs depth, and the frames of {view.graph.frame_id!r} have none")
        pose, sought, self._view = self._robot.pose, self._planning.open, view
        self._logbook.moved()
        if self._camera.accepts(view, pose):
            self._planning.take_in(view, pose)
        self._found += [quest for quest in sought if quest.find]
        self._report(plan)

    def _report(self, plan: Plan, failure: str = "") -> None:
        if self._view:
            absent = max(quest.posterior.absent for quest in self._planning.open or self._planning.quests)
            where = self._logbook.elapsed_s, self._robot.pose, self._view
            self._on_step(Step(*where, plan.poses, absent, plan.reason, self._drives.failed, failure))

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
        self._logbook.resume()
        return self._look_on()

    @property
    def latest_find(self) -> Candidate | None:
        return self._found[-1].find if self._found else None

    @property
    def finds(self) -> list[PastFind]:
        """Those that stand, for `Fusion.note_find`."""
        return [
            PastFind(
                quest.wanted.label,
                tuple(quest.find.position_m.astype(float).round(3).tolist()),
                quest.wanted.seen_as(quest.find.best_sighting.thing),
            )
            for quest in self._found
            if quest.find and not quest.wanted.is_nameless
        ]

    def belief_map(self) -> tuple[OccupancyMap, Floats]:
        """A grid, and the chance that the target is in each of its cells, as of the last decision."""
        places, quests = self._planning.terrain.places, self._planning.open or self._planning.quests
        chances = (quest.posterior.places.sum(axis=1) / len(quests) for quest in quests)
        return places.grid, places.on_grid(sum(chances, np.zeros(places.count)))

    @property
    def _is_late(self) -> bool:
        return self._logbook.elapsed_s > self.settings.time_limit_s

    def broken_off(self, cause: str) -> Result:
        """The result of a search that cannot go on. It keeps its finds, its time and its path."""
        return self._result("failed", cause)

    def _result(self, outcome: Outcome, message: str = "") -> Result:
        planning, log = self._planning, self._logbook
        log.moved()
        log.pause()
        answers = tuple(quest.answer(is_answered=outcome != "failed") for quest in planning.quests)
        unseen: tuple[BlindSpot, ...] = ()
        if outcome == "not_found":
            quest, eye_m = planning.open[0], self._profile.camera_height_m
            unseen = blind_spots(planning.terrain, quest.belief.strength, quest.allowed, eye_m)
            if not kind_of(quest.wanted.label).on_floor:
                unseen += high_blind_spots(planning.terrain, quest.belief.strength, quest.allowed)
            unseen = tuple(sorted(unseen, key=lambda spot: -spot.area_m2))
        decisions_s = tuple(log.decisions_s)
        return Result(
            outcome, answers, log.elapsed_s, log.path_m, unseen, decisions_s, self._drives.failed, message
        )
