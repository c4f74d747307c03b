"""Which looks are open to the robot: not yet taken, within its reach, and clear of people."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from sgg_ros.arrays import Floats, Mask
from sgg_ros.graph.view import View
from sgg_ros.search.belief import Quest
from sgg_ros.search.belief.hypotheses import Candidate
from sgg_ros.search.belief.observability import Exposure
from sgg_ros.search.environment.clearance import Clearance
from sgg_ros.search.environment.elevation_map import Terrain
from sgg_ros.search.environment.frontiers import Frontiers
from sgg_ros.search.environment.map_updates import Carry
from sgg_ros.search.environment.people import People
from sgg_ros.search.pomdp.particles import Scenarios
from sgg_ros.search.pomdp.problem import Decision, Look
from sgg_ros.search.pomdp.routes import ONWARD
from sgg_ros.search.viewpoints.frontier_visits import Unexplored
from sgg_ros.search.viewpoints.lattice import Viewpoints
from sgg_ros.search.viewpoints.verification import second_look
from sgg_ros.search.viewpoints.visibility import Viewshed
from sgg_ros.search.viewpoints.waypoints import Waypoints
from sgg_ros.sensing.occupancy import OccupancyMap
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile

_LIKELY, _SECOND_LOOKS = 0.4, 6
_MOSTLY_SEARCHED = 0.4
_TEST_DRIVE_M = 0.4  # the least that shows that the robot still drives
_NEW_WAYS = 1.2  # times the floor at a failed drive, with which another way may have opened


class Outlook:
    def __init__(
        self,
        terrain: Terrain,
        occupancy: OccupancyMap,
        pose: Pose2D,
        profile: RobotProfile,
        slack_m: float,
        people: People,
        max_drive_m: float,
    ) -> None:
        self._terrain, self._profile, self._slack_m, self._people = terrain, profile, slack_m, people
        self._taken: set[Look] = set()
        self._unreachable: list[Pose2D] = []
        self._misses: list[tuple[Floats, float]] = []
        self._second_looks = Counter[Candidate]()
        self._unexplored = Unexplored(slack_m)
        self._clearance, self._max_drive_m = Clearance(occupancy, profile), max_drive_m
        self._lay_out(occupancy, pose)
        self._exposure = Exposure(terrain, self._viewshed)

    def move(
        self, carry: Carry, occupancy: OccupancyMap, pose: Pose2D, route: Sequence[Look]
    ) -> tuple[Look, ...]:
        """To a newer map, after the terrain's. Gives the route in its viewpoints."""
        earlier, put_off = self._viewpoints, self._put_off
        self._clearance.move(carry, occupancy)
        self._lay_out(occupancy, pose)
        self._exposure.move(carry, self._viewshed)
        heirs = self._viewpoints.at(carry.drift.onward(earlier.positions_m))
        self._viewpoints.take_over(earlier, heirs)
        self._put_off[heirs[put_off & (heirs >= 0)]] = True
        self._misses = [miss for miss in self._misses if self._floor_m2 < _NEW_WAYS * miss[1]]
        missed = self._viewpoints.at(np.reshape([xy_m for xy_m, _ in self._misses], (-1, 2)))
        self._viewpoints.miss(missed[missed >= 0])

        def inherited(looks: Iterable[Look]) -> list[Look]:
            kept = [look for look in looks if heirs[look.position] >= 0 and not earlier.missed[look.position]]
            return [Look(int(heirs[look.position]), look.heading) for look in kept]

        taken, self._taken = inherited(self._taken), set()
        for look in taken:
            self._strike(look)
        return tuple(inherited(route))

    def _lay_out(self, occupancy: OccupancyMap, pose: Pose2D) -> None:
        terrain, profile = self._terrain, self._profile
        self._viewpoints = viewpoints = Viewpoints(occupancy, terrain.places, profile, pose)
        self._viewshed = Viewshed(terrain, viewpoints, profile)
        self._floor_m2 = float(terrain.places.floor_m2.sum())
        self._unexplored.move_to(Frontiers.of(occupancy, viewpoints.roadmap, profile.radius_m), viewpoints)
        self.waypoints = Waypoints(viewpoints, self._clearance, self._max_drive_m)
        self._put_off = np.zeros(len(viewpoints.positions_m), bool)

    def update(self, view: View, pose: Pose2D) -> None:
        self._viewpoints.looked(pose)
        self._exposure.update(view)
        self._clearance.update(view, pose.xy_m)
        self._unexplored.visited(pose.xy_m)

    def took(self, look: Look) -> None:
        self._unexplored.visited(self._viewpoints.positions_m[look.position])
        self._strike(look)

    def _strike(self, look: Look) -> None:
        self._taken.add(look)
        if look.heading != ONWARD:
            self._viewpoints.tried(look.position, look.heading)

    def could_not_reach(self, goal: Pose2D, look: Look | None) -> None:
        """`look` is the one that was to be taken at the goal."""
        self._unreachable.append(goal)
        if look:
            self._taken.add(look)
        position = look.position if look else self._viewpoints.at(goal.xy_m[None])[0]
        if position >= 0:
            self._viewpoints.miss(position)
            self._misses.append((self._viewpoints.positions_m[position], self._floor_m2))

    def put_off(self, look: Look) -> None:
        """Leave out a viewpoint that cannot be approached safely, until depth shows it free."""
        if self._clearance.is_safe(xy_m := self._viewpoints.positions_m[look.position]):
            self.could_not_reach(Pose2D(*xy_m), look)
        self._put_off[look.position] = True

    def is_unfit(self, goal: Pose2D, pose: Pose2D) -> bool:
        """Whether a person, or an obstacle that depth has shown, now rules out a goal."""
        is_elsewhere = math.dist(goal.xy_m, pose.xy_m) > self._slack_m + 0.01
        is_blocked = is_elsewhere and self._clearance.check(goal.xy_m[None])[1][0]
        return bool(is_blocked or self.is_crowded(goal.xy_m))

    def test_drive(self, pose: Pose2D) -> Pose2D | None:
        """A near goal that any working robot would reach, if possible one where it has been."""
        viewpoints = self._viewpoints
        away_m = np.linalg.norm(viewpoints.positions_m - pose.xy_m, axis=1)
        is_open = viewpoints.reachable & (away_m > _TEST_DRIVE_M + self._slack_m)
        is_open &= self._clearance.check(viewpoints.positions_m)[0]
        here = np.array([viewpoints.roadmap.position_at(pose.xy_m)])
        away_s = viewpoints.roadmap.ways(here, pose)["time_s"][0]
        order = np.lexsort((away_s, viewpoints.unseen.all(axis=1)))
        if not is_open.any():
            return None
        x_m, y_m = viewpoints.positions_m[order[is_open[order]][0]].tolist()
        return Pose2D(x_m, y_m, math.atan2(y_m - pose.y_m, x_m - pose.x_m))

    def is_crowded(self, xy_m: Floats) -> Mask:
        """Whether the robot, sent to each of the (..., 2) points, might stop too near a person."""
        return self._people.crowd(xy_m, self._profile.radius_m + self._slack_m)

    def decision(self, quests: Sequence[Quest], pose: Pose2D) -> tuple[Decision, Scenarios]:
        """Over the quests' posteriors, which it revises, and their candidates."""
        viewpoints, frontiers = self._viewpoints, self._unexplored.frontiers
        for quest in quests:
            quest.revise(self._exposure, frontiers)
        is_safe, is_blocked = self._clearance.check(viewpoints.positions_m)
        here = viewpoints.roadmap.position_at(pose.xy_m)
        is_safe[here], is_blocked[here] = True, False
        viewpoints.rule_out(np.flatnonzero(is_blocked))
        eyes_m = viewpoints.positions_m.copy()
        eyes_m[here] = pose.xy_m
        is_too_near = np.linalg.norm(eyes_m - pose.xy_m, axis=1) < self._clearance.min_range_m
        viewpoints.barred = self.is_crowded(eyes_m) | (~is_safe & (is_too_near | self._put_off))
        is_open = self._unexplored.has_viewpoint(frontiers, here)
        scenarios = Scenarios(viewpoints, self._viewshed, eyes_m, self._slack_m, self._taken)
        scenarios.draw(quests, frontiers, is_open)
        decision = Decision(
            viewpoints,
            self._viewshed,
            self._profile,
            pose,
            scenarios.points_m,
            scenarios.shows,
            min(quest.belief.sensor.even_m for quest in quests),
            np.any([quest.allowed > 0 for quest in quests], axis=0),
            scenarios.doubt,
            frozenset(self._taken),
            frontiers.where(is_open),
        )
        return decision, scenarios

    def edge(self, quests: Sequence[Quest], decision: Decision) -> Pose2D | None:
        """Where to try a frontier that no viewpoint serves, when little else is left."""
        frontiers = self._unexplored.frontiers
        if not len(frontiers.points_m):
            return None
        is_wanted = np.any([quest.beyond > 0 for quest in quests], axis=0)
        is_wanted &= ~self.is_crowded(frontiers.points_m)
        has_viewpoint = self._unexplored.has_viewpoint(frontiers, decision.here)
        is_early = any(not q.is_searched and q.posterior.unsearched > _MOSTLY_SEARCHED for q in quests)
        if len(decision.stops) and (is_early or decision.doubt or (is_wanted & has_viewpoint).any()):
            return None
        return self._unexplored.edge(frontiers.where(is_wanted), decision.pose) if is_wanted.any() else None

    def second_look(self, quest: Quest, candidate: Candidate, pose: Pose2D) -> Pose2D | None:
        """A few tries for each likely candidate. After those, it is left to the solver."""
        if candidate.confidence < _LIKELY or self._second_looks[candidate] >= _SECOND_LOOKS:
            return None
        self._second_looks[candidate] += 1
        sensor = quest.belief.candidates.sensor_for(candidate)
        return second_look(
            candidate,
            sensor,
            pose,
            self._viewpoints.floor,
            self._viewshed,
            self._profile,
            self._slack_m,
            self._is_barred,
        )

    def _is_barred(self, xy_m: Floats) -> bool:
        has_failed = any(math.dist(pose.xy_m, xy_m) < 2 * self._slack_m for pose in self._unreachable)
        return has_failed or bool(self.is_crowded(xy_m)) or not self._clearance.is_safe(xy_m)
