from dataclasses import replace

import numpy as np
import pytest
from nodes.samples import CUP_ON_TABLE
from rclpy.serialization import deserialize_message, serialize_message
from std_msgs.msg import String
from visualization_msgs.msg import Marker, MarkerArray

from sgg_ros.graph.local_graph import Relation
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.nodes.runtime.endpoints import Display
from sgg_ros.nodes.rviz.graph_shapes import GRAPH_GROUPS, graph_shapes
from sgg_ros.nodes.rviz.marker_display import Changes, MarkerDisplay
from sgg_ros.nodes.rviz.search_displays import belief_to_msg
from sgg_ros.sensing.occupancy import OccupancyMap
from sgg_ros.sensing.poses import Pose2D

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
    markers = Changes(GRAPH_GROUPS).anew(graph_shapes(graph), graph.frame_id)
    assert len({(each.ns, each.id) for each in markers}) == len(markers)
    return viewed(markers)


def test_boxes_and_edges_are_drawn_with_their_labels():
    markers = drawn(CUP_ON_TABLE)
    table, name = markers["object", 7], markers["object_labels", 7]
    assert (table.type, table.header.frame_id) == (Marker.CUBE, "map")
    assert (table.pose.position.y, table.scale.x, table.pose.orientation.w) == (2, 1.5, 1)
    assert (name.text, 0 < name.scale.x < name.scale.z) == ("dining table", True)
    assert [point.z for point in markers["relations", 0].points] == [0.8, 0.375]
    [on] = [marker for marker in markers.values() if marker.ns == "relation_labels"]
    assert (on.text, on.pose.position.z) == ("on", pytest.approx(0.5875))


def test_rooms_are_a_layer_above_with_their_doors():
    def room(id, x_m):
        corners_m = (x_m - 1, 0), (x_m + 1, 0), (x_m + 1, 2), (x_m - 1, 2)
        return Node(id, "room", "den", (x_m, 1, 1.25), (2, 2, 2.5), 1, outline=corners_m)

    markers = drawn(
        SceneGraph("map", (room(1, 1), room(2**40 + 2, 3)), (Relation(1, "door to", 2**40 + 2, 1),))
    )
    points = markers["room", 1].points
    assert ({point.z for point in points}, [point.x for point in points[8:]]) == ({3}, [1, 3])
    assert markers["room_labels", 2].pose.position.z > 3


def test_of_2000_objects_only_changes_are_sent_and_a_viewer_that_forgot_all_catches_up():
    cups = [Node(n, "object", "cup", (n % 50, n // 50, 1), (0.1, 0.1, 0.1), 0.9, n) for n in range(2000)]
    graph = SceneGraph("map", tuple(cups), tuple(Relation(n, "next to", n + 1, 1) for n in range(0, 2000, 2)))
    changes = Changes(GRAPH_GROUPS)
    shown = viewed(changes.anew(graph_shapes(graph), "map"))
    assert sum(marker.type == Marker.TEXT_VIEW_FACING for marker in shown.values()) == 300
    assert len(shown) < 600
    first = shown["older_objects", 0]
    corners_m = np.array([(point.x, point.y, point.z) for point in first.points[30:60]])
    assert corners_m.min(axis=0) == pytest.approx([0.95, -0.05, 0.95])
    a, b, c = corners_m.reshape(-1, 3, 3).transpose(1, 0, 2)
    assert (np.cross(b - a, c - a) * (a - (1, 0, 1))).sum(axis=1) == pytest.approx([0.0005] * 10)  # outwards
    assert (len(first.points), len(first.colors)) == (32 * 30, 32 * 10)
    assert changes.to(graph_shapes(graph), "map") == []

    later = replace(graph, nodes=(replace(cups[0], position=(0, 0, 2), last_seen_s=3000), *cups[1:-1]))
    markers = changes.to(graph_shapes(later), "map")
    assert len(markers) < 15
    assert viewed(markers, shown) == drawn(later)
    assert ("object_labels", 0) in drawn(later)
    assert viewed(marker for _ in range(13) for marker in changes.repeat()) == drawn(later)


def test_a_late_viewer_gets_all_and_a_restarted_node_removes_only_its_own_leftovers(system):
    def shown(heard, before=()):
        return viewed((marker for array in heard for marker in array.markers), before)

    display = MarkerDisplay(system.node, GRAPH_GROUPS)
    display.show(lambda: graph_shapes(TABLE_ONLY), "map")
    first = system.listen(MarkerArray, "sgg/markers")
    system.until(lambda: first)
    leftovers = {**drawn(CUP_ON_TABLE), ("robot", 0): Marker()}
    assert shown(first, leftovers) == {**drawn(TABLE_ONLY), ("robot", 0): Marker()}

    display.show(lambda: graph_shapes(CUP_ON_TABLE), "map")
    late = system.listen(MarkerArray, "sgg/markers")
    system.until(lambda: shown(first) == shown(late) == drawn(CUP_ON_TABLE))
    display.show(lambda: graph_shapes(TABLE_ONLY), "map")
    system.until(lambda: shown(first) == shown(late) == drawn(TABLE_ONLY))


@pytest.mark.parametrize(
    ("mass", "heat"),
    [([0.01, 0.09, 0.16, 0.64], [0, 0, 49, 98]), ([0.25] * 4, [98] * 4), ([0.0] * 4, [0] * 4)],
)
def test_the_heat_map_is_clear_where_the_last_fifth_of_the_belief_lies(mass, heat):
    grid = OccupancyMap(np.zeros((1, 4), np.int8), 0.2, Pose2D(0, 0))
    assert list(belief_to_msg(grid, np.array([mass]), "map").data) == heat


def test_a_display_is_built_only_for_a_listener(system):
    built = []
    Display(system.node, String, "shown").show(lambda: built.append(1) or String(data="hello"))
    MarkerDisplay(system.node, ()).show(lambda: built.append(2) or {}, "map")
    system.idle(0.5)
    assert not built
    heard = system.listen(String, "shown")
    system.until(lambda: heard)
    system.idle(0.3)
    assert (built, heard) == ([1], [String(data="hello")])
