"""The global graph as RViz shows it: labelled boxes and edges, outlines of surfaces, and rooms above them."""

import zlib
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from visualization_msgs.msg import Marker

from sgg_ros.graph.local_graph import Relation
from sgg_ros.graph.scene_graph import Node, SceneGraph, Vector
from sgg_ros.graph.wireframe import Color, label_color, wires_m
from sgg_ros.nodes.rviz.marker_display import Shape, Shapes, batch, label, lines

GRAPH_GROUPS = (
    "object",
    "object_labels",
    "older_objects",
    "relations",
    "relation_labels",
    "surface",
    "room",
    "room_labels",
)
ROOMS_AT_M = 3.0
# RViz gives each marker a material and a draw call of its own, and more labels cannot be read anyway.
MOST_LABELS = 150
_IDS_A_MARKER = 32  # batches go by id, so that one change resends little
_THINNEST_M = 0.02  # RViz complains of a box with a side of zero
_WHITE, _YELLOW, _GREY, _CYAN = (255, 255, 255), (255, 210, 80), (190, 190, 190), (110, 220, 255)


def graph_shapes(graph: SceneGraph) -> Shapes:
    """In a large graph, what was seen last gets a marker and a label each. The rest is batched."""
    objects = sorted(graph.objects, key=lambda node: (-node.last_seen_s, node.id))
    batches: defaultdict[int, list[Shape]] = defaultdict(list)
    for node in sorted(objects[MOST_LABELS:], key=lambda node: node.id):
        batches[_id(node.id // _IDS_A_MARKER)].append(_box(node))
    shapes = {("older_objects", id): batch(boxes) for id, boxes in batches.items()}
    for node in objects[:MOST_LABELS]:
        shapes["object", _id(node.id)] = _box(node)
        x_m, y_m, z_m = node.position
        above_m = x_m, y_m, z_m + node.size[2] / 2 + 0.1
        shapes["object_labels", _id(node.id)] = label(node.label, above_m, 0.18, _WHITE)
    for node in graph.layer("surface"):
        shapes["surface", _id(node.id)] = lines(_outline_m(node), 0.015, _GREY)
    return shapes | _relations(objects, graph.relations) | _rooms(graph.layer("room"), graph.relations)


def _box(node: Node) -> Shape:
    x_m, y_m, z_m = (max(side_m, _THINNEST_M) for side_m in node.size)
    return Shape(Marker.CUBE, node.position, (x_m, y_m, z_m), _bright(node.label), 0.6)


def _relations(objects: list[Node], relations: Iterable[Relation]) -> Shapes:
    at_m, ranks = {node.id: node.position for node in objects}, {node.id: n for n, node in enumerate(objects)}
    drawn = [each for each in relations if each.subject in at_m and each.object in at_m]
    batches: defaultdict[int, list[Vector]] = defaultdict(list)
    for each in drawn:
        batches[_id(each.subject // _IDS_A_MARKER)] += at_m[each.subject], at_m[each.object]
    shapes = {("relations", id): lines(ends_m, 0.012, _YELLOW) for id, ends_m in batches.items()}
    # One text for each pair, or several would be written over each other.
    texts: defaultdict[tuple[int, int], list[str]] = defaultdict(list)
    for each in sorted(drawn, key=lambda each: ranks[each.subject])[:MOST_LABELS]:
        texts[min(each.subject, each.object), max(each.subject, each.object)].append(each.predicate)
    for pair, predicates in texts.items():
        x_m, y_m, z_m = ((a + b) / 2 for a, b in zip(at_m[pair[0]], at_m[pair[1]], strict=True))
        id = _id(zlib.crc32(repr(pair).encode()))
        shapes["relation_labels", id] = label(", ".join(predicates), (x_m, y_m, z_m), 0.12, _YELLOW)
    return shapes


def _rooms(rooms: tuple[Node, ...], relations: Iterable[Relation]) -> Shapes:
    """Each has its outline, its name, and an edge to each room that it has a door to."""
    at_m = {room.id: (room.position[0], room.position[1], ROOMS_AT_M) for room in rooms}
    ends_m = {room.id: [(x, y, ROOMS_AT_M) for x, y, _ in _outline_m(room)] for room in rooms}
    for each in relations:
        if each.subject in at_m and each.object in at_m:
            ends_m[each.subject] += at_m[each.subject], at_m[each.object]
    shapes = {}
    for room in rooms:
        shapes["room", _id(room.id)] = lines(ends_m[room.id], 0.02, _CYAN, 0.45)
        above_m = room.position[0], room.position[1], ROOMS_AT_M + 0.25
        shapes["room_labels", _id(room.id)] = label(room.label, above_m, 0.3, _CYAN)
    return shapes


def _outline_m(node: Node) -> list[Vector]:
    return [(x, y, z) for x, y, z in wires_m(node).reshape(-1, 3).tolist()]


@lru_cache(maxsize=1024)
def _bright(name: str) -> Color:
    """The label's hue, for a dark background."""
    color = label_color(name)
    red, green, blue = (60 + 195 * part // max(color) for part in color)
    return red, green, blue


def _id(number: int) -> int:
    """A marker's has 32 bits."""
    return number % 2**31
