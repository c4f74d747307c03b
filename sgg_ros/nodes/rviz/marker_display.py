"""Markers for RViz, sent only as they change. Their stamps are zero, so RViz's clock does not matter."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from geometry_msgs.msg import Point
from rclpy.node import Node
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from sgg_ros.graph.scene_graph import Vector
from sgg_ros.graph.wireframe import CORNERS, Color
from sgg_ros.nodes import topics
from sgg_ros.nodes.runtime.endpoints import every, surviving
from sgg_ros.throttle import Throttle

WHITE = 255, 255, 255
_REPEAT_S = 2.0  # the period at which some unchanged markers are sent again
_REPEATED = 200  # the number of markers or boxes sent again each time
_SIDES = (1, 5, 7, 3), (0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6)  # anticlockwise; no bottom
_SHADES = 0.7, 0.4, 0.4, 0.55, 0.55  # RViz does not light triangles that have their own colours
_TRIANGLES = [side[corner] for side in _SIDES for corner in (0, 1, 2, 0, 2, 3)]
_SPACE = 0.6  # of a text's height. Unless told, RViz 2 makes a space as wide as in text a metre high.


class MarkerSpec(NamedTuple):
    """A marker's fields, far cheaper than the message to make and compare. `boxes` become triangles."""

    kind: int
    at_m: Vector
    scale_m: Vector
    color: Color
    alpha: float = 1.0
    yaw_rad: float = 0.0
    text: str = ""
    points_m: tuple[Vector, ...] = ()
    boxes: tuple["MarkerSpec", ...] = ()


Key = tuple[str, int]  # RViz's namespace and id
MarkerSpecs = dict[Key, MarkerSpec]


def label(text: str, at_m: Vector, height_m: float, color: Color) -> MarkerSpec:
    return MarkerSpec(Marker.TEXT_VIEW_FACING, at_m, (_SPACE * height_m, 0, height_m), color, text=text)


def lines(ends_m: Sequence[Vector], width_m: float, color: Color, alpha: float = 1.0) -> MarkerSpec:
    return MarkerSpec(Marker.LINE_LIST, (0, 0, 0), (width_m, 0, 0), color, alpha, points_m=tuple(ends_m))


def batch(boxes: Sequence[MarkerSpec]) -> MarkerSpec:
    """Many cubes as one marker. A CUBE_LIST would give them all one size."""
    return MarkerSpec(Marker.TRIANGLE_LIST, (0, 0, 0), (1, 1, 1), WHITE, boxes=tuple(boxes))


class MarkerDiff:
    """What to send so that a viewer shows these specs, given what it was sent before."""

    def __init__(self, groups: Sequence[str]) -> None:
        self._groups, self._frame_id = groups, ""
        self._shown: MarkerSpecs = {}
        self._turns: deque[Key] = deque()

    def anew(self, specs: MarkerSpecs, frame_id: str) -> list[Marker]:
        """All markers, after a wipe of what an earlier run left. Two nodes share the topic, so by group."""
        self._shown = {}
        # RViz reports an error if an array has an id twice, whatever the action.
        wipes = [Marker(ns=group, id=-1, action=Marker.DELETEALL) for group in self._groups]
        return [*wipes, *self.to(specs, frame_id)]

    def to(self, specs: MarkerSpecs, frame_id: str) -> list[Marker]:
        before, self._shown, self._frame_id = self._shown, specs, frame_id
        gone = [Marker(ns=key[0], id=key[1], action=Marker.DELETE) for key in before.keys() - specs.keys()]
        return gone + [self._marker(key) for key, spec in specs.items() if before.get(key) != spec]

    def repeat(self) -> list[Marker]:
        """The next few markers in turn. RViz drops them silently on Reset, or when a group is unticked."""
        self._turns = self._turns or deque(self._shown)
        markers, left = [], _REPEATED
        while self._turns and left > 0:
            if spec := self._shown.get(key := self._turns.popleft()):
                markers.append(self._marker(key))
                left -= len(spec.boxes) or 1
        return markers

    def _marker(self, key: Key) -> Marker:
        spec, marker = self._shown[key], Marker(ns=key[0], id=key[1])
        marker.header.frame_id, marker.type, marker.text = self._frame_id, spec.kind, spec.text
        at, turn, scale = marker.pose.position, marker.pose.orientation, marker.scale
        at.x, at.y, at.z, scale.x, scale.y, scale.z = map(float, (*spec.at_m, *spec.scale_m))
        turn.z, turn.w = math.sin(spec.yaw_rad / 2), math.cos(spec.yaw_rad / 2)
        marker.color, marker.points = _rgba(spec.color, spec.alpha), _points(spec.points_m)
        for box in spec.boxes:
            corners = _points((box.at_m + CORNERS * box.scale_m).tolist())
            marker.points.extend(corners[index] for index in _TRIANGLES)
            for shade in _SHADES:
                marker.colors.extend(2 * [_rgba(box.color, 1.0, shade)])
        return marker


def _points(points_m: Iterable[Vector]) -> list[Point]:
    return [Point(x=float(x), y=float(y), z=float(z)) for x, y, z in points_m]


def _rgba(color: Color, alpha: float, shade: float = 1.0) -> ColorRGBA:
    red, green, blue = (shade * part / 255 for part in color)
    return ColorRGBA(r=red, g=green, b=blue, a=alpha)


class MarkerDisplay:
    """One node's `groups` on `sgg/markers`. Nothing is built while no one listens."""

    def __init__(self, node: Node, groups: Sequence[str]) -> None:
        self._node, self._changes = node, MarkerDiff(groups)
        self._publisher = node.create_publisher(MarkerArray, topics.MARKERS, 20)
        self._wanted: tuple[Callable[[], MarkerSpecs], str] = dict, ""
        self._sent: tuple[Callable[[], MarkerSpecs], str] = self._wanted
        self._listeners, self._repeats = 0, Throttle(rest_s=_REPEAT_S)
        every(node, 0.1, self._publish)

    def show(self, build: Callable[[], MarkerSpecs], frame_id: str) -> None:
        """Set the markers. `build` runs later, on the executor's thread, so what it reads must not change."""
        self._wanted = build, frame_id

    def _publish(self) -> None:
        before, self._listeners = self._listeners, self._publisher.get_subscription_count()
        if not self._listeners:
            return
        sent, self._sent = self._sent, self._wanted
        build, frame_id = self._sent
        with surviving(self._node, topics.MARKERS):
            if self._listeners > before or frame_id != sent[1]:
                with self._repeats.timing():
                    self._send(self._changes.anew(build(), frame_id))
            elif self._sent is not sent:
                self._send(self._changes.to(build(), frame_id))
            if self._repeats.is_due():
                with self._repeats.timing():
                    self._send(self._changes.repeat())

    def _send(self, markers: list[Marker]) -> None:
        if markers:
            self._publisher.publish(MarkerArray(markers=markers))
