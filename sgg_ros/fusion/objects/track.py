"""The track of one object: what all its sightings add up to."""

import math
from bisect import bisect
from collections.abc import Mapping
from itertools import pairwise

from sgg_ros.arrays import Floats
from sgg_ros.fusion.loop_closure import NO_KEYFRAME
from sgg_ros.fusion.objects.appearance import SETTLED, Appearance
from sgg_ros.fusion.objects.existence import Existence
from sgg_ros.fusion.objects.label_votes import LabelVotes
from sgg_ros.fusion.objects.point_sample import PointSample
from sgg_ros.graph.local_graph import LocalObject
from sgg_ros.graph.scene_graph import Node
from sgg_ros.graph.sighting import Sighting
from sgg_ros.graph.view import View
from sgg_ros.graph.vocabulary import Kind, kind_of

_SWAP_S = 1.0  # a thing that is unseen for this long may have been swapped for another; estimate
_RESTORED_SIGHTINGS = 5  # the weight of a node from a saved graph, in sightings; chosen
_SIZES = {"small": 0.45, "medium": 1.0, "large": 2.0}  # times the usual size of the kind; chosen
_SIZE_LIMITS = [math.sqrt(lower * higher) for lower, higher in pairwise(_SIZES.values())]


class Track:
    """One object: its label votes, a sample of its points, its existence and its appearance.

    `distinct_from` holds the ids of similar tracks that one image has shown beside it. `extent_m` is the mean
    of its sightings' longest sides. It `is_found` if a search has confirmed it.
    """

    def __init__(self, id: int, label: str, keyframe: int = NO_KEYFRAME) -> None:
        self.id = id
        self.labels, self.sample = LabelVotes(label), PointSample()
        self.existence, self.appearance = Existence(), Appearance()
        self.first_keyframe = self.last_keyframe = keyframe
        self.distinct_from: set[int] = set()
        self.extent_m = 0.0
        self.is_found = False
        self._saved_attributes: Mapping[str, str] = {}
        self._last_node: tuple[object, Node] | None = None

    @classmethod
    def from_node(cls, node: Node, points_m: Floats | None, embedding: Floats | None = None) -> "Track":
        track = cls(node.id, node.label)
        track.appearance.add(embedding, SETTLED)
        for _ in range(_RESTORED_SIGHTINGS):
            track.labels.vote({node.label: 1.0}, node.attributes.get("color"))
        track.existence = Existence.restored(node.confidence, node.last_seen_s, _RESTORED_SIGHTINGS)
        track.sample.restore(node, points_m, _RESTORED_SIGHTINGS)
        track.extent_m = (track.kind.size_m or 0) * _SIZES.get(node.attributes.get("size", ""), 1)
        track._saved_attributes = node.attributes
        return track

    @property
    def label(self) -> str:
        return self.labels.label

    @property
    def kind(self) -> Kind:
        return self.labels.kind

    @property
    def points_m(self) -> Floats:
        return self.sample.points_m

    @property
    def box_m(self) -> Floats:
        return self.sample.box_m

    @property
    def confidence(self) -> float:
        """The probability that the object is there and has this label."""
        return self.existence.probability * self.labels.share

    @property
    def tolerance_m(self) -> float:
        """How far a sighting's points may be from the track's own, apart from sensor noise."""
        sigma_m = self.sample.bearings.sigma_m if self.sample.bearings else 0
        return 0.05 * self.kind.rough_size_m + self.sample.slack_m + sigma_m

    def was_unwatched(self, stamp_s: float) -> bool:
        return abs(stamp_s - self.existence.last_seen_s) >= _SWAP_S

    def hit(self, thing: LocalObject, view: View, keyframe: int, longest_m: float | None = None) -> bool:
        """Count a detection, whose size is known if it has depth. Returns whether it is from a new spot."""
        if self.appearance.see(thing):
            self.last_keyframe = keyframe
        self.labels.vote(thing.scores, thing.attributes.get("color"), longest_m)
        fit = 1.0 if longest_m is None else kind_of(thing.label).size_fit(longest_m)
        return self.existence.hit(thing.score, fit, tuple(view.eye_m.tolist()), view.graph.stamp_s)

    def blend(self, sighting: Sighting, keyframe: int) -> None:
        self.sample.blend(sighting, self.kind, keyframe, self.id)
        self.extent_m += (sighting.longest_m - self.extent_m) / self.sample.sightings

    def vouch(self, label: str, confidence: float) -> None:
        """Add the evidence that gives the track this label and confidence. Later misses can undo it."""
        each = min((1 + confidence) / 2, 0.999)  # the square of this is at least `confidence`
        self.labels.vouch(label, each)
        self.existence.vouch(each)

    def retract(self) -> None:
        """Remove the evidence that `vouch` added."""
        self.is_found = False
        self.labels.retract()
        self.existence.retract()

    def absorb(self, other: "Track") -> None:
        self.sample.absorb(other.sample, other.id)
        self.labels.absorb(other.labels)
        self.existence.absorb(other.existence)
        self.appearance.add(other.appearance.mean, other.appearance.weight)
        self._saved_attributes = {**other._saved_attributes, **self._saved_attributes}
        self.first_keyframe = min(self.first_keyframe, other.first_keyframe)
        self.last_keyframe = max(self.last_keyframe, other.last_keyframe)
        self.distinct_from |= other.distinct_from
        self.is_found |= other.is_found

    def node(self, noise_m: float, has_floor: bool) -> Node:
        """The track as a node. It is cached, since few tracks of a large graph change between calls."""
        seen = self.label, self.labels.color, self.confidence, self.existence.last_seen_s, self.sample.version
        state = self.id, seen, noise_m, has_floor
        if not self._last_node or self._last_node[0] != state:
            self._last_node = state, self._node(noise_m, has_floor)
        return self._last_node[1]

    def _node(self, noise_m: float, has_floor: bool) -> Node:
        sample, box_m, attributes = self.sample, self.box_m.copy(), dict(self._saved_attributes)
        if has_floor and self.kind.on_floor:
            box_m[0, 2] = 0  # legs are thin and often hidden
        if sample.sightings:
            attributes["size"] = self._size_name(box_m)
        if color := self.labels.color:
            attributes["color"] = color
        # The far side of the thing may be unseen, and pose errors do not average out over frames.
        unseen_m = 0.25 * self.kind.rough_size_m / math.sqrt(sample.sightings + 1)
        sigma_m = sample.bearings.sigma_m if sample.bearings else math.hypot(noise_m / 2, unseen_m)
        return Node.around(
            self.id,
            "object",
            self.label,
            box_m,
            self.confidence,
            last_seen_s=self.existence.last_seen_s,
            attributes=attributes,
            uncertainty_m=round(math.hypot(sigma_m, sample.slack_m), 3),
        )

    def _size_name(self, box_m: Floats) -> str:
        """Small, medium or large for its kind. Small things go by `extent_m`: pose errors blur a box."""
        if not self.kind.size_m:
            return "medium"
        longest_m = max((box_m[1] - box_m[0]).tolist()) if self.kind.is_furniture else self.extent_m
        return list(_SIZES)[bisect(_SIZE_LIMITS, max(longest_m, 0.01) / self.kind.size_m)]
