from dataclasses import replace

import numpy as np
import pytest
from nodes.samples import CUP_ON_TABLE
from rclpy.serialization import deserialize_message, serialize_message
from visualization_msgs.msg import Marker, MarkerArray

from sgg_ros.graph.local_graph import Relation
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.nodes.rviz.graph_markers import GRAPH_GROUPS, graph_markers
from sgg_ros.nodes.rviz.marker_display import MarkerDiff, MarkerDisplay

TABLE_ONLY = replace(CUP_ON_TABLE, nodes=CUP_ON_TABLE.nodes[1:], relations=())


def viewed(markers, before=()):
    """What RViz 2 has after these markers."""
    shown = dict(before)
    for marker in markers:
        if marker.action == Marker.ADD:
            shown[marker.ns, marker.id] = deserialize_message(serialize_message(marker), Marker)
        elif marker.action == Marker.DELETE:
            shown.pop((marker.ns, marker.id), None)
        else:
            shown = {key: each for key, each in shown.items() if marker.ns not in ("", key[0])}
    return shown


def drawn(graph):
    markers = MarkerDiff(GRAPH_GROUPS).anew(graph_markers(graph), graph.frame_id)
    assert len({(each.ns, each.id) for each in markers}) == len(markers)
    return viewed(markers)


def test_of_2000_objects_only_changes_are_sent_and_a_viewer_that_forgot_all_catches_up():
    cups = [Node(n, "object", "cup", (n % 50, n // 50, 1), (0.1, 0.1, 0.1), 0.9, n) for n in range(2000)]
    graph = SceneGraph("map", tuple(cups), tuple(Relation(n, "next to", n + 1, 1) for n in range(0, 2000, 2)))
    changes = MarkerDiff(GRAPH_GROUPS)
    shown = viewed(changes.anew(graph_markers(graph), "map"))
    assert sum(marker.type == Marker.TEXT_VIEW_FACING for marker in shown.values()) == 300
    assert len(shown) < 600
    first = shown["older_objects", 0]
    corners_m = np.array([(point.x, point.y, point.z) for point in first.points[30:60]])
    assert corners_m.min(axis=0) == pytest.approx([0.95, -0.05, 0.95])
    a, b, c = corners_m.reshape(-1, 3, 3).transpose(1, 0, 2)
    assert (np.cross(b - a, c - a) * (a - (1, 0, 1))).sum(axis=1) == pytest.approx([0.0005] * 10)  # outwards
    assert (len(first.points), len(first.colors)) == (32 * 30, 32 * 10)
    assert changes.to(graph_markers(graph), "map") == []

    later = replace(graph, nodes=(replace(cups[0], position=(0, 0, 2), last_seen_s=3000), *cups[1:-1]))
    markers = changes.to(graph_markers(later), "map")
    assert len(markers) < 15
    assert viewed(markers, shown) == drawn(later)
    assert ("object_labels", 0) in drawn(later)
    assert viewed(marker for _ in range(13) for marker in changes.repeat()) == drawn(later)


def test_a_late_viewer_gets_all_and_a_restarted_node_removes_only_its_own_leftovers(system):
    def shown(heard, before=()):
        return viewed((marker for array in heard for marker in array.markers), before)

    display = MarkerDisplay(system.node, GRAPH_GROUPS)
    display.show(lambda: graph_markers(TABLE_ONLY), "map")
    first = system.listen(MarkerArray, "sgg/markers")
    system.until(lambda: first)
    leftovers = {**drawn(CUP_ON_TABLE), ("robot", 0): Marker()}
    assert shown(first, leftovers) == {**drawn(TABLE_ONLY), ("robot", 0): Marker()}

    display.show(lambda: graph_markers(CUP_ON_TABLE), "map")
    late = system.listen(MarkerArray, "sgg/markers")
    system.until(lambda: shown(first) == shown(late) == drawn(CUP_ON_TABLE))
    display.show(lambda: graph_markers(TABLE_ONLY), "map")
    system.until(lambda: shown(first) == shown(late) == drawn(TABLE_ONLY))
