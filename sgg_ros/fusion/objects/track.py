"""One object, as its sightings add up."""

import math
from bisect import bisect
from collections.abc import Mapping
from itertools import pairwise

from sgg_ros.arrays import Floats
from sgg_ros.fusion.loop_closure import NO_KEYFRAME
from sgg_ros.fusion.objects.appearance import SETTLED, Appearance
from sgg_ros.fusion.objects.existence import Existence
from sgg_ros.fusion.objects.label_votes import LabelVotes
from sgg_ros.fusion.objects.point_sample import Shape
from sgg_ros.graph.scene_graph import Node
from sgg_ros.graph.sighting import Sighting
from sgg_ros.graph.vocabulary import Kind

_SWAP_S = 1.0
_RESTORED_SIGHTINGS = 5
_SIZES = {"small": 0.45, "medium": 1.0, "large": 2.0}
_SIZE_LIMITS = [math.sqrt(lower * higher) for lower, higher in pairwise(_SIZES.values())]


class Track:
    """`apart` holds the ids of look-alikes that one frame has shown beside it.

    `extent_m` is the mean of its sightings' longest sides. It `is_found` if a search has confirmed it.
    """

    def __init__(self, id: int, label: str, keyframe: int = NO_KEYFRAME) -> None:
        self.id = id
        self.labels, self.shape = LabelVotes(label), Shape()
        self.existence, self.appearance = Existence(), Appearance()
        self.first_keyframe = self.last_keyframe = keyframe
        self.apart: set[int] = set()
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
        track.shape.restore(node, points_m, _RESTORED_SIGHTINGS)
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
        return self.shape.points_m

    @property
    def box_m(self) -> Floats:
        return self.shape.box_m

    @property
    def confidence(self) -> float:
        """That it is there and has this label."""
        return self.existence.probability * self.labels.share

    def was_unwatched(self, stamp_s: float) -> bool:
        return abs(stamp_s - self.existence.last_seen_s) >= _SWAP_S

    def blend(self, sighting: Sighting, keyframe: int) -> None:
        self.shape.blend(sighting, self.kind, keyframe, self.id)
        self.extent_m += (sighting.longest_m - self.extent_m) / self.shape.sightings

    def vouch(self, label: str, confidence: float) -> None:
        """Lend it the evidence that gives it this label and confidence. Later looks wear that off."""
        each = min((1 + confidence) / 2, 0.999)  # whose square is at least that
        self.labels.vouch(label, each)
        self.existence.vouch(each)

    def retract(self) -> None:
        """Take back what was lent."""
        self.labels.retract()
        self.existence.retract()

    def absorb(self, other: "Track") -> None:
        self.shape.absorb(other.shape, other.id)
        self.labels.absorb(other.labels)
        self.existence.absorb(other.existence)
        self.appearance.add(other.appearance.mean, other.appearance.weight)
        self._saved_attributes = {**other._saved_attributes, **self._saved_attributes}
        self.first_keyframe = min(self.first_keyframe, other.first_keyframe)
        self.last_keyframe = max(self.last_keyframe, other.last_keyframe)
        self.apart |= other.apart
        self.is_found |= other.is_found

    def node(self, noise_m: float, has_floor: bool) -> Node:
        """In a large graph, nearly all are as they were the last time."""
        seen = self.label, self.labels.color, self.confidence, self.existence.last_seen_s, self.shape.version
        state = self.id, seen, noise_m, has_floor
        if not self._last_node or self._last_node[0] != state:
            self._last_node = state, self._node(noise_m, has_floor)
        return self._last_node[1]

    def _node(self, noise_m: float, has_floor: bool) -> Node:
        shape, box_m, attributes = self.shape, self.box_m.copy(), dict(self._saved_attributes)
        if has_floor and self.kind.on_floor:
            box_m[0, 2] = 0  # legs are thin and often hidden
        if shape.sightings:
            attributes["size"] = self._size_name(box_m)
        if color := self.labels.color:
            attributes["color"] = color
        # One side of a thing says little of the other, and poses err alike from frame to frame.
        unseen_m = 0.25 * self.kind.rough_size_m / math.sqrt(shape.sightings + 1)
        sigma_m = shape.bearings.sigma_m if shape.bearings else math.hypot(noise_m / 2, unseen_m)
        return Node.around(
            self.id,
            "object",
            self.label,
            box_m,
            self.confidence,
            last_seen_s=self.existence.last_seen_s,
            attributes=attributes,
            uncertainty_m=round(math.hypot(sigma_m, shape.slack_m), 3),
        )

    def _size_name(self, box_m: Floats) -> str:
        """For its kind. Pose errors blur a small thing's box; one frame shows only part of a large one."""
        if not self.kind.size_m:
            return "medium"
        longest_m = max((box_m[1] - box_m[0]).tolist()) if self.kind.is_furniture else self.extent_m
        return list(_SIZES)[bisect(_SIZE_LIMITS, max(longest_m, 0.01) / self.kind.size_m)]
