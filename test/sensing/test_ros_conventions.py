"""What tf2, CameraInfo and image_transport allow, though few drivers do it."""

import struct
from types import SimpleNamespace as Message

import cv2
import numpy as np
import pytest

from sgg_ros.errors import InputError
from sgg_ros.sensing.image_decoding import color_from_msg, depth_from_msg
from sgg_ros.sensing.lens import Lens
from sgg_ros.sensing.transforms import TransformBuffer, rigid

RGB = np.full((4, 4, 3), (200, 100, 30), np.uint8)
DEEP = RGB.astype(np.uint16) * 256 + 7
MOSAIC = np.tile([[200, 100], [100, 30]], (2, 2)).astype(np.uint16) * 256


def compressed(form, pixels, suffix, header=b""):
    return Message(format=form, data=header + cv2.imencode(suffix, pixels)[1].tobytes())


def test_a_slash_before_a_frames_name_is_ignored_and_no_name_is_refused():
    tf, ahead = TransformBuffer(), rigid((1, 0, 0), (0, 0, 0, 1))
    tf.add("/map", "base_link", ahead, 5)
    tf.add_static("/base_link", "/camera", ahead)
    assert tf.lookup("map", "camera", 5)[0, 3] == tf.lookup("map", "/camera", 5)[0, 3] == 2
    with pytest.raises(InputError, match="lacks a frame's name"):
        tf.add("", "base_link", ahead, 6)
    assert tf.is_above("/map", "camera")


@pytest.mark.parametrize(("binning_x", "binning_y"), [(0, 0), (2, 2), (2, 1), (1, 4)])
def test_a_binned_window_sees_a_point_where_the_whole_sensor_does(binning_x, binning_y):
    info = Message(
        width=640, height=480, k=np.array([500, 0, 320, 0, 500, 240, 0, 0, 1]), d=[], distortion_model=""
    )
    info.roi = Message(x_offset=100, y_offset=40, width=400, height=320)
    info.binning_x, info.binning_y, bins = binning_x, binning_y, np.maximum([binning_x, binning_y], 1)
    image = np.zeros((320 // bins[1], 400 // bins[0], 3), np.uint8)
    camera, _ = Lens.from_msg(info, False).straighten_color(image)
    on_sensor = (camera.project(np.array([[0.1, 0.2, 1]]))[0] + 0.5) * bins - 0.5 + (100, 40)
    assert on_sensor == pytest.approx([370, 340])


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(
    ("encoding", "pixels"), [("rgb16", DEEP), ("bgr16", DEEP[..., ::-1]), ("bayer_rggb16", MOSAIC)]
)
def test_sixteen_bit_colour(encoding, pixels, order):
    data = pixels.astype(f"{order}u2").tobytes()
    image = Message(encoding=encoding, width=4, height=4, step=len(data) // 4, data=data)
    image.is_bigendian = order == ">"
    assert np.array_equal(color_from_msg(image), RGB)


@pytest.mark.parametrize(
    "image",
    [
        compressed("rgb8; tiff compressed ", RGB, ".tiff"),
        compressed("bgr8; tiff compressed ", RGB[..., ::-1], ".tiff"),
        compressed("rgb16; png compressed bgr16", DEEP[..., ::-1], ".png"),
        compressed("bayer_rggb16; png compressed ", MOSAIC, ".png"),
    ],
    ids=lambda image: image.format,
)
def test_colour_as_image_transport_hands_it_to_opencv(image):
    assert np.array_equal(color_from_msg(image), RGB)


def test_a_mosaic_that_was_made_grey_stays_grey():
    stripes = np.tile(np.array([0, 255], np.uint8), (8, 4))
    color = color_from_msg(compressed("bayer_rggb8; jpeg compressed mono8", stripes, ".jpg"))
    assert np.abs(color.astype(int) - stripes[..., None]).max() < 10


def test_compressed_depth_whose_format_is_only_its_encoding():
    image = compressed("32FC1", np.full((2, 2), 60, np.uint16), ".png", struct.pack("<iff", 0, 100, 10))
    assert depth_from_msg(image).tolist() == [[2, 2], [2, 2]]
