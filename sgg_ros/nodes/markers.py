"""RViz markers. Their stamps are zero, so RViz draws them whatever its clock says."""

from collections.abc import Iterable

import numpy as np
from geometry_msgs.msg import Point, Pose, Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from sgg_ros.graph.scene_graph import SceneGraph, Vector
from sgg_ros.graph.wireframe import Color, label_color, wires_m
from sgg_ros.nodes.geometry_messages import pose_to_msg, xyz
from sgg_ros.sensing.poses import Pose2D

_WHITE, _YELLOW, _BLUE, _GREEN = (255, 255, 255), (255, 210, 80), (60, 140, 255), (40, 230, 90)
_MAGENTA = (200, 0, 160)
# RViz complains of a box with a side of zero.
_THINNEST_M = 0.02
_TEXT_HEIGHTS_M = {"object": 0.12, "room": 0.3}


class MarkerSet:
    """Deletes by id what has gone. DELETEALL would also wipe the other node's markers on the topic."""

    def __init__(self) -> None:
        self._shown: dict[tuple[str, int], Header] = {}

    def replace(self, markers: list[Marker]) -> MarkerArray:
        before, self._shown = self._shown, {(each.ns, each.id): each.header for each in markers}
        gone = [
            Marker(header=header, ns=key[0], id=key[1], action=Marker.DELETE)
            for key, header in before.items()
            if key not in self._shown
        ]
        return MarkerArray(markers=[*gone, *markers])


def graph_markers(graph: SceneGraph) -> list[Marker]:
    """Labelled boxes with labelled edges between them, and the outlines of surfaces and rooms."""
    markers = []
    for node in graph.nodes:
        color, above_m = label_color(node.label), (0, 0, node.size[2] / 2 + 0.08)
        if node.layer == "object":
            sides_m = np.maximum(node.size, _THINNEST_M)
            markers.append(_marker(Marker.CUBE, node.layer, node.id, _at(node.position), sides_m, color, 0.5))
        elif node.outline:
            markers.append(_marker(Marker.LINE_LIST, node.layer, node.id, Pose(), (0.02, 0, 0), color))
            markers[-1].points = [Point(**xyz(end_m)) for end_m in wires_m(node).reshape(-1, 3)]
        if height_m := _TEXT_HEIGHTS_M.get(node.layer):
            at_m = np.add(node.position, above_m)
            markers.append(_text(f"{node.layer}_labels", node.id, at_m, node.label, height_m, _WHITE))
    position_of = {node.id: node.position for node in graph.objects}
    relations = [edge for edge in graph.relations if {edge.subject, edge.object} <= position_of.keys()]
    edges = _marker(Marker.LINE_LIST, "relations", 0, Pose(), (0.01, 0, 0), _YELLOW)
    for index, relation in enumerate(relations):
        ends_m = position_of[relation.subject], position_of[relation.object]
        edges.points += [Point(**xyz(end_m)) for end_m in ends_m]
        markers.append(_text("relation_labels", index, np.mean(ends_m, 0), relation.predicate, 0.08, _YELLOW))
    return _in_frame(graph.frame_id, [*markers, edges] if relations else markers)


def robot_markers(pose: Pose2D, radius_m: float, frame_id: str) -> list[Marker]:
    body = _marker(Marker.CYLINDER, "robot", 0, pose_to_msg(pose), (2 * radius_m, 2 * radius_m, 0.1), _BLUE)
    heading = _marker(Marker.ARROW, "robot", 1, pose_to_msg(pose), (2.5 * radius_m, 0.08, 0.12), _WHITE)
    return _in_frame(frame_id, [body, heading])


def find_markers(finds: Iterable[tuple[str, Vector]], frame_id: str) -> list[Marker]:
    markers: list[Marker] = []
    for text, position in finds:
        markers.append(
            _marker(Marker.SPHERE, "find", len(markers), _at(position), (0.5, 0.5, 0.5), _GREEN, 0.4)
        )
        markers.append(_text("find", len(markers), np.add(position, (0, 0, 0.5)), text, 0.25, _GREEN))
    return _in_frame(frame_id, markers)


def unseen_markers(places: Iterable[tuple[Vector, float]], frame_id: str) -> list[Marker]:
    """A disc for each, from its middle and its area."""
    markers = []
    for index, (position, area_m2) in enumerate(places):
        width_m = 2 * np.sqrt(area_m2 / np.pi)
        sides_m = width_m, width_m, _THINNEST_M
        markers.append(_marker(Marker.CYLINDER, "unseen", index, _at(position), sides_m, _MAGENTA, 0.5))
    return _in_frame(frame_id, markers)


def _marker(
    kind: int, group: str, number: int, pose: Pose, scale_m: Iterable[float], color: Color, alpha: float = 1.0
) -> Marker:
    red, green, blue = (part / 255 for part in color)
    return Marker(
        type=kind,
        ns=group,
        id=number,
        pose=pose,
        scale=Vector3(**xyz(scale_m)),
        color=ColorRGBA(r=red, g=green, b=blue, a=alpha),
    )


def _text(group: str, number: int, at_m: Iterable[float], text: str, height_m: float, color: Color) -> Marker:
    marker = _marker(Marker.TEXT_VIEW_FACING, group, number, _at(at_m), (0, 0, height_m), color)
    marker.text = text
    return marker


def _at(position_m: Iterable[float]) -> Pose:
    return Pose(position=Point(**xyz(position_m)))


def _in_frame(frame_id: str, markers: list[Marker]) -> list[Marker]:
    for marker in markers:
        marker.header.frame_id = frame_id
    return markers
