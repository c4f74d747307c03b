import pytest
from nodes.rviz.test_marker_display import drawn
from nodes.samples import CUP_ON_TABLE
from visualization_msgs.msg import Marker

from sgg_ros.graph.local_graph import Relation
from sgg_ros.graph.scene_graph import Node, SceneGraph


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
