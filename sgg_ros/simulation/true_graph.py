"""A world as the scene graph that is true of it, against which descriptions are scored."""

import itertools
import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import shapely

from sgg_ros.fusion.objects.track import Track
from sgg_ros.graph.local_graph import Relation
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.graph.vocabulary import FURNITURE_SIZE_M, ROOMS
from sgg_ros.simulation.geometry.placement import Body
from sgg_ros.simulation.geometry.true_relations import true_predicates
from sgg_ros.simulation.oracle.colors import color_of
from sgg_ros.simulation.simulator import Simulator

_BUILDING = -1  # an id below those of the bodies; their tops have the ids below this one


def true_graph(simulator: Simulator, named_rooms: Iterable[Node] = ()) -> SceneGraph:
    """`named_rooms` are those that the user has named: such a name means whatever is in that outline.

    As in a fused graph, `graph.spatial` works out the wider relations, here from the true boxes.
    """
    bodies = dict(enumerate(simulator.scene.bodies))
    labelled = {index: body for index, body in bodies.items() if body.thing.label}
    nodes = [_object(index, body) for index, body in labelled.items()]
    relations = [Relation(index, "in", _BUILDING, 1.0) for index in labelled]
    for (index, body), (other_index, other) in itertools.product(labelled.items(), bodies.items()):
        for predicate in true_predicates(body, other) if other is not body else ():
            # A book on the floor is under the table, but not under the laptop on that table.
            is_left_to_boxes = predicate == "under" and max(other.size) < FURNITURE_SIZE_M
            if other_index in labelled and not is_left_to_boxes:
                relations.append(Relation(index, predicate, other_index, 1.0))
            if predicate == "on":
                relations.append(Relation(index, "on", _top(other_index, other).id, 1.0))
    bearing = {relation.object for relation in relations}
    tops = [_top(index, body) for index, body in bodies.items()]
    nodes += [top for top in tops if top.id in bearing or max(top.size) >= FURNITURE_SIZE_M]

    rooms = [(kind_of_room(room.name), room.outline_m) for room in simulator.world.rooms]
    rooms += [(room.label, np.array(room.outline)) for room in named_rooms]
    positions_m = np.array([body.position[:2] for body in labelled.values()]).reshape(-1, 2)
    places = {_BUILDING: ("building", "building")}
    for number, (name, outline_m) in enumerate(rooms, len(bodies)):
        places[number] = "room", name
        is_inside = shapely.intersects_xy(shapely.Polygon(outline_m), positions_m[:, 0], positions_m[:, 1])
        inside = itertools.compress(labelled, is_inside)
        relations += [Relation(index, "in", number, 1.0) for index in inside]
    nodes += [Node(number, *names, (0, 0, 0), (0, 0, 0), 1.0) for number, names in places.items()]
    return SceneGraph(nodes=tuple(nodes), relations=tuple(relations))


def _object(index: int, body: Body) -> Node:
    node = Node(index, "object", body.thing.label or "", body.position, body.size, 1.0)
    # "Large" has no meaning but fusion's, so fusion names the true size.
    track = Track.from_node(node, SceneGraph(points_m={index: body.mesh.bounds_m}))
    track.extent_m = max(body.size)
    size = track.node(0.0, has_floor=False).attributes["size"]
    return replace(node, attributes={"color": color_of(body.thing), "size": size})


def _top(index: int, body: Body) -> Node:
    (x_m, y_m, z_m), (dx_m, dy_m, dz_m) = body.position, body.size
    return Node(_BUILDING - 1 - index, "surface", "surface", (x_m, y_m, z_m + dz_m / 2), (dx_m, dy_m, 0), 1.0)


def kind_of_room(name: str) -> str:
    """Rooms called "Bedroom 2" or "master bedroom" are bedrooms, and a study is an office."""
    letters = re.sub(r"[\W_]", "", name.casefold()).replace("study", "office").replace("corridor", "hall")
    return next((kind for kind in ROOMS if kind.replace(" ", "") in letters), name)
