"""The global graph as RViz shows it: labelled boxes and edges, outlines of surfaces, and rooms above them."""

import zlib
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from visualization_msgs.msg import Marker

from sgg_ros.graph.local_graph import Relation
from sgg_ros.graph.scene_graph import Node, SceneGraph, Vector
from sgg_ros.graph.wireframe import Color, label_color, wires_m
from sgg_ros.nodes.rviz.marker_display import WHITE, MarkerSpec, MarkerSpecs, batch, label, lines

GRAPH_GROUPS = (  # RViz's namespaces
    "object",
    "object_labels",
    "older_objects",
    "relations",
    "relation_labels",
    "surface",
    "room",
    "room_labels",
)
_ROOMS_AT_M = 3.0  # the height at which rooms are drawn, above the furniture
_MOST_LABELS = 150  # a limit: RViz gives each marker a draw call, and more labels cannot be read anyway
_IDS_A_MARKER = 32  # batches go by id, so that one change resends little
_THINNEST_M = 0.02  # RViz complains of a box with a side of zero
_YELLOW = 255, 210, 80
_GREY = 190, 190, 190
_CYAN = 110, 220, 255


def graph_markers(graph: SceneGraph) -> MarkerSpecs:
    """The graph's markers. What was seen last gets a marker and a label each, and the rest is batched."""
    objects = sorted(graph.objects, key=lambda node: (-node.last_seen_s, node.id))
    batches: defaultdict[int, list[MarkerSpec]] = defaultdict(list)
    for node in sorted(objects[_MOST_LABELS:], key=lambda node: node.id):
        batches[_id(node.id // _IDS_A_MARKER)].append(_box(node))
    specs = {("older_objects", id): batch(boxes) for id, boxes in batches.items()}
    for node in objects[:_MOST_LABELS]:
        specs["object", _id(node.id)] = _box(node)
        x_m, y_m, z_m = node.position
        above_m = x_m, y_m, z_m + node.size[2] / 2 + 0.1
        specs["object_labels", _id(node.id)] = label(node.label, above_m, 0.18, WHITE)
    for node in graph.layer("surface"):
        specs["surface", _id(node.id)] = lines(_outline_m(node), 0.015, _GREY)
    return specs | _relations(objects, graph.relations) | _rooms(graph.layer("room"), graph.relations)


def _box(node: Node) -> MarkerSpec:
    x_m, y_m, z_m = (max(side_m, _THINNEST_M) for side_m in node.size)
    return MarkerSpec(Marker.CUBE, node.position, (x_m, y_m, z_m), _bright(node.label), 0.6)


def _relations(objects: list[Node], relations: Iterable[Relation]) -> MarkerSpecs:
    at_m, ranks = {node.id: node.position for node in objects}, {node.id: n for n, node in enumerate(objects)}
    drawn = [each for each in relations if each.subject in at_m and each.object in at_m]
    batches: defaultdict[int, list[Vector]] = defaultdict(list)
    for each in drawn:
        batches[_id(each.subject // _IDS_A_MARKER)] += at_m[each.subject], at_m[each.object]
    specs = {("relations", id): lines(ends_m, 0.012, _YELLOW) for id, ends_m in batches.items()}
    # One text for each pair, or several would be written over each other.
    texts: defaultdict[tuple[int, int], list[str]] = defaultdict(list)
    for each in sorted(drawn, key=lambda each: ranks[each.subject])[:_MOST_LABELS]:
        texts[min(each.subject, each.object), max(each.subject, each.object)].append(each.predicate)
    for pair, predicates in texts.items():
        x_m, y_m, z_m = ((a + b) / 2 for a, b in zip(at_m[pair[0]], at_m[pair[1]], strict=True))
        id = _id(zlib.crc32(repr(pair).encode()))
        specs["relation_labels", id] = label(", ".join(predicates), (x_m, y_m, z_m), 0.12, _YELLOW)
    return specs


def _rooms(rooms: tuple[Node, ...], relations: Iterable[Relation]) -> MarkerSpecs:
    """Each room's outline and name, and an edge to each room that it has a door to."""
    at_m = {room.id: (room.position[0], room.position[1], _ROOMS_AT_M) for room in rooms}
    ends_m = {room.id: [(x, y, _ROOMS_AT_M) for x, y, _ in _outline_m(room)] for room in rooms}
    for each in relations:
        if each.subject in at_m and each.object in at_m:
            ends_m[each.subject] += at_m[each.subject], at_m[each.object]
    specs = {}
    for room in rooms:
        specs["room", _id(room.id)] = lines(ends_m[room.id], 0.02, _CYAN, 0.45)
        above_m = room.position[0], room.position[1], _ROOMS_AT_M + 0.25
        specs["room_labels", _id(room.id)] = label(room.label, above_m, 0.3, _CYAN)
    return specs


def _outline_m(node: Node) -> list[Vector]:
    return [(x, y, z) for x, y, z in wires_m(node).reshape(-1, 3).tolist()]


@lru_cache(maxsize=1024)
def _bright(name: str) -> Color:
    """The label's hue, for a dark background."""
    color = label_color(name)
    red, green, blue = (60 + 195 * part // max(color) for part in color)
    return red, green, blue


def _id(number: int) -> int:
    """The number as a marker's id, which has 32 bits."""
    return number % 2**31
