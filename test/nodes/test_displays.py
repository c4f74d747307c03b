from dataclasses import replace

import pytest
from nodes.samples import CUP_ON_TABLE
from std_msgs.msg import String
from visualization_msgs.msg import Marker

from sgg_ros.nodes.endpoints import Display
from sgg_ros.nodes.markers import MarkerSet, graph_markers


def test_boxes_and_edges_are_drawn_with_their_labels():
    markers = {(marker.ns, marker.id): marker for marker in graph_markers(CUP_ON_TABLE)}
    table = markers["object", 7]
    assert (table.type, table.header.frame_id) == (Marker.CUBE, "map")
    assert (table.pose.position.y, table.scale.x) == (2, 1.5)
    assert markers["object_labels", 3].text == "cup"
    assert [point.z for point in markers["relations", 0].points] == [0.8, 0.375]
    assert markers["relation_labels", 0].text == "on"
    assert markers["relation_labels", 0].pose.position.z == pytest.approx(0.5875)


def test_what_left_the_graph_is_deleted_once():
    drawn, table_only = MarkerSet(), replace(CUP_ON_TABLE, nodes=CUP_ON_TABLE.nodes[1:], relations=())

    def deleted(graph):
        return {
            (m.ns, m.id) for m in drawn.replace(graph_markers(graph)).markers if m.action == Marker.DELETE
        }

    assert deleted(CUP_ON_TABLE) == set()
    assert deleted(table_only) == {
        ("object", 3),
        ("object_labels", 3),
        ("relations", 0),
        ("relation_labels", 0),
    }
    assert deleted(table_only) == set()


def test_a_display_is_built_only_for_a_listener(system):
    built = []
    Display(system.node, String, "shown").show(lambda: built.append(1) or String(data="hello"))
    system.idle(0.5)
    assert not built
    heard = system.listen(String, "shown")
    system.until(lambda: heard)
    system.idle(0.3)
    assert (built, heard) == ([1], [String(data="hello")])
