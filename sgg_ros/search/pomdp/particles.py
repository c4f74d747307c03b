"""Draws from the beliefs: where the target may be, and which looks would show it there."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from sgg_ros.arrays import Bits, Floats, Mask
from sgg_ros.search.belief import Quest
from sgg_ros.search.belief.hypotheses import VIEWPOINTS_APART_M, Candidate
from sgg_ros.search.environment.frontiers import Frontiers
from sgg_ros.search.environment.place_grid import LAYERS
from sgg_ros.search.pomdp.problem import Look
from sgg_ros.search.pomdp.routes import ONWARD
from sgg_ros.search.viewpoints.lattice import Viewpoints
from sgg_ros.search.viewpoints.visibility import Viewshed

SIGHTED = "something like it was seen here"
UNEXPLORED = "may be in what is not yet mapped"
_WORDS, _MOST_WORDS = 12, 48  # of 64 scenarios each, in a home and in a large building
_POSITIONS_A_WORD = 32
_AT_A_FRONTIER = 0.5  # the worth of getting there, against a find: the search beyond is yet to come
_URGENCY = 1000.0  # as the effort runs out, since "not found" has to wait for even the least frontier
_A_PLACE = 4  # scenarios, which share its lines of sight
_GOLDEN = 0.6180339887


class Scenarios:
    """Those of one decision. After `draw`, `points_m`, `shows` and `doubt` are as in `Decision`.

    `eyes_m` stand for the viewpoints' positions, from which the robot may stop `slack_m` away.
    """

    def __init__(
        self,
        viewpoints: Viewpoints,
        viewshed: Viewshed,
        eyes_m: Floats,
        slack_m: float,
        taken: Collection[Look],
    ) -> None:
        self._viewpoints, self._viewshed, self._eyes_m = viewpoints, viewshed, eyes_m
        self._slack_m, self._taken = slack_m, taken
        self._sources: list[tuple[Quest, int | str]] = []
        self.points_m: Floats = np.zeros((0, 3))
        self.shows: Bits = np.zeros((*viewpoints.unseen.shape, 0), np.uint64)
        self.doubt = 0.0

    def draw(self, quests: Sequence[Quest], frontiers: Frontiers, is_open: Mask) -> None:
        """Among the places, at the candidates, and past the points of `frontiers` that are open."""
        # A candidate's odds are against all else, of which the places are the part that can be found.
        parts: list[tuple[Quest, Candidate | None, float]] = []
        beyond = []
        for quest in quests:
            posterior = quest.posterior
            if (weights := quest.beyond[is_open]).any():
                worth = _AT_A_FRONTIER * _URGENCY ** max(2 * quest.spent - 1, 0)
                beyond.append((quest, weights * worth * posterior.unexplored / quest.beyond.sum()))
            if not quest.is_searched and posterior.places.any():
                parts.append((quest, None, float(posterior.places.sum())))
            parts += [(quest, candidate, np.exp(min(candidate.log_odds, 2))) for candidate in quest.doubtful]
        total = sum(odds for _, _, odds in parts) + sum(weights.sum() for _, weights in beyond)
        words = min(max(len(self._eyes_m) // _POSITIONS_A_WORD, _WORDS), _MOST_WORDS)
        for quest, candidate, odds in parts:
            count = 64 * max(1, round(words * odds / total))
            points_m, shows = (
                self._at_candidate(quest, candidate, count) if candidate else self._among_places(quest, count)
            )
            shows[self._viewpoints.barred] = 0
            if candidate:
                self.doubt += odds / total * shows.any()
            self._add(points_m, shows)
        for quest, weights in beyond:
            count = math.ceil(64 * words * weights.sum() / total)
            self._add(*self._past(quest, frontiers.where(is_open), weights, count))

    def reason(self, scenario: int) -> str:
        """Why the target might be where this one has it."""
        quest, place = self._sources[scenario]
        why = place if isinstance(place, str) else quest.reason(*divmod(place, LAYERS))
        return f"{quest.wanted.text}: {why}"

    def _add(self, points_m: Floats, shows: Bits) -> None:
        self.shows = np.concatenate([self.shows, shows], axis=2) if len(self.points_m) else shows
        self.points_m = np.vstack([self.points_m, points_m])

    def _among_places(self, quest: Quest, count: int) -> tuple[Floats, Bits]:
        """Drawn at even steps and with fixed luck, so that plans do not change by chance."""
        cumulative, steps = np.cumsum(quest.posterior.places), np.arange(count) + 0.5
        places = np.searchsorted(
            cumulative, (steps // _A_PLACE + 0.5) / -(-count // _A_PLACE) * cumulative[-1]
        )
        self._sources += [(quest, place) for place in places.tolist()]
        points_m = quest.prior.terrain.points_m.reshape(-1, 3)[places]
        reach_m = quest.belief.sensor.reach_m(quest.belief.strength.flat[places], steps * _GOLDEN % 1)
        return points_m, self._viewshed.shows(points_m, reach_m, self._eyes_m)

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

    def _at_candidate(self, quest: Quest, candidate: Candidate, count: int) -> tuple[Floats, Bits]:
        """Only looks from a new spot count."""
        self._sources += [(quest, SIGHTED)] * count
        luck = (np.arange(count) + 0.5) / count
        reach_m = quest.belief.candidates.sensor_for(candidate).reach_m(np.zeros(count), luck)
        spots_m = np.array([look.eye_m[:2] for look in candidate.looks]).reshape(-1, 2)
        is_new = (
            np.linalg.norm(self._eyes_m[:, None] - spots_m, axis=2).min(axis=1, initial=np.inf)
            > VIEWPOINTS_APART_M + self._slack_m
        )
        points_m = np.tile(candidate.front_m, (count, 1))
        return points_m, self._viewshed.shows(
            points_m, reach_m, self._eyes_m, self._viewpoints.unseen & is_new[:, None]
        )
