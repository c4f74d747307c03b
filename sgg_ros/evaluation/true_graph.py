"""A world as the scene graph that is true of it, against which descriptions are scored."""

import itertools
import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from sgg_ros.fusion.track import Track
from sgg_ros.graph.local_graph import Relation
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.graph.vocabulary import room_signs
from sgg_ros.simulation import polygons
from sgg_ros.simulation.colors import color_of
from sgg_ros.simulation.placement import Body
from sgg_ros.simulation.simulator import Simulator
from sgg_ros.simulation.true_relations import true_predicates

_BUILDING, _SURFACE = -1, -2


def true_graph(simulator: Simulator, named_rooms: Iterable[Node] = ()) -> SceneGraph:
    """`named_rooms` are those that the user has named: such a name means whatever is in that outline."""
    bodies = dict(enumerate(simulator.scene.bodies))
    labelled = {index: body for index, body in bodies.items() if body.thing.label}
    nodes = [_object(index, body) for index, body in labelled.items()]
    relations = [Relation(index, "in", _BUILDING, 1.0) for index in labelled]
    for (index, body), (other_index, other) in itertools.product(labelled.items(), bodies.items()):
        for predicate in true_predicates(body, other) if other is not body else ():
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
