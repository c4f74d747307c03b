"""The region that a search is confined to: a room or a polygon."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import shapely

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.graph.vocabulary import ROOMS, Vocabulary, plain
from sgg_ros.search.environment.frontiers import towards
from sgg_ros.search.environment.place_grid import PlaceGrid

MAX_CORNERS = 500  # of a polygon: a stated limit
_FURTHEST_CORNER_M = 1e5  # from the origin: beyond any map, and within what drawing on a grid can take
_ANY_ROOM = 0.1  # the chance that unmapped floor is the kind of room asked for; an estimate
_UNMAPPED_M2 = 1.0  # of a polygon, below which it counts as wholly mapped
_NUMBER = r"[-+.\d]+(e[-+]?\d+)?"

Corners = tuple[tuple[float, float], ...]


def confinement(text: str) -> tuple[str, Corners]:
    """The room's name or the polygon that `text` is: "kitchen", or "0,0 4,0 4,3"."""
    words = re.findall(r"""[^\s,;()\[\]'"\u2018-\u201d]+""", text.replace("\N{MINUS SIGN}", "-"))
    if len(words) < 2 or not re.fullmatch(_NUMBER, words[0]) or ("," not in text and len(words) < 6):
        return text.strip(), ()
    try:
        corners_m = tuple(zip(map(float, words[::2]), map(float, words[1::2]), strict=True))
    except ValueError as error:
        raise InputError(f"{text!r} is not a polygon; give its corners as in '0,0 4,0 4,3'") from error
    check_polygon(corners_m)
    return "", corners_m


def check_polygon(corners_m: Corners) -> None:
    if len(corners_m) > MAX_CORNERS:
        raise InputError(f"a polygon takes at most {MAX_CORNERS} corners, not {len(corners_m)}")
    if not (np.abs(corners_m) <= _FURTHEST_CORNER_M).all():
        raise InputError(
            f"a polygon's corners must be numbers within {_FURTHEST_CORNER_M:.0f} m of the origin"
        )
    if corners_m and (
        len(corners_m) < 3 or shapely.Polygon(corners_m).area <= 0.01 or _is_crossed(corners_m)
    ):
        raise InputError("a polygon needs three or more corners, in order, around some area")


def _is_crossed(corners_m: Corners) -> bool:
    sides = np.asarray(shapely.linestrings(np.stack([corners_m, np.roll(corners_m, -1, axis=0)], axis=1)))
    return bool(shapely.STRtree(sides).query(sides, "crosses").size)


def may_lead_to(
    polygon_m: Corners, room: str, points_m: Floats, places: PlaceGrid, graph: Callable[[], SceneGraph]
) -> Floats | float:
    """For (N, 2) points on frontiers, the chance that each leads to a part of the region not yet mapped."""
    if polygon_m:
        polygon = shapely.Polygon(polygon_m)
        mapped_m2 = places.inside(polygon_m).sum() * places.grid.resolution_m**2
        if polygon.area - mapped_m2 < min(_UNMAPPED_M2, polygon.area / 2):
            return 0.0
        return towards(np.asarray(shapely.distance(polygon, shapely.points(points_m))))
    # A name of the user's is one room's, but there may be another bedroom.
    is_mapped = room and room not in ROOMS and any(n.label == room for n in graph().layer("room"))
    return 0.0 if is_mapped else _ANY_ROOM


def room_named(name: str, known: Sequence[str]) -> str:
    rooms = Vocabulary(known)
    if (label := rooms.find(name) or rooms.find(plain(name).removeprefix("in "))) is None:
        raise InputError(f"unknown room {name!r}; the known ones are {', '.join(known)}")
    return label
