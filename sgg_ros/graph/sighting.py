"""A view's objects in the map frame, less those that 3D geometry shows to be mistakes."""

from dataclasses import dataclass

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.graph.local_graph import LocalObject
from sgg_ros.graph.view import View
from sgg_ros.graph.vocabulary import kind_of


@dataclass(frozen=True, eq=False)
class Sighting:
    """`points_m` is (N, 3); `box_m` is (2, 3), its lowest and highest corner."""

    thing: LocalObject
    points_m: Floats
    box_m: Floats
    range_m: float

    @property
    def centre_m(self) -> Floats:
        return np.asarray(self.box_m.mean(axis=0))


def sightings(view: View, has_floor: bool = True) -> list[Sighting]:
    """`has_floor` says that the floor is at z = 0."""
    found = []
    for thing in view.graph.objects:
        if thing.has_depth:
            points_m = view.points_of(thing)
            ordered_m = np.sort(points_m, axis=0)
            kind = kind_of(thing.label)
            is_sized_right = kind.could_measure(float((ordered_m[-1] - ordered_m[0]).max()))
            # A wooden floor passes for a table, and a picture on the wall for a chair or a person.
            is_flat_or_afloat = ordered_m[len(points_m) * 3 // 4, 2] < 0.12 or ordered_m[0, 2] > 1.3
            if is_sized_right and not (has_floor and kind.on_floor and is_flat_or_afloat):
                range_m = float(np.linalg.norm(ordered_m[len(points_m) // 2] - view.eye_m))
                found.append(Sighting(thing, points_m, ordered_m[[0, -1]], range_m))
    return found
