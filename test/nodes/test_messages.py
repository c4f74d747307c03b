import math
from array import array

import numpy as np
import pytest
from nav_msgs.msg import MapMetaData, OccupancyGrid
from nodes.samples import CAMERA, CUP_ON_TABLE, STAMP_NS, cup_ahead
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from sgg_ros.errors import InputError
from sgg_ros.nodes.conversions import geometry as geometry
from sgg_ros.nodes.conversions import graphs as graphs
from sgg_ros.nodes.conversions import images as images
from sgg_ros.sensing.image_decoding import color_from_msg, depth_from_msg
from sgg_ros.sensing.lens import Lens
from sgg_ros.sensing.messages import map_from_msg, pose_from_msg
from sgg_ros.sensing.occupancy import FREE, OCCUPIED, UNKNOWN, OccupancyMap
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.rgbd import frame_from_msgs
from sgg_ros.sensing.robot_profile import RobotProfile

STAMP = geometry.stamp_to_msg(STAMP_NS)


def sent(message):
    return deserialize_message(serialize_message(message), type(message))


def test_a_local_graph_survives_the_wire_with_its_exact_stamp():
    before = cup_ahead()
    message = sent(graphs.local_graph_to_msg(before, STAMP))
    after = graphs.local_graph_from_msg(message)
    assert (message.header.stamp.sec, message.header.stamp.nanosec) == (1_800_000_000, 123_456_789)
    assert (after.frame_id, after.camera, after.relations) == ("eye", CAMERA, before.relations)
    np.testing.assert_array_equal(after.depth_m, before.depth_m)
    for got, wanted in zip(after.objects, before.objects, strict=True):
        np.testing.assert_equal(vars(got), vars(wanted))


def test_a_scene_graph_survives_the_wire():
    assert graphs.scene_graph_from_msg(sent(graphs.scene_graph_to_msg(CUP_ON_TABLE, STAMP))) == CUP_ON_TABLE


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda graph: graph.depth.pop(), "do not fill"),
        (lambda graph: setattr(graph, "fx", 0.0), "focal length"),
        (lambda graph: graph.objects.pop(), "two ids"),
        (lambda graph: graph.objects[0].scores.pop(), "each with a score"),
        (lambda graph: graph.objects[0].points.pop(), "each point"),
        (lambda graph: graph.objects[0].points.extend([math.nan] * 3), "finite"),
    ],
)
def test_a_malformed_local_graph_is_refused_with_the_cause(spoil, cause):
    message = graphs.local_graph_to_msg(cup_ahead(), STAMP)
    spoil(message)
    with pytest.raises(InputError, match=cause):
        graphs.local_graph_from_msg(message)


@pytest.mark.parametrize(("field", "value"), [("layer", "Object"), ("layer", ""), ("confidence", 2.0)])
def test_a_node_that_fusion_could_not_have_made_is_refused(field, value):
    message = graphs.scene_graph_to_msg(CUP_ON_TABLE, STAMP)
    setattr(message.nodes[0], field, value)
    with pytest.raises(InputError, match=f"node 3 has .*{field}"):
        graphs.scene_graph_from_msg(message)


def test_a_frame_survives_the_wire():
    random, header = np.random.default_rng(0), Header(stamp=STAMP, frame_id="eye")
    color = random.integers(0, 256, (480, 640, 3), np.uint8)
    depth_m = random.uniform(0.5, 5, (480, 640)).astype(np.float32)
    depth_m[0] = np.nan
    lens = Lens.from_msg(sent(images.camera_to_msg(CAMERA, header)), False)
    messages = sent(images.color_to_msg(color, header)), sent(images.depth_to_msg(depth_m, header))
    frame = frame_from_msgs("eye", messages[0], lens, messages[1], lens, None)
    assert (frame.camera, frame.frame_id) == (CAMERA, "eye")
    np.testing.assert_array_equal(frame.color, color)
    np.testing.assert_array_equal(frame.depth_m, depth_m)


def test_bgr_with_padded_rows_becomes_rgb():
    image = Image(height=2, width=1, encoding="bgr8", step=4, data=[1, 2, 3, 0, 4, 5, 6, 0])
    assert color_from_msg(image).tolist() == [[[3, 2, 1]], [[6, 5, 4]]]


@pytest.mark.parametrize(
    ("encoding", "values"),
    [
        ("16UC1", np.array([1500, 0, 0], "<u2")),
        ("16UC1", np.array([1500, 0, 0], ">u2")),
        ("32FC1", np.array([1.5, np.inf, 0], "<f4")),
    ],
)
def test_depth_becomes_metres_and_nan_where_unmeasured(encoding, values):
    image = Image(height=1, width=3, encoding=encoding, step=values.nbytes, data=array("B", values.tobytes()))
    image.is_bigendian = int(values.dtype.byteorder == ">")
    np.testing.assert_allclose(depth_from_msg(image), [[1.5, np.nan, np.nan]], rtol=1e-6)


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (Image(height=1, width=1, encoding="jpeg", step=3, data=[0] * 3), "'jpeg' is not one of rgb8, bgr8"),
        (Image(height=2, width=1, encoding="rgb8", step=3, data=[0] * 5), "5 bytes"),
        (Image(height=1, width=2, encoding="rgb8", step=3, data=[0] * 3), "rows of 3"),
        (Image(encoding="rgb8"), "0 bytes"),
    ],
)
def test_a_malformed_image_is_refused_with_the_cause(image, cause):
    with pytest.raises(InputError, match=cause):
        color_from_msg(image)


def test_poses_survive_the_wire():
    pose = Pose2D(1, -2, 2.5)
    assert vars(pose_from_msg(sent(geometry.pose_to_msg(pose)))) == pytest.approx(vars(pose))
    matrix = pose.matrix() @ RobotProfile().base_from_camera
    assert geometry.transform_from_msg(sent(geometry.transform_to_msg(matrix))) == pytest.approx(matrix)


def test_a_map_survives_the_wire_row_by_row():
    cells = np.array([[FREE, OCCUPIED, UNKNOWN], [FREE, FREE, OCCUPIED]])
    message = sent(geometry.map_to_msg(OccupancyMap(cells, 0.05, Pose2D(-1, 2)), Header()))
    assert (message.info.width, list(message.data)) == (3, [0, 100, -1, 0, 0, 100])
    after = map_from_msg(message)
    assert (after.cells.tolist(), after.resolution_m, after.origin) == (cells.tolist(), 0.05, Pose2D(-1, 2))


def test_a_map_of_probabilities_is_free_only_where_they_are_low():
    grid = OccupancyGrid(info=MapMetaData(resolution=0.1, width=3, height=1), data=[10, 50, 90])
    assert map_from_msg(grid).cells.tolist() == [[FREE, UNKNOWN, OCCUPIED]]
    grid.data.pop()
    with pytest.raises(InputError, match="not a map"):
        map_from_msg(grid)
