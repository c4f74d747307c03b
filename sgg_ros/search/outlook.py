"""From the beliefs to the decision at hand: where the target may be, and which look would show it."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from sgg_ros.arrays import Bits, Floats, Mask
from sgg_ros.graph.view import View
from sgg_ros.search.candidates import VIEWPOINTS_APART_M, Candidate
from sgg_ros.search.carry import Carry
from sgg_ros.search.decision import Decision, Look
from sgg_ros.search.exposure import Exposure
from sgg_ros.search.frontiers import Frontiers
from sgg_ros.search.people import People
from sgg_ros.search.places import LAYERS
from sgg_ros.search.quest import Quest
from sgg_ros.search.routes import ONWARD
from sgg_ros.search.second_look import second_look
from sgg_ros.search.terrain import SLICE_M, Terrain
from sgg_ros.search.unexplored import Unexplored
from sgg_ros.search.viewpoints import Viewpoints
from sgg_ros.search.viewshed import Viewshed
from sgg_ros.sensing.occupancy import OccupancyMap
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile

_WORDS, _MOST_WORDS = 12, 48  # of 64 scenarios each, in a home and in a large building
_POSITIONS_A_WORD = 32
_LIKELY, _SECOND_LOOKS = 0.4, 6
SIGHTED = "something like it was seen here"
UNEXPLORED = "may be in what is not yet mapped"
_AT_A_FRONTIER = 0.5  # the worth of getting there, against a find: the search beyond is yet to come
_URGENCY = 1000.0  # as the effort runs out, since "not found" has to wait for even the least frontier
_MOSTLY_SEARCHED = 0.4
_NEW_WAYS = 1.2  # times the floor at a failed drive, with which another way may have opened
_A_PLACE = 4  # scenarios, which share its lines of sight
_GOLDEN = 0.6180339887


class Outlook:
    def __init__(
        self,
        terrain: Terrain,
        occupancy: OccupancyMap,
        pose: Pose2D,
        profile: RobotProfile,
        slack_m: float,
        people: People,
    ) -> None:
        self._terrain, self._profile, self._slack_m, self._people = terrain, profile, slack_m, people
        self._taken: set[Look] = set()
        self._unreachable: list[Pose2D] = []
        self._misses: list[tuple[Floats, float]] = []
        self._second_looks = Counter[Candidate]()
        self._unexplored = Unexplored(slack_m)
        self._lay_out(occupancy, pose)
        self._exposure = Exposure(terrain, self._viewshed)

    def move(
        self, carry: Carry, occupancy: OccupancyMap, pose: Pose2D, route: Sequence[Look]
    ) -> tuple[Look, ...]:
        """To a newer map, after the terrain's. Gives the route in its viewpoints."""
        earlier = self._viewpoints
        self._lay_out(occupancy, pose)
        self._exposure.move(carry, self._viewshed)
        heirs = self._viewpoints.at(carry.drift.onward(earlier.positions_m))
        self._viewpoints.take_over(earlier, heirs)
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
        self._words = int(np.clip(len(viewpoints.positions_m) // _POSITIONS_A_WORD, _WORDS, _MOST_WORDS))
        # The map does not show table tops, so the body's cells are checked against the terrain.
        angles_rad = np.arange(8) * np.pi / 4
        rim_m = 0.8 * profile.radius_m * np.column_stack([np.cos(angles_rad), np.sin(angles_rad)])
        fine = terrain.places.fine
        self._bodies = fine.cell_of(viewpoints.positions_m[:, None] + rim_m).clip(
            0, np.subtract(fine.cells.shape, 1)
        )
        self._body_slices = (2 << int(max(profile.camera_height_m, 0.25) / SLICE_M)) - 1
        self._sources: list[tuple[Quest, int | str]] = []

    def update(self, view: View, pose: Pose2D) -> None:
        self._viewpoints.looked(pose)
        self._exposure.update(view)
        self._unexplored.visited(pose.xy_m)

    def took(self, look: Look) -> None:
        self._unexplored.visited(self._viewpoints.positions_m[look.position])
        self._strike(look)

    def _strike(self, look: Look) -> None:
        self._taken.add(look)
        if look.heading != ONWARD:
            self._viewpoints.tried(look.position, look.heading)

    def could_not_reach(self, pose: Pose2D, look: Look | None) -> None:
        self._unreachable.append(pose)
        if look:
            self._taken.add(look)
            self._viewpoints.miss(look.position)
            self._misses.append((self._viewpoints.positions_m[look.position], self._floor_m2))

    def is_crowded(self, xy_m: Floats) -> Mask:
        """Whether the robot, sent to each of the (..., 2) points, might stop too near a person."""
        return self._people.crowd(xy_m, self._profile.radius_m + self._slack_m)

    def decision(self, quests: Sequence[Quest], pose: Pose2D) -> Decision:
        """Over the quests' posteriors, which it revises, and their candidates."""
        viewpoints, frontiers = self._viewpoints, self._unexplored.frontiers
        for quest in quests:
            quest.revise(self._exposure, frontiers)
        is_blocked = (
            self._terrain.filled[self._bodies[..., 0], self._bodies[..., 1]] & self._body_slices > 0
        ).sum(axis=1) > 1
        here = viewpoints.roadmap.position_at(pose.xy_m)
        is_blocked[here] = False
        viewpoints.rule_out(np.flatnonzero(is_blocked))
        eyes_m = viewpoints.positions_m.copy()
        eyes_m[here] = pose.xy_m
        viewpoints.crowded = self.is_crowded(eyes_m)

        # A candidate's odds are against all else, of which the places are the part that can be found.
        parts: list[tuple[Quest, Candidate | None, float]] = []
        is_open = self._unexplored.has_viewpoint(frontiers, here)
        frontiers, beyond = frontiers.where(is_open), []
        for quest in quests:
            if (weights := quest.beyond[is_open]).any():
                worth = _AT_A_FRONTIER * _URGENCY ** max(2 * quest.spent - 1, 0)
                beyond.append((quest, weights * worth * quest.posterior.unexplored / quest.beyond.sum()))
            parts += [(quest, None, 1 - quest.posterior.absent - quest.posterior.unexplored)] * (
                not quest.is_searched and bool(quest.posterior.places.any())
            )
            parts += [(quest, candidate, np.exp(min(candidate.log_odds, 2))) for candidate in quest.doubtful]
        total = sum(odds for _, _, odds in parts) + sum(weights.sum() for _, weights in beyond)
        points_m: list[Floats] = [np.zeros((0, 3))]
        shows: list[Bits] = [np.zeros((*viewpoints.unseen.shape, 0), np.uint64)]
        self._sources, doubt = [], 0.0
        for quest, candidate, odds in parts:
            count = 64 * max(1, round(self._words * odds / total))
            if candidate is None:
                part_m, part = self._among_places(quest, count, eyes_m)
            else:
                part_m, part = self._at_candidate(quest, candidate, count, eyes_m)
            part[viewpoints.crowded] = 0
            if candidate:
                doubt += odds / total * part.any()
            points_m.append(part_m)
            shows.append(part)
        for quest, weights in beyond:
            part_m, part = self._past(
                quest, frontiers, weights, math.ceil(64 * self._words * weights.sum() / total)
            )
            points_m.append(part_m)
            shows.append(part)
        even_m = min(quest.belief.sensor.even_m for quest in quests)
        return Decision(
            viewpoints,
            self._viewshed,
            self._profile,
            pose,
            np.vstack(points_m),
            np.concatenate(shows, axis=2),
            even_m,
            np.any([quest.allowed > 0 for quest in quests], axis=0),
            doubt,
            frozenset(self._taken),
            frontiers,
        )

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
        return has_failed or bool(self.is_crowded(xy_m))

    def reason(self, scenario: int) -> str:
        """Why the target might be where a scenario of the last decision has it."""
        quest, place = self._sources[scenario]
        why = place if isinstance(place, str) else quest.prior.reason(*divmod(place, LAYERS))
        return f"{quest.wanted.text}: {why}"

    def _among_places(self, quest: Quest, count: int, eyes_m: Floats) -> tuple[Floats, Bits]:
        """Drawn at even steps and with fixed luck, so that plans do not change by chance."""
        cumulative, steps = np.cumsum(quest.posterior.places), np.arange(count) + 0.5
        places = np.searchsorted(
            cumulative, (steps // _A_PLACE + 0.5) / -(-count // _A_PLACE) * cumulative[-1]
        )
        self._sources += [(quest, place) for place in places.tolist()]
        points_m = self._terrain.points_m.reshape(-1, 3)[places]
        reach_m = quest.belief.sensor.reach_m(quest.belief.strength.flat[places], steps * _GOLDEN % 1)
        return points_m, self._viewshed.shows(points_m, reach_m, eyes_m)

    def _past(self, quest: Quest, frontiers: Frontiers, weights: Floats, count: int) -> tuple[Floats, Bits]:
        """The lidar looks all around, so any heading will do. The last word's spare bits never show."""
        cumulative, words = np.cumsum(weights), -(-count // 64)
        drawn = np.searchsorted(cumulative, (np.arange(count) + 0.5) / count * cumulative[-1])
        is_shown = np.zeros((len(self._viewpoints.unseen), 1, 64 * words), bool)
        is_shown[frontiers.positions[drawn], 0, np.arange(count)] = True
        self._sources += [(quest, UNEXPLORED)] * (64 * words)
        points_m = np.pad(frontiers.points_m[np.resize(drawn, 64 * words)], [(0, 0), (0, 1)])
        bits = np.packbits(is_shown, axis=2, bitorder="little").view(np.uint64)
        bits = np.repeat(bits, len(self._viewpoints.yaws_rad), axis=1)
        for look in self._taken:
            if look.heading != ONWARD:
                bits[look.position, look.heading] = 0
        return points_m, bits

    def _at_candidate(
        self, quest: Quest, candidate: Candidate, count: int, eyes_m: Floats
    ) -> tuple[Floats, Bits]:
        """Only looks from a new spot count."""
        self._sources += [(quest, SIGHTED)] * count
        luck = (np.arange(count) + 0.5) / count
        reach_m = quest.belief.candidates.sensor_for(candidate).reach_m(np.zeros(count), luck)
        spots_m = np.array([look.eye_m[:2] for look in candidate.looks]).reshape(-1, 2)
        is_new = (
            np.linalg.norm(eyes_m[:, None] - spots_m, axis=2).min(axis=1, initial=np.inf)
            > VIEWPOINTS_APART_M + self._slack_m
        )
        points_m = np.tile(candidate.front_m, (count, 1))
        return points_m, self._viewshed.shows(
            points_m, reach_m, eyes_m, self._viewpoints.unseen & is_new[:, None]
        )
