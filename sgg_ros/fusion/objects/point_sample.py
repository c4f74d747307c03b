"""Where a track is: a sample of the points of all its sightings, so that its parts add up to the whole."""

import numpy as np
from scipy.spatial.distance import cdist

from sgg_ros.arrays import Floats, Ints, Mask
from sgg_ros.fusion.loop_closure import NO_KEYFRAME
from sgg_ros.fusion.objects.bearings import Bearings, Ray
from sgg_ros.graph.local_graph import POINTS_PER_OBJECT
from sgg_ros.graph.scene_graph import Node
from sgg_ros.graph.sighting import Sighting, resampled
from sgg_ros.graph.vocabulary import Kind

POINTS = 128  # the size of the sample; chosen
_FULL_WEIGHT = 21.0  # of all sightings, at which a new one still replaces six points; chosen
_ORDERS = np.array([np.random.default_rng(seed).permutation(POINTS) for seed in range(61)])  # fixed shuffles
_PICKS = _ORDERS % POINTS_PER_OBJECT  # the same shuffles, as indices of a sighting's points
_CUBE = np.random.default_rng(0).uniform(-0.5, 0.5, (POINTS, 3))  # the points of a thing of unknown shape


class PointSample:
    """A fixed number of points on one object, in the map frame.

    Each of the (POINTS, 3) `points_m` is anchored to its entry of `keyframes`. `sightings` counts those with
    depth; without any, it may be placed by `bearings`. `slack_m` is how far a correction of the poses may
    have left it out of place. `version` rises with each change. A `seed` varies which points are sampled.
    """

    def __init__(self) -> None:
        self.points_m: Floats = np.zeros((POINTS, 3))
        self.keyframes = np.full(POINTS, NO_KEYFRAME)
        self.box_m: Floats = np.zeros((2, 3))
        self.bearings: Bearings | None = None
        self.sightings = self.version = 0
        self.slack_m = self._weight = 0.0

    def restore(self, node: Node, points_m: Floats | None, sightings: int) -> None:
        if points_m is None:
            self.slack_m, points_m = node.uncertainty_m, node.position + _CUBE * node.size
        else:
            self.sightings = self._weight = sightings
        self._replace(np.arange(POINTS), resampled(points_m, POINTS), NO_KEYFRAME)

    def place(self, centre_m: Floats, size_m: Floats, keyframe: int) -> None:
        """Fill a box with the points, for a thing whose shape has not been measured."""
        self.slack_m = 0.0
        self._replace(_ORDERS[0], centre_m + _CUBE * size_m, keyframe)

    def aim(self, ray: Ray, kind: Kind, keyframe: int) -> None:
        """Take in a sighting without depth."""
        if not self.bearings or kind.moves:
            self.bearings = Bearings(ray)
        self.bearings.add(ray)
        self.place(self.bearings.centre_m, self.bearings.size_m(ray), keyframe)

    def blend(self, sighting: Sighting, kind: Kind, keyframe: int, seed: int, weight: float) -> None:
        """Take in a sighting with depth. Its share goes by its `weight`, except that old sightings fade."""
        if self.bearings or kind.moves or self.slack_m > 0.1:
            self.sightings, self._weight, self.bearings = 0, 0.0, None
        self.sightings, self.slack_m = self.sightings + 1, 0.0
        self._weight = min(self._weight + weight, max(self._weight, _FULL_WEIGHT))
        turn, count = (seed + self.sightings) % len(_ORDERS), int(POINTS * (weight / self._weight))
        self._replace(_ORDERS[turn, :count], sighting.points_m[_PICKS[turn - 1, :count]], keyframe)

    def move(self, points_m: Floats, slack_m: float, kind: Kind) -> None:
        """Take corrected points. Drop those that now lie apart: drift had laid a neighbour on this object."""
        self.points_m[:], self.slack_m, self.bearings = points_m, max(self.slack_m, slack_m), None
        reach_m = 0.05 + 0.8 * (kind.width_m or kind.size_m or np.inf)
        close = cdist(points_m[:, :2], points_m[:, :2]) < reach_m
        is_own = close[close.sum(axis=1).argmax()]
        own = np.resize(np.flatnonzero(is_own), POINTS - is_own.sum())
        self._replace(np.flatnonzero(~is_own), points_m[own], self.keyframes[own])

    def vacate(self, is_empty: Mask, sighting: Sighting, keyframe: int) -> None:
        """Replace the points that are now in empty space with the sighting's points."""
        slots = np.flatnonzero(is_empty)
        self._replace(slots, sighting.points_m[_PICKS[self.sightings % len(_PICKS), slots]], keyframe)

    def absorb(self, other: "PointSample", seed: int) -> None:
        if other.sightings:
            self.sightings, self.bearings = self.sightings + other.sightings, None
            self._weight += other._weight
            slots = _ORDERS[seed % len(_ORDERS), : round(POINTS * other._weight / self._weight)]
            self._replace(slots, other.points_m[slots], other.keyframes[slots])
        self.slack_m, self.version = min(self.slack_m, other.slack_m), self.version + 1

    def _replace(self, slots: Ints, points_m: Floats, keyframes: int | Ints) -> None:
        self.points_m[slots], self.keyframes[slots] = points_m, keyframes
        self.version += 1
        self.box_m = np.sort(self.points_m, axis=0)[3 :: POINTS - 7]  # the outermost points are often strays
