"""One object, as its sightings add up."""

import math
from collections import Counter
from collections.abc import Mapping

import numpy as np
from scipy.spatial.distance import cdist

from sgg_ros.arrays import Floats, Ints, Mask
from sgg_ros.fusion.appearance import SETTLED, Appearance
from sgg_ros.fusion.bearings import Bearings
from sgg_ros.fusion.existence import Existence
from sgg_ros.graph.local_graph import POINTS_PER_OBJECT
from sgg_ros.graph.scene_graph import Node
from sgg_ros.graph.sighting import Sighting, resampled
from sgg_ros.graph.vocabulary import kind_of

POINTS = 128
NO_KEYFRAME = -1
_MIN_NEW_POINTS = 6
_FIRM_SCORE, _SETTLED_VOTES, _SETTLED_SHARE = 0.8, 2.0, 0.8
_SWAP_S = 1.0
_ORDERS = np.array([np.random.default_rng(seed).permutation(POINTS) for seed in range(61)])
_PICKS = _ORDERS % POINTS_PER_OBJECT
_CUBE = np.random.default_rng(0).uniform(-0.5, 0.5, (POINTS, 3))
_RESTORED_SIGHTINGS = 5
_SIZES = {"small": 0.45, "medium": 1.0, "large": 2.0}


class Track:
    """`points_m` is a (POINTS, 3) sample of all that was seen of it, so its parts add up to the whole.

    Each point is anchored to its entry of `keyframes`. `slack_m` is how far a correction of the poses may
    have left it out of place. `apart` holds the ids of look-alikes that one frame has shown beside it.
    """

    def __init__(self, id: int, label: str, keyframe: int = NO_KEYFRAME) -> None:
        self.id, self.label, self.kind = id, label, kind_of(label)
        self.points_m: Floats = np.zeros((POINTS, 3))
        self.keyframes = np.full(POINTS, NO_KEYFRAME)
        self.box_m: Floats = np.zeros((2, 3))
        self.votes: dict[str, float] = {}
        self.colors: Counter[str] = Counter()
        self.existence = Existence()
        self.appearance = Appearance()
        self.first_keyframe = self.last_keyframe = keyframe
        self.bearings: Bearings | None = None
        self.apart: set[int] = set()
        self.slack_m = 0.0
        self.shapes = 0
        self.extent_m = 0.0
        self._dissent = 0
        self._saved_attributes: Mapping[str, str] = {}

    @classmethod
    def from_node(cls, node: Node, points_m: Floats | None, embedding: Floats | None = None) -> "Track":
        track = cls(node.id, node.label)
        track.appearance.add(embedding, SETTLED)
        track.points_m[:] = (
            node.position + _CUBE * node.size if points_m is None else resampled(points_m, POINTS)
        )
        for _ in range(_RESTORED_SIGHTINGS):
            track.vote({node.label: 1.0}, node.attributes.get("color"))
        track.existence = Existence.restored(node.confidence, node.last_seen_s, _RESTORED_SIGHTINGS)
        track.shapes = 0 if points_m is None else _RESTORED_SIGHTINGS
        track.slack_m = node.uncertainty_m if points_m is None else 0.0
        track._saved_attributes = node.attributes
        track.extent_m = (track.kind.size_m or 0) * _SIZES.get(node.attributes.get("size", ""), 1)
        track.measure()
        return track

    @property
    def confidence(self) -> float:
        """That it is there and has this label."""
        return self.existence.probability * self._label_share

    @property
    def _label_share(self) -> float:
        return self.votes[self.label] / sum(self.votes.values())

    @property
    def _is_settled(self) -> bool:
        return self.votes.get(self.label, 0) > _SETTLED_VOTES and self._label_share > _SETTLED_SHARE

    @property
    def color(self) -> str | None:
        return max(self.colors, key=self.colors.__getitem__, default=None)

    def vote(self, scores: Mapping[str, float], color: str | None, longest_m: float | None = None) -> None:
        """The measured size has a say: an apple and a ball may look alike, but are not as large."""
        for label, score in scores.items():
            fit = kind_of(label).size_fit(longest_m) if longest_m else 1.0
            self.votes[label] = self.votes.get(label, 0.0) + fit * score**3 + 1e-9
        self._elect()
        if color:
            self.colors[color] += 1

    def was_unwatched(self, stamp_s: float) -> bool:
        return abs(stamp_s - self.existence.last_seen_s) >= _SWAP_S

    def allow_for_swap(self, scores: Mapping[str, float], stamp_s: float) -> None:
        """Two firm detections against a settled label, after a gap: something else was put in its place."""
        was_unwatched = self.was_unwatched(stamp_s)
        if self.label in scores or self.kind.is_furniture:
            self._dissent = 0
        elif max(scores.values()) > _FIRM_SCORE and (self._dissent or (was_unwatched and self._is_settled)):
            self._dissent += 1
            if self._dissent == 2:
                self.votes, self.colors = {self.label: min(self.votes[self.label], 0.5)}, Counter()

    def blend(self, points_m: Floats, extent_m: float, keyframe: int) -> None:
        """Take in a sighting's points. Each sighting has an equal share, except that old ones fade."""
        if self.bearings or self.kind.moves or self.slack_m > 0.1:
            self.shapes, self.bearings = 0, None
        self.shapes, self.slack_m = self.shapes + 1, 0.0
        self.extent_m += (extent_m - self.extent_m) / self.shapes
        turn, count = (self.id + self.shapes) % len(_ORDERS), max(POINTS // self.shapes, _MIN_NEW_POINTS)
        self._replace(_ORDERS[turn, :count], points_m[_PICKS[turn - 1, :count]], keyframe)

    def move(self, points_m: Floats, slack_m: float) -> None:
        """To corrected points. Those that now lie apart were a neighbour's, mistaken for it under drift."""
        self.points_m[:], self.slack_m, self.bearings = points_m, max(self.slack_m, slack_m), None
        reach_m = 0.05 + 0.8 * (self.kind.width_m or self.kind.size_m or math.inf)
        close = cdist(points_m[:, :2], points_m[:, :2]) < reach_m
        is_own = close[close.sum(axis=1).argmax()]
        own = np.resize(np.flatnonzero(is_own), POINTS - is_own.sum())
        self._replace(np.flatnonzero(~is_own), points_m[own], self.keyframes[own])

    def vacate(self, is_empty: Mask, sighting: Sighting, keyframe: int) -> None:
        """It has been shifted: its points that are now in thin air go to where it is seen."""
        outside_m = np.maximum(sighting.box_m[0] - self.points_m, self.points_m - sighting.box_m[1]).max(
            axis=1
        )
        slots = np.flatnonzero(is_empty & (outside_m > 0.05 + 0.05 * self.kind.rough_size_m))
        self._replace(slots, sighting.points_m[_PICKS[self.shapes % len(_PICKS), slots]], keyframe)

    def place(self, centre_m: Floats, size_m: Floats, keyframe: int) -> None:
        """For a thing whose shape has not been measured."""
        self.slack_m = 0.0
        self._replace(_ORDERS[0], centre_m + _CUBE * size_m, keyframe)

    def absorb(self, other: "Track") -> None:
        if other.shapes:
            count = POINTS if not self.shapes else round(POINTS * other.shapes / (self.shapes + other.shapes))
            slots = _ORDERS[other.id % len(_ORDERS), :count]
            self._replace(slots, other.points_m[slots], other.keyframes[slots])
            self.shapes, self.bearings = self.shapes + other.shapes, None
        for label, votes in other.votes.items():
            self.votes[label] = self.votes.get(label, 0.0) + votes
        self._elect()
        self.colors += other.colors
        self._saved_attributes = {**other._saved_attributes, **self._saved_attributes}
        self.appearance.add(other.appearance.mean, other.appearance.weight)
        self.first_keyframe = min(self.first_keyframe, other.first_keyframe)
        self.last_keyframe = max(self.last_keyframe, other.last_keyframe)
        self.apart |= other.apart
        self.slack_m = min(self.slack_m, other.slack_m)
        self.existence.absorb(other.existence)

    def measure(self) -> None:
        self.box_m = np.sort(self.points_m, axis=0)[3 :: POINTS - 7]  # the outermost points are often strays

    def node(self, noise_m: float, has_floor: bool) -> Node:
        box_m = self.box_m.copy()
        if has_floor and self.kind.on_floor:
            box_m[0, 2] = 0  # legs are thin and often hidden
        # One side of a thing says little of the other, and poses err alike from frame to frame.
        uncertainty_m = math.hypot(noise_m / 2, 0.25 * self.kind.rough_size_m / math.sqrt(self.shapes + 1))
        attributes = {**self._saved_attributes, **({"size": self._size_name(box_m)} if self.shapes else {})}
        return Node.around(
            self.id,
            "object",
            self.label,
            box_m,
            self.confidence,
            last_seen_s=self.existence.last_seen_s,
            attributes=attributes | ({"color": self.color} if self.color else {}),
            uncertainty_m=round(
                math.hypot(self.bearings.sigma_m if self.bearings else uncertainty_m, self.slack_m), 3
            ),
        )

    def _size_name(self, box_m: Floats) -> str:
        """For its kind. Pose errors blur a small thing's box; one frame shows only part of a large one."""
        longest_m = (box_m[1] - box_m[0]).max() if self.kind.is_furniture else self.extent_m
        ratio = max(longest_m, 0.01) / self.kind.size_m if self.kind.size_m else 1
        return min(_SIZES, key=lambda name: abs(math.log(ratio / _SIZES[name])))

    def _elect(self) -> None:
        self.label = max(self.votes, key=self.votes.__getitem__)
        for whole in kind_of(self.label).part_of:  # a laptop's keyboard may be detected more often than it is
            if self.votes.get(whole, 0) > 0.25 * self.votes[self.label]:
                self.votes[whole] += self.votes.pop(self.label)
                self.label = whole
        self.kind = kind_of(self.label)

    def _replace(self, slots: Ints, points_m: Floats, keyframes: int | Ints) -> None:
        self.points_m[slots], self.keyframes[slots] = points_m, keyframes
        self.measure()
