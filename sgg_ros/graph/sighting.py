"""A view's objects in the map frame, less those that 3D geometry shows to be mistakes."""

from dataclasses import dataclass

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.graph.local_graph import POINTS_PER_OBJECT, LocalObject
from sgg_ros.graph.view import View
from sgg_ros.graph.vocabulary import Kind, kind_of
from sgg_ros.sensing.poses import transform

_REACH = 0.85  # how far a thing's points lie from its middle, as a share of its usual width; chosen


@dataclass(eq=False, slots=True)
class Sighting:
    """One detection in the map frame, with its (POINTS_PER_OBJECT, 3) points and (2, 3) box corners."""

    thing: LocalObject
    label: str
    score: float
    points_m: Floats
    box_m: Floats
    longest_m: float
    range_m: float

    @property
    def centre_m(self) -> Floats:
        return np.asarray(self.box_m.mean(axis=0))


def sightings(view: View, has_floor: bool = True, with_unnamed: bool = False) -> list[Sighting]:
    """The plausible sightings among the objects with depth. `has_floor` says that the floor is at z = 0."""
    things = [thing for thing in view.graph.objects + view.graph.unnamed * with_unnamed if thing.has_depth]
    if not things:
        return []
    local_m = np.array([resampled(thing.points_m, POINTS_PER_OBJECT) for thing in things])
    points_m = transform(view.map_from_camera, local_m)
    labels = [thing.label for thing in things]
    kinds = [kind_of(label) for label in labels]
    # A wooden floor passes for a table, and a picture on the wall for a chair or a person.
    heights_m = points_m[..., 2]
    is_flat_or_afloat = ((heights_m < 0.12).mean(axis=1) > 0.75) | (heights_m.min(axis=1) > 1.3)
    points_m = _trimmed(points_m, kinds, has_floor)
    ordered_m = np.sort(points_m, axis=1)
    boxes_m = ordered_m[:, [0, -1]]
    longest_m = (boxes_m[:, 1] - boxes_m[:, 0]).max(axis=1).tolist()
    widths_m = (boxes_m[:, 1] - boxes_m[:, 0])[:, :2].max(axis=1).tolist()
    ranges_m = np.linalg.norm(ordered_m[:, POINTS_PER_OBJECT // 2] - view.eye_m, axis=1).tolist()
    return [
        Sighting(
            thing,
            labels[index],
            thing.score,
            points_m[index],
            boxes_m[index],
            longest_m[index],
            ranges_m[index],
        )
        for index, (thing, kind) in enumerate(zip(things, kinds, strict=True))
        if kind.could_measure(longest_m[index])
        and kind.could_span(widths_m[index])
        and not (has_floor and kind.on_floor and is_flat_or_afloat[index])
    ]


def _trimmed(points_m: Floats, kinds: list[Kind], has_floor: bool) -> Floats:
    """Replace the points that lie behind a thing, such as those seen through a chair, with its own."""
    middles_m = np.sort(points_m[..., :2], axis=1)[:, POINTS_PER_OBJECT // 2, None]
    reach_m = np.array([[_REACH * (kind.width_m or kind.size_m or np.inf)] for kind in kinds])
    own = ((points_m[..., :2] - middles_m) ** 2).sum(axis=2) < reach_m**2
    own &= (points_m[..., 2] > 0.05) | np.array([[not (has_floor and kind.is_furniture)] for kind in kinds])
    own[own.mean(axis=1) < 0.5] = True  # left whole, for the check of its size
    if own.all():
        return points_m
    rows = np.arange(len(own))[:, None]
    order = np.argsort(~own, axis=1, kind="stable")
    picks = order[rows, np.arange(POINTS_PER_OBJECT) % own.sum(axis=1, keepdims=True)]
    return np.asarray(points_m[rows, picks])


def resampled(points_m: Floats, count: int) -> Floats:
    return points_m if len(points_m) == count else points_m[np.arange(count) % len(points_m)]
