"""One object, as its sightings add up."""

import math
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.graph.scene_graph import Node
from sgg_ros.graph.sighting import Sighting
from sgg_ros.graph.vocabulary import Kind, kind_of

POINTS = 128
_PRIOR_LOG_ODDS = -2.0
_MEMORY = 0.97
_MAX_CONFIDENCE = 0.999


@dataclass(eq=False)
class Track:
    """`points_m` is a (POINTS, 3) sample of all that was seen of it, so its parts add up to the whole."""

    id: int
    points_m: Floats
    box_m: Floats = field(default_factory=lambda: np.zeros((2, 3)))
    votes: dict[str, float] = field(default_factory=dict)
    colors: Counter[str] = field(default_factory=Counter)
    evidence: float = 0.0
    seen: int = 0
    seen_through: int = 0
    last_seen_s: float = -math.inf

    @classmethod
    def from_node(cls, node: Node) -> "Track":
        """A saved node, with the faces of its box for points."""
        cube = np.random.default_rng(0).uniform(-1, 1, (POINTS, 3))
        faces = cube / np.abs(cube).max(axis=1, keepdims=True)
        track = cls(node.id, node.position + faces * node.size / 2, votes={node.label: 5.0}, seen=5)
        confidence = min(max(node.confidence, 1 - _MAX_CONFIDENCE), _MAX_CONFIDENCE)
        track.evidence = math.log(confidence / (1 - confidence)) - _PRIOR_LOG_ODDS
        track.colors.update([node.attributes["color"]] if "color" in node.attributes else [])
        track.last_seen_s = node.last_seen_s
        track._measure()
        return track

    @property
    def label(self) -> str:
        return max(self.votes, key=self.votes.__getitem__)

    @property
    def kind(self) -> Kind:
        return kind_of(self.label)

    @property
    def confidence(self) -> float:
        """That it exists and has this label."""
        exists = 1 / (1 + math.exp(-_PRIOR_LOG_ODDS - self.evidence))
        return min(_MAX_CONFIDENCE, exists * self.votes[self.label] / sum(self.votes.values()))

    @property
    def is_gone(self) -> bool:
        return self.evidence < -1.5 or self.seen_through >= 3

    def hit(self, sighting: Sighting, stamp_s: float, random: np.random.Generator) -> None:
        self.seen += 1
        self.seen_through = 0
        self.last_seen_s = max(self.last_seen_s, stamp_s)
        self.evidence = _MEMORY * self.evidence + 1.8 * sighting.thing.score**3
        self._vote(dict(sighting.thing.scores))
        if color := sighting.thing.attributes.get("color"):
            self.colors[color] += 1
        self._blend(sighting.points_m, max(1 / self.seen, 0.03), random)

    def miss(self, chance: float, seen_through: bool) -> None:
        """It was in clear view and not detected, which the detector would have done with this `chance`."""
        self.evidence = _MEMORY**chance * self.evidence + math.log(1 - chance)
        self.seen_through = self.seen_through + 1 if seen_through else 0

    def absorb(self, other: "Track", random: np.random.Generator) -> None:
        self.seen += other.seen
        self.last_seen_s = max(self.last_seen_s, other.last_seen_s)
        self.evidence = max(self.evidence, other.evidence)
        self._vote(other.votes)
        self.colors += other.colors
        self._blend(other.points_m, other.seen / self.seen, random)

    def node(self) -> Node:
        low_m, high_m = self.box_m
        position, size = np.round([(low_m + high_m) / 2, high_m - low_m], 3).tolist()
        attributes = {"color": self.colors.most_common(1)[0][0]} if self.colors else {}
        confidence = round(self.confidence, 3)
        return Node(
            self.id,
            "object",
            self.label,
            tuple(position),
            tuple(size),
            confidence,
            self.last_seen_s,
            attributes,
        )

    def _vote(self, scores: dict[str, float]) -> None:
        for label, score in scores.items():
            self.votes[label] = self.votes.get(label, 0.0) + score**2

    def _blend(self, points_m: Floats, share: float, random: np.random.Generator) -> None:
        slots = random.permutation(POINTS)[: math.ceil(share * POINTS)]
        self.points_m[slots] = points_m[np.resize(random.permutation(len(points_m)), len(slots))]
        self._measure()

    def _measure(self) -> None:
        self.box_m = np.sort(self.points_m, axis=0)[[3, -4]]  # the outermost points are often strays
