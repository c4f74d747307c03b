"""A view's objects in the map frame, less those that 3D geometry shows to be mistakes."""

from dataclasses import dataclass

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.graph.local_graph import POINTS_PER_OBJECT, LocalObject
from sgg_ros.graph.view import View
from sgg_ros.graph.vocabulary import kind_of
from sgg_ros.sensing.poses import transform


@dataclass(frozen=True, eq=False)
class Sighting:
    """`points_m` is (POINTS_PER_OBJECT, 3); `box_m` is (2, 3), its lowest and highest corner."""

    thing: LocalObject
    points_m: Floats
    box_m: Floats
    longest_m: float
    range_m: float

    @property
    def centre_m(self) -> Floats:
        return np.asarray(self.box_m.mean(axis=0))


def sightings(view: View, has_floor: bool = True) -> list[Sighting]:
    """Of the objects that have depth. `has_floor` says that the floor is at z = 0."""
    things = [thing for thing in view.graph.objects if thing.has_depth]
    if not things:
        return []
    local_m = np.array([resampled(thing.points_m, POINTS_PER_OBJECT) for thing in things])
    points_m = transform(view.map_from_camera, local_m)
    ordered_m = np.sort(points_m, axis=1)
    boxes_m = ordered_m[:, [0, -1]]
    longest_m = (boxes_m[:, 1] - boxes_m[:, 0]).max(axis=1).tolist()
    ranges_m = np.linalg.norm(ordered_m[:, POINTS_PER_OBJECT // 2] - view.eye_m, axis=1).tolist()
    # A wooden floor passes for a table, and a picture on the wall for a chair or a person.
    is_flat_or_afloat = (ordered_m[:, POINTS_PER_OBJECT * 3 // 4, 2] < 0.12) | (ordered_m[:, 0, 2] > 1.3)
    return [
        Sighting(thing, points_m[index], boxes_m[index], longest_m[index], ranges_m[index])
        for index, thing in enumerate(things)
        if (kind := kind_of(thing.label)).could_measure(longest_m[index])
        and not (has_floor and kind.on_floor and is_flat_or_afloat[index])
    ]


def resampled(points_m: Floats, count: int) -> Floats:
    return points_m if len(points_m) == count else points_m[np.arange(count) % len(points_m)]
