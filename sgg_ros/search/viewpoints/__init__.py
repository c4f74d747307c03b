"""The poses from which the robot may look, the ways between them, and what each would show."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.search.environment import Environment
from sgg_ros.search.environment.frontiers import Frontiers
from sgg_ros.search.environment.map_updates import MapUpdate
from sgg_ros.search.viewpoints.frontier_visits import FrontierVisits
from sgg_ros.search.viewpoints.lattice import Lattice, Look
from sgg_ros.search.viewpoints.visibility import Visibility
from sgg_ros.search.viewpoints.waypoints import Waypoints
from sgg_ros.sensing.poses import Pose2D

_TEST_DRIVE_M = 0.4  # the least that shows that the robot still drives
_HEMMED_IN = 0.7  # the share of unsafe positions that no furnished building reaches
_NEW_WAYS = 1.2  # times the floor at a failed drive, with which another way may have opened


class Viewpoints:
    """Keeps track of the looks that are open: not yet taken, within reach, free, and clear of people.

    `slack_m` is how far from its goal the robot may stop. The `lattice`, its `visibility` and its `waypoints`
    are made anew for each map.
    """

    def __init__(
        self, environment: Environment, pose: Pose2D, slack_m: float = 0.0, max_drive_m: float = math.inf
    ) -> None:
        self._environment, self._clearance, self.profile = (
            environment,
            environment.clearance,
            environment.profile,
        )
        self.slack_m, self._max_drive_m, self.visits = slack_m, max_drive_m, FrontierVisits(slack_m)
        # Whether the robot, sent to each of the (..., 2) points, might stop too near a person.
        self.is_crowded = partial(environment.people.crowd, radius_m=self.profile.radius_m + slack_m)
        self._failed_goals: list[Pose2D] = []
        self._missed: list[tuple[Floats, float]] = []  # positions, with the floor that was mapped by then
        self._lay_out(pose)

    def _lay_out(self, pose: Pose2D) -> None:
        places = self._environment.places
        self.lattice = Lattice(places, self.profile, pose)
        self.visibility = Visibility(self._environment.terrain, self.lattice, self.profile)
        self.waypoints = Waypoints(self.lattice, self._clearance, self._max_drive_m, self.is_crowded)
        self._frontiers = Frontiers.of(places.map, self.lattice.roadmap.owners, self.profile.radius_m)
        self._floor_m2 = float(places.floor_m2.sum())

    def regrid(self, update: MapUpdate, pose: Pose2D, route: Sequence[Look]) -> tuple[Look, ...]:
        """Move to the environment's new map, and return the route as looks of the new lattice."""
        earlier = self.lattice
        self._lay_out(pose)
        self._missed = [miss for miss in self._missed if self._floor_m2 < _NEW_WAYS * miss[1]]
        missed_m = np.reshape([xy_m for xy_m, _ in self._missed], (-1, 2))
        return self.lattice.inherit(earlier, update.alignment.onward(earlier.positions_m), missed_m, route)

    @property
    def frontiers(self) -> Frontiers:
        return self.visits.untried(self._frontiers)

    @property
    def is_hemmed_in(self) -> bool:
        """Whether most of the floor is ruled out by depth, and not by failed drives."""
        lattice = self.lattice
        return bool(np.mean((~lattice.reachable | lattice.postponed) & ~lattice.missed) > _HEMMED_IN)

    def update(self, pose: Pose2D) -> None:
        """Note that the camera has looked from this pose."""
        self.lattice.looked(pose)
        self.visits.visited(pose.xy_m)

    def took(self, look: Look) -> None:
        self.visits.visited(self.lattice.positions_m[look.position])
        self.lattice.took(look)

    def could_not_reach(self, goal: Pose2D, look: Look | None) -> None:
        """Rule out a goal. `look` is the one that was to be taken there."""
        self._failed_goals.append(goal)
        if look:
            self.lattice.taken.add(look)
        if (position := look.position if look else self.lattice.at(goal.xy_m[None])[0]) >= 0:
            self.lattice.miss(position)
            self._missed.append((self.lattice.positions_m[position], self._floor_m2))

    def postpone(self, look: Look) -> None:
        """Leave out a viewpoint that cannot be approached safely, until depth shows it free."""
        if self._clearance.is_safe(xy_m := self.lattice.positions_m[look.position]):
            self.could_not_reach(Pose2D(*xy_m), look)
        self.lattice.postponed[look.position] = True

    def refresh(self, pose: Pose2D) -> Floats:
        """Bar the positions that are blocked, crowded or unsafe. Return all, the nearest as the pose."""
        lattice = self.lattice
        is_safe, is_blocked = self._clearance.check(lattice.positions_m)
        here = lattice.roadmap.position_at(pose.xy_m)
        is_safe[here], is_blocked[here] = True, False
        lattice.rule_out(np.flatnonzero(is_blocked))
        eyes_m = lattice.positions_m.copy()
        eyes_m[here] = pose.xy_m
        is_too_near = np.linalg.norm(eyes_m - pose.xy_m, axis=1) < self._clearance.min_range_m
        lattice.barred = self.is_crowded(eyes_m) | (~is_safe & (is_too_near | lattice.postponed))
        return eyes_m

    def is_unfit(self, goal: Pose2D, pose: Pose2D) -> bool:
        """Whether a person, or an obstacle that depth has shown, now rules out a goal."""
        is_elsewhere = math.dist(goal.xy_m, pose.xy_m) > self.slack_m + 0.01
        is_blocked = is_elsewhere and self._clearance.check(goal.xy_m[None])[1][0]
        return bool(is_blocked or self.is_crowded(goal.xy_m))

    def allows_step_to(self, xy_m: Floats) -> bool:
        """Whether a point off the lattice is a safe goal that has not failed before."""
        has_failed = any(math.dist(goal.xy_m, xy_m) < 2 * self.slack_m for goal in self._failed_goals)
        return not has_failed and not self.is_crowded(xy_m) and self._clearance.is_safe(xy_m)

    def easiest_goal(self, pose: Pose2D) -> Pose2D | None:
        """A near goal that any working robot would reach, if possible one where it has been."""
        lattice = self.lattice
        is_away = np.linalg.norm(lattice.positions_m - pose.xy_m, axis=1) > _TEST_DRIVE_M + self.slack_m
        is_open = lattice.reachable & is_away & self._clearance.check(lattice.positions_m)[0]
        order = np.lexsort((lattice.roadmap.times_s(pose), lattice.unseen.all(axis=1)))
        return pose.ahead_to(lattice.positions_m[order[is_open[order]][0]]) if is_open.any() else None
