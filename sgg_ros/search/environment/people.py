"""Where people were lately seen, and how far the robot should keep from them."""

import itertools
import math
from dataclasses import dataclass
from functools import lru_cache
from threading import Lock

import numpy as np
from pydantic import Field, model_validator

from sgg_ros.arrays import Floats, Mask
from sgg_ros.graph.local_graph import LocalGraph
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.graph.sighting import sightings
from sgg_ros.graph.view import View
from sgg_ros.graph.vocabulary import common_name
from sgg_ros.sensing.poses import gap_to_box_m
from sgg_ros.settings import Settings

_MIN_SCORE = 0.5  # of a detection that counts as a person
_LOOMING = 1 / 3  # of the image's height, which someone without depth must fill to count as near
_UNPLACED_S = 2.0  # for which such a person counts: long enough to bridge a missed frame
_SAME_PLACE_M = 0.25  # between two sightings of one person
_SIZE_NOISE_M = 0.05  # by which two sightings of a whole person may differ in width
_SEEN_PAST_M = 0.3  # how far depth must reach past a person's box to show it empty
_LIMBS_M = 0.3  # that a sighting's few points may miss
_INSIDE = np.array(list(itertools.product((-0.25, 0, 0.25), repeat=3)))  # sample points, in box sides


class PeopleSettings(Settings):
    """How far the robot keeps from people, and how it slows near them."""

    clearance_m: float = Field(
        0.8, ge=0, le=2, description="Viewpoints are this far from people. Any nearer, the risk is high."
    )
    caution_m: float = Field(2.5, gt=0, le=10, description="The robot begins to slow this far from a person.")
    slowest_percent: float = Field(
        30.0, ge=10, le=100, description="Of Nav2's top speed, within the clearance; 100 never limits it."
    )
    memory_s: float = Field(
        10.0, ge=1, le=600, description="How long a person who is out of sight is taken to stay put."
    )

    @model_validator(mode="after")
    def _check_order(self) -> "PeopleSettings":
        if self.caution_m <= self.clearance_m:
            raise ValueError("caution_m must be more than clearance_m")
        return self

    def speed_percent(self, distance_m: float) -> float:
        """The speed allowed at this distance. It has no step, so the robot does not jerk at a boundary."""
        return float(np.interp(distance_m, [self.clearance_m, self.caution_m], [self.slowest_percent, 100]))


@dataclass(frozen=True, eq=False)
class Person:
    """A person as a box along the map's axes, and when they were seen, on the camera's clock."""

    centre_m: Floats
    size_m: Floats
    seen_s: float

    def gap_m(self, xy_m: Floats) -> Floats:
        return gap_to_box_m(xy_m, self.centre_m[:2], self.size_m[:2])

    def replaces(self, earlier: "Person") -> bool:
        """A glimpse of a shoulder at the picture's edge must not replace the whole person."""
        is_whole = bool((self.size_m[:2] > earlier.size_m[:2] - _SIZE_NOISE_M).all())
        return is_whole and math.dist(self.centre_m, earlier.centre_m) <= _SAME_PLACE_M

    def has_left(self, view: View) -> bool:
        free_m = view.free_behind_m(self.centre_m + _INSIDE * self.size_m)
        free_m = free_m[np.isfinite(free_m)]
        is_newer = view.graph.stamp_s > self.seen_s
        return is_newer and len(free_m) >= len(_INSIDE) / 3 and bool(free_m.min() > _SEEN_PAST_M)


class People:
    """The people near the robot. Several threads may update and ask it.

    One sighting is enough, since someone who walks past is gone before fusion is sure of them.
    """

    def __init__(self, settings: PeopleSettings | None = None) -> None:
        self.settings = settings or PeopleSettings()
        self.present: tuple[Person, ...] = ()
        self._unplaced_s = -math.inf
        self.has_unplaced = False  # someone who looms in a frame has no depth, as when too near for it
        self._lock = Lock()

    def update(self, view: View, graph: SceneGraph | None = None) -> None:
        """Take in a view. The graph may lag, so its people count as of when they were last seen."""
        known = [
            Person(np.array(node.position), np.array(node.size), node.last_seen_s)
            for node in (graph.objects if graph else ())
            if _is_person(node.label)
        ]
        with self._lock:
            everyone = [*people_in(view), *self.present, *known]
            present: list[Person] = []
            for person in sorted(everyone, key=lambda each: -each.seen_s):
                is_recent = abs(view.graph.stamp_s - person.seen_s) <= self.settings.memory_s
                is_new = not any(newer.replaces(person) for newer in present)
                if is_recent and is_new and not person.has_left(view):
                    present.append(person)
            self.present = tuple(present)
            if _looms_without_depth(view.graph):
                self._unplaced_s = view.graph.stamp_s
            self.has_unplaced = abs(view.graph.stamp_s - self._unplaced_s) <= _UNPLACED_S

    def nearest(self, xy_m: Floats) -> Person | None:
        return min(self.present, key=lambda person: float(person.gap_m(xy_m)), default=None)

    def crowd(self, xy_m: Floats, radius_m: float) -> Mask:
        """Whether a robot at each of the (..., 2) points would be within the clearance of anyone."""
        is_near = np.zeros(xy_m.shape[:-1], bool)
        for person in self.present:
            is_near |= person.gap_m(xy_m) < radius_m + self.settings.clearance_m
        return is_near


def people_in(view: View) -> list[Person]:
    """The people in a view, without the faces in pictures, which are too small or too high up."""
    if not any(_is_person(thing.label) for thing in view.graph.objects):
        return []
    return [
        Person(seen.centre_m, np.ptp(seen.box_m, axis=0), view.graph.stamp_s)
        for seen in sightings(view)
        if _is_person(seen.label) and seen.score >= _MIN_SCORE
    ]


def _looms_without_depth(graph: LocalGraph) -> bool:
    return any(
        _is_person(thing.label)
        and thing.score >= _MIN_SCORE
        and not thing.has_depth
        and thing.box[3] - thing.box[1] > _LOOMING * graph.camera.height
        for thing in graph.objects
    )


def shows_people(view: View) -> Mask:
    """(rows, columns): the points of the view's cloud that are on a person."""
    is_on = np.zeros(view.cloud_m.shape[:2], bool)
    for person in people_in(view):
        is_on |= person.gap_m(view.cloud_m[..., :2]) < _LIMBS_M
    return is_on


@lru_cache(maxsize=1024)
def _is_person(label: str) -> bool:
    return common_name(label) == "person"
