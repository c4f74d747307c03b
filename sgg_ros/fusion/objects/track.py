"""The track of one object: what all its sightings add up to."""

import math
from bisect import bisect
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.fusion.loop_closure import NO_KEYFRAME, Correction
from sgg_ros.fusion.objects.appearance import SETTLED, Appearance
from sgg_ros.fusion.objects.existence import Existence, is_late
from sgg_ros.fusion.objects.label_votes import LabelVotes
from sgg_ros.fusion.objects.point_sample import PointSample
from sgg_ros.fusion.objects.second_opinions import SecondOpinions
from sgg_ros.graph.detection_model import evidence_of, quick_score
from sgg_ros.graph.local_graph import LocalObject
from sgg_ros.graph.scene_graph import Node, SceneGraph, Vector
from sgg_ros.graph.sighting import Sighting
from sgg_ros.graph.view import View
from sgg_ros.graph.vocabulary import Kind, is_person, kind_of

_UNCHECKED = 0.2  # the weight of the points of a sighting whose check is due; tuned on generated homes
_SWAP_S = 1.0  # a thing that is unseen for this long may have been swapped for another; estimate
_RESTORED_SIGHTINGS = 5  # the weight of a node from a saved graph, in sightings; chosen
_SIZES = {"small": 0.45, "medium": 1.0, "large": 2.0}  # times the usual size of the kind; chosen
_SIZE_LIMITS = [math.sqrt(lower * higher) for lower, higher in pairwise(_SIZES.values())]


class Viewpoint(NamedTuple):
    """Where a camera stood, and the keyframe with which that place is corrected."""

    xy_m: tuple[float, float]
    keyframe: int


class Track:
    """One object: its label votes, a sample of its points, its existence and its appearance.

    `distinct_from` holds the ids of similar tracks that one image has shown beside it. `extent_m` is the mean
    of its sightings' longest sides. `furthest_m` is the longest range at which it was detected. It
    `is_found` if a search has confirmed it.
    """

    def __init__(self, id: int, label: str, keyframe: int = NO_KEYFRAME) -> None:
        self.id = id
        self.labels, self.sample = LabelVotes(label), PointSample()
        self.existence, self.appearance, self.opinions = Existence(), Appearance(), SecondOpinions()
        self.first_keyframe = self.last_keyframe = keyframe
        self.distinct_from: set[int] = set()
        self.extent_m = self.furthest_m = 0.0
        self.viewpoint: Viewpoint | None = None
        self.is_found = False
        self._saved_attributes: Mapping[str, str] = {}
        self._last_node: tuple[object, Node] | None = None

    @classmethod
    def from_node(cls, node: Node, saved: SceneGraph, is_listed: bool = True) -> "Track":
        track, sightings = cls(node.id, node.label), _RESTORED_SIGHTINGS if is_listed else 1
        track.appearance.add(saved.embeddings.get(node.id), SETTLED)
        for _ in range(sightings):
            track.labels.vote({node.label: 1.0}, node.attributes.get("color"))
        track.existence = Existence.restored(node.confidence, node.last_seen_s, sightings)
        track.opinions = SecondOpinions.restored(node, saved.word_vectors.get(node.id), track.existence)
        track.sample.restore(node, saved.points_m.get(node.id), sightings)
        track.extent_m = (track.kind.size_m or 0) * _SIZES.get(node.attributes.get("size", ""), 1)
        track._saved_attributes = node.attributes
        if node.approach:
            track.viewpoint = Viewpoint(node.approach[:2], NO_KEYFRAME)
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
        if self.is_found or is_person(self.label) or not self.opinions.judge(self.label):
            return self.existence.probability * self.labels.share
        return self.opinions.confidence(self.label, self.existence)

    @property
    def tolerance_m(self) -> float:
        """How far a sighting's points may be from the track's own, apart from sensor noise."""
        sigma_m = self.sample.bearings.sigma_m if self.sample.bearings else 0
        return 0.05 * self.kind.rough_size_m + self.sample.slack_m + sigma_m

    def was_unwatched(self, stamp_s: float) -> bool:
        return abs(stamp_s - self.existence.last_seen_s) >= _SWAP_S

    def hit(self, thing: LocalObject, view: View, keyframe: int, longest_m: float | None = None) -> bool:
        """Count a detection, whose size is known if it has depth. Returns whether it is from a new spot."""
        had_opinions = bool(self.opinions.weight)
        if self.appearance.see(thing):
            self.last_keyframe = keyframe
        self.opinions.see(thing)
        if thing.check == "done" and self.opinions.is_due and not had_opinions:
            self.labels.discount()
        if thing.check != "due" or not had_opinions:
            self.labels.vote(thing.scores, thing.attributes.get("color"), longest_m)
        if view.graph.is_surveyed and is_late(view.graph.stamp_s, self.existence.last_seen_s):
            return True  # the quick path has counted the looks since then
        fit = 1.0 if longest_m is None else kind_of(thing.label).size_fit(longest_m)
        evidence = fit * evidence_of(quick_score(thing, thing.label))
        return self.existence.hit(evidence, tuple(view.eye_m.tolist()), view.graph.stamp_s)

    def blend(self, sighting: Sighting, keyframe: int) -> None:
        # A box that scores low is often loose, and takes in the wall behind the thing.
        weight = {"none": 1.0, "due": _UNCHECKED, "done": max(sighting.score**3, 1e-6)}[sighting.thing.check]
        self.sample.blend(sighting, self.kind, keyframe, self.id, weight)
        self.extent_m += (sighting.longest_m - self.extent_m) / self.sample.sightings
        self.furthest_m = max(self.furthest_m, sighting.range_m)

    def note_viewpoint(self, viewpoint: Viewpoint | None) -> None:
        """Keep the nearer of this one and the one so far."""
        (x0_m, y0_m, _), (x1_m, y1_m, _) = self.box_m.tolist()
        centre_m, known = ((x0_m + x1_m) / 2, (y0_m + y1_m) / 2), filter(None, (self.viewpoint, viewpoint))
        self.viewpoint = min(known, key=lambda each: math.dist(each.xy_m, centre_m), default=None)

    def correct_viewpoint(self, correction: Correction) -> None:
        if old := self.viewpoint:
            (moved_m,), _ = correction.apply(np.array([[*old.xy_m, 0]]), np.array([old.keyframe]))
            self.viewpoint = old._replace(xy_m=tuple(moved_m[:2].tolist()))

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
        self.opinions.absorb(other.opinions)
        self.note_viewpoint(other.viewpoint)
        self.furthest_m = max(self.furthest_m, other.furthest_m)
        self.appearance.add(other.appearance.mean, other.appearance.weight)
        self._saved_attributes = {**other._saved_attributes, **self._saved_attributes}
        self.first_keyframe = min(self.first_keyframe, other.first_keyframe)
        self.last_keyframe = max(self.last_keyframe, other.last_keyframe)
        self.distinct_from |= other.distinct_from
        self.is_found |= other.is_found

    def node(self, noise_m: float, has_floor: bool) -> Node:
        """The track as a node. It is cached, since few tracks of a large graph change between calls."""
        seen = self.label, self.labels.color, self.confidence, self.existence.last_seen_s, self.sample.version
        state = self.id, seen, self.viewpoint, noise_m, has_floor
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
            approach=self._approach(box_m),
        )

    def _approach(self, box_m: Floats) -> Vector | None:
        if not self.viewpoint:
            return None
        (x_m, y_m), (to_x_m, to_y_m, _) = self.viewpoint.xy_m, box_m.mean(axis=0).tolist()
        return round(x_m, 3), round(y_m, 3), round(math.atan2(to_y_m - y_m, to_x_m - x_m), 3)

    def _size_name(self, box_m: Floats) -> str:
        """Small, medium or large for its kind. Small things go by `extent_m`: pose errors blur a box."""
        if not self.kind.size_m:
            return "medium"
        longest_m = max((box_m[1] - box_m[0]).tolist()) if self.kind.is_furniture else self.extent_m
        return list(_SIZES)[bisect(_SIZE_LIMITS, max(longest_m, 0.01) / self.kind.size_m)]
