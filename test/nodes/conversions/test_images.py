from array import array

import numpy as np
import pytest
from nodes.conversions.test_graphs import sent
from nodes.samples import CAMERA, STAMP_NS
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from sgg_ros.errors import InputError
from sgg_ros.nodes.conversions import geometry as geometry
from sgg_ros.nodes.conversions import graphs as graphs
from sgg_ros.nodes.conversions import images as images
from sgg_ros.sensing.image_decoding import color_from_msg, depth_from_msg
from sgg_ros.sensing.lens import Lens
from sgg_ros.sensing.rgbd import frame_from_msgs

STAMP = geometry.stamp_to_msg(STAMP_NS)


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
