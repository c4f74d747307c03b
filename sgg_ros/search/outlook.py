"""From the beliefs to the decision at hand: where the target may be, and which look would show it."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from sgg_ros.arrays import Bits, Floats, Mask
from sgg_ros.graph.view import View
from sgg_ros.search.candidates import VIEWPOINTS_APART_M, Candidate
from sgg_ros.search.decision import Decision, Look
from sgg_ros.search.exposure import Exposure
from sgg_ros.search.people import People
from sgg_ros.search.places import LAYERS
from sgg_ros.search.quest import Quest
from sgg_ros.search.routes import ONWARD
from sgg_ros.search.second_look import second_look
from sgg_ros.search.terrain import SLICE_M, Terrain
from sgg_ros.search.viewpoints import Viewpoints
from sgg_ros.search.viewshed import Viewshed
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile

_WORDS, _MOST_WORDS = 12, 48  # of 64 scenarios each, in a home and in a large building
_POSITIONS_A_WORD = 32
_LIKELY, _SECOND_LOOKS = 0.4, 6
SIGHTED = "something like it was seen here"
_A_PLACE = 4  # scenarios, which share its lines of sight
_GOLDEN = 0.6180339887


class Outlook:
    def __init__(
        self, terrain: Terrain, viewpoints: Viewpoints, profile: RobotProfile, slack_m: float, people: People
    ) -> None:
        self._terrain, self._viewpoints, self._profile = terrain, viewpoints, profile
        self._viewshed = Viewshed(terrain, viewpoints, profile)
        self.exposure = Exposure(terrain, self._viewshed)
        self._words = int(np.clip(len(viewpoints.positions_m) // _POSITIONS_A_WORD, _WORDS, _MOST_WORDS))
        self._taken: set[Look] = set()
        self._slack_m, self._people = slack_m, people
        self._unreachable: list[Pose2D] = []
        self._second_looks = Counter[Candidate]()
        # The map does not show table tops, so the body's cells are checked against the terrain.
        angles_rad = np.arange(8) * np.pi / 4
        rim_m = 0.8 * profile.radius_m * np.column_stack([np.cos(angles_rad), np.sin(angles_rad)])
        fine = terrain.places.fine
        self._bodies = fine.cell_of(viewpoints.positions_m[:, None] + rim_m).clip(
            0, np.subtract(fine.cells.shape, 1)
        )
        self._body_slices = (2 << int(max(profile.camera_height_m, 0.25) / SLICE_M)) - 1
        self._sources: list[tuple[Quest, int | None]] = []

    def update(self, view: View, pose: Pose2D) -> None:
        self._viewpoints.looked(pose)
        self.exposure.update(view)

    def took(self, look: Look) -> None:
        self._taken.add(look)
        if look.heading != ONWARD:
            self._viewpoints.tried(look.position, look.heading)

    def could_not_reach(self, pose: Pose2D, look: Look | None) -> None:
        self._unreachable.append(pose)
        if look:
            self._taken.add(look)
            self._viewpoints.rule_out(look.position)
            self._viewpoints.missed[look.position] = True

    def is_crowded(self, xy_m: Floats) -> Mask:
        """Whether the robot, sent to each of the (..., 2) points, might stop too near a person."""
        return self._people.crowd(xy_m, self._profile.radius_m + self._slack_m)

    def decision(self, quests: Sequence[Quest], pose: Pose2D) -> Decision:
        """Over the quests' posteriors and candidates."""
        viewpoints = self._viewpoints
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
        for quest in quests:
            parts += [(quest, None, 1 - quest.posterior.absent)] * (
                not quest.is_searched and bool(quest.posterior.places.any())
            )
            parts += [(quest, candidate, np.exp(min(candidate.log_odds, 2))) for candidate in quest.doubtful]
        total = sum(odds for _, _, odds in parts)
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
        )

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
        why = SIGHTED if place is None else quest.prior.reason(*divmod(place, LAYERS))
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

    def _at_candidate(
        self, quest: Quest, candidate: Candidate, count: int, eyes_m: Floats
    ) -> tuple[Floats, Bits]:
        """Only looks from a new spot count."""
        self._sources += [(quest, None)] * count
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
