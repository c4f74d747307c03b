"""A world as the scene graph that is true of it, against which descriptions are scored."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from sgg_ros.fusion.track import Track
from sgg_ros.graph.local_graph import Relation
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.graph.vocabulary import kind_of, room_signs
from sgg_ros.simulation import polygons
from sgg_ros.simulation.colors import color_of
from sgg_ros.simulation.placement import Body
from sgg_ros.simulation.simulator import Simulator

_NEXT_TO_M = 0.35
_TOUCHING_M = 0.05
_HIGHER_M = 0.1
_BUILDING, _SURFACE = -1, -2


def true_graph(simulator: Simulator, named_rooms: Iterable[Node] = ()) -> SceneGraph:
    """`named_rooms` are those that the user has named: such a name means whatever is in that outline."""
    bodies = dict(enumerate(simulator.scene.bodies))
    labelled = {index: body for index, body in bodies.items() if body.thing.label}
    nodes = [_object(index, body) for index, body in labelled.items()]
    relations = [Relation(index, "in", _BUILDING, 1.0) for index in labelled]
    for (index, body), (other_index, other) in itertools.product(labelled.items(), bodies.items()):
        for predicate in _predicates(body, other) if other is not body else ():
            relations.append(Relation(index, predicate, other_index, 1.0))
            relations += [Relation(index, "on", _SURFACE, 1.0)] * (predicate == "on")

    rooms = [(_kind(room.name), room.outline_m) for room in simulator.world.rooms]
    rooms += [(room.label, np.array(room.outline)) for room in named_rooms]
    positions_m = np.array([body.position[:2] for body in labelled.values()]).reshape(-1, 2)
    places = {_BUILDING: ("building", "building"), _SURFACE: ("surface", "surface")}
    for number, (name, outline_m) in enumerate(rooms, len(bodies)):
        places[number] = "room", name
        inside = itertools.compress(labelled, polygons.contains(outline_m, positions_m))
        relations += [Relation(index, "in", number, 1.0) for index in inside]
    nodes += [Node(number, *names, (0, 0, 0), (0, 0, 0), 1.0) for number, names in places.items()]
    return SceneGraph(nodes=tuple(nodes), relations=tuple(relations))


def _object(index: int, body: Body) -> Node:
    node = Node(index, "object", body.thing.label or "", body.position, body.size, 1.0)
    # "Large" has no meaning but fusion's, so fusion names the true size.
    track = Track.from_node(node, body.mesh.bounds_m)
    track.extent_m = max(body.size)
    size = track.node(0.0, has_floor=False).attributes["size"]
    return replace(node, attributes={"color": color_of(body.thing), "size": size})


def _kind(name: str) -> str:
    """Rooms called "Bedroom 2" or "master bedroom" are bedrooms."""
    letters = re.sub(r"[\W_]", "", name.casefold())
    return next((kind for kind in room_signs() if kind.replace(" ", "") in letters), name)


def _predicates(body: Body, other: Body) -> Iterator[str]:
    """Those of which `body` is the subject."""
    (low_m, high_m), (other_low_m, other_high_m) = body.mesh.bounds_m, other.mesh.bounds_m
    gaps_m = np.maximum(low_m - other_high_m, other_low_m - high_m).clip(0)
    if np.hypot(*gaps_m[:2]) >= _NEXT_TO_M or _rests_on(other, body):
        return
    in_line = _is_in_line(body, other)
    is_inside = in_line and kind_of(other.thing.label or "").hollow
    if is_inside and other_low_m[2] < body.position[2] and low_m[2] < other_high_m[2] - 0.01:
        yield "in"
    elif _rests_on(body, other):
        yield "on"
    elif in_line and low_m[2] > other_high_m[2]:
        yield "above"
    elif in_line and high_m[2] < other_high_m[2] - _HIGHER_M:
        yield "under"
    elif gaps_m[2] < _HIGHER_M:
        yield "next to"


def _rests_on(body: Body, other: Body) -> bool:
    """As the world file says or, where it gives only a height, by touch."""
    if body.thing.rests_on:
        return body.thing.rests_on == other.thing.name
    underside_m, (low_m, high_m) = body.mesh.bounds_m[0, 2], other.mesh.bounds_m[:, 2]
    return bool(_is_in_line(body, other) and low_m + _TOUCHING_M < underside_m < high_m + _TOUCHING_M)


def _is_in_line(body: Body, other: Body) -> bool:
    """Whether it is the smaller, and its middle is within the other's footprint."""
    offset_m = np.abs(np.subtract(body.position, other.position))[:2]
    is_smaller = body.size[0] * body.size[1] < other.size[0] * other.size[1]
    return is_smaller and bool((offset_m < np.divide(other.size[:2], 2)).all())
