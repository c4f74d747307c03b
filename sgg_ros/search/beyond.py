"""Which frontiers may lead to the place that a search is confined to."""

from collections.abc import Callable

import cv2
import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.graph.vocabulary import room_signs
from sgg_ros.search.environment.place_grid import Places
from sgg_ros.search.target import Target

_ANY_ROOM = 0.1
_DETOUR_M = 3.0
_UNMAPPED_M2 = 1.0


def may_lead_to(
    target: Target, points_m: Floats, places: Places, allowed: Floats, graph: Callable[[], SceneGraph]
) -> Floats:
    """A weight for each of the (N, 2) points, in the unit of `allowed`, which weighs the cells."""
    here: Floats = np.minimum(np.append(allowed, 0)[places.at(points_m)], 1)
    if target.polygon_m:
        polygon = np.array(target.polygon_m, np.float32)
        mapped_m2 = places.inside(target.polygon_m).sum() * places.grid.resolution_m**2
        if cv2.contourArea(polygon) - mapped_m2 < min(_UNMAPPED_M2, cv2.contourArea(polygon) / 2):
            return here
        gaps_m = np.maximum([-cv2.pointPolygonTest(polygon, point, True) for point in points_m.tolist()], 0)
        return np.maximum(here, towards(gaps_m))
    # A name of the user's is one room's, but there may be another bedroom.
    is_named = target.room and target.room not in room_signs()
    if is_named and any(room.label == target.room for room in graph().layer("room")):
        return here
    return np.maximum(here, _ANY_ROOM)


def towards(gaps_m: Floats) -> Floats:
    """How likely each frontier is to be the way to something that far from it; 1 for the nearest."""
    return np.asarray(np.exp((gaps_m.min() - gaps_m) / _DETOUR_M).clip(0.01))
