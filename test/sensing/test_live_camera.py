"""Each kind of camera, from its driver's messages to a Frame."""

import struct

import numpy as np
import pytest
from sensing.recordings import scene
from sensing.recordings.scene import CAMERA, COLOR, depth_m, header, pose_at, shifted

from sgg_ros.errors import InputError
from sgg_ros.sensing.camera import Camera
from sgg_ros.sensing.lens import info_topic_beside
from sgg_ros.sensing.live_camera import CameraTopics, LiveCamera
from sgg_ros.sensing.transforms import TransformBuffer

HEAD, WALL_M = header(1, "eye"), depth_m(pose_at(0))
TOPICS = CameraTopics("rgb/image_raw", "rgb/camera_info", "depth/image_raw", "depth/camera_info")


def live(topics=TOPICS, info=None, transforms=None):
    camera = LiveCamera(topics, 0.016, transforms or TransformBuffer(), lambda: None)
    camera.add_color_info(info or scene.info("eye"))
    return camera


def frame_of(camera, color=None, depth=None, time_s=1):
    camera.add_color(color or scene.raw(header(time_s, "eye"), COLOR, "rgb8"))
    camera.add_depth(depth or scene.depth_msg(header(time_s, "eye"), WALL_M, "16UC1"))
    return camera.take()[0]


def padded(image):
    rows = np.pad(image.data.reshape(-1, image.step), ((0, 0), (0, 5)), constant_values=255)
    image.data, image.step = rows.ravel(), image.step + 5
    return image


def planar(encoding, chroma):
    image = scene.raw(HEAD, np.uint8([[121] * 64] * 48 + [chroma * 32] * 24), encoding)
    image.height = 48
    return image


@pytest.mark.parametrize(
    ("image", "rgb"),
    [
        (scene.raw(HEAD, COLOR, "rgb8"), COLOR),
        (scene.raw(HEAD, COLOR[..., ::-1], "bgr8"), COLOR),
        (scene.raw(HEAD, COLOR[..., [2, 1, 0, 0]], "bgra8"), COLOR),
        (scene.raw(HEAD, COLOR[..., 1], "mono8"), 100),
        (scene.raw(HEAD, np.tile(np.uint8([[121, 82], [121, 177]]), (48, 32, 1)), "yuyv"), COLOR),
        (scene.raw(HEAD, np.tile(np.uint8([[82, 121], [177, 121]]), (48, 32, 1)), "uyvy"), COLOR),
        (planar("nv12", [82, 177]), COLOR),
        (planar("nv21", [177, 82]), COLOR),
    ],
)
def test_colour_with_padded_rows_becomes_rgb(image, rgb):
    np.testing.assert_allclose(frame_of(live(), padded(image)).color.astype(int), rgb, atol=3)


@pytest.mark.parametrize(
    "form", ["16UC1", "mono16", "32FC1", "16UC1; compressedDepth", "32FC1; compressedDepth png"]
)
def test_compressed_colour_pairs_with_each_form_of_depth(form):
    color = scene.compressed(HEAD, "rgb8; jpeg compressed bgr8", scene.encoded(COLOR, "jpeg"))
    depth = scene.depth_msg(HEAD, WALL_M, form)
    frame = frame_of(live(), color, depth if ";" in form else padded(depth))
    np.testing.assert_allclose(frame.color.astype(int), COLOR, atol=3)
    np.testing.assert_allclose(frame.depth_m, WALL_M, atol=0.005)


def test_zero_nan_and_infinity_are_unmeasured():
    values = np.tile([0, np.nan, np.inf, -np.inf, -1, 2, 2, 2], (48, 8))
    frame = frame_of(live(), depth=scene.depth_msg(HEAD, values, "32FC1"))
    np.testing.assert_array_equal(frame.depth_m, np.where(values == 2, 2, np.nan))


def test_rvl_is_decoded_and_refused_when_cut_short():
    # Two zeros; three values, changed by +1000, +1 and -2; one zero; no values.
    words = struct.pack("<IIII", 3, 2, 0x238AF323, 0x10000000)
    camera = live(info=scene.info("eye", Camera(3, 2, 2.0, 2.0, 1.0, 0.5)))
    color, form = scene.raw(HEAD, COLOR[:2, :3], "rgb8"), "16UC1; compressedDepth rvl"
    frame = frame_of(camera, color, scene.compressed(HEAD, form, bytes(12) + words))
    np.testing.assert_allclose(frame.depth_m, [[np.nan, np.nan, 1], [1.001, 0.999, np.nan]], rtol=1e-6)
    with pytest.raises(InputError, match="damaged"):
        frame_of(live(), depth=scene.compressed(HEAD, form, bytes(12) + words[:-4]))


def test_depth_of_another_size_is_scaled_or_placed_by_its_own_calibration():
    half, wide = CAMERA.resized(32, 24), Camera(160, 90, 80.0, 80.0, 79.5, 44.5)
    camera = live()
    frame = frame_of(camera, depth=scene.depth_msg(HEAD, depth_m(pose_at(0), half), "32FC1"))
    np.testing.assert_allclose(frame.depth_m, WALL_M, rtol=0.05)
    assert camera.needs_depth_info
    camera.add_depth_info(scene.info("eye", wide))
    image = scene.depth_msg(header(2, "eye"), depth_m(pose_at(0), wide), "32FC1")
    np.testing.assert_allclose(frame_of(camera, depth=image, time_s=2).depth_m, WALL_M, rtol=0.04)


def test_depth_in_another_frame_is_aligned_once_its_calibration_and_tf_have_come():
    other, eye_from_other = Camera(160, 120, 100.0, 100.0, 79.5, 59.5), shifted(0.05, 0.1, -0.3)
    camera = live(transforms=(transforms := TransformBuffer()))

    def frame_at(time_s):
        seen_m = depth_m(pose_at(0) @ eye_from_other, other)
        return frame_of(camera, depth=scene.depth_msg(header(time_s, "ir"), seen_m, "32FC1"), time_s=time_s)

    with pytest.raises(InputError, match="depth/camera_info has no calibration"):
        frame_at(1)
    camera.add_depth_info(scene.info("ir", other))
    with pytest.raises(InputError, match="tf does not connect 'ir' to 'eye'"):
        frame_at(2)
    transforms.add("eye", "ir", eye_from_other, 0)
    np.testing.assert_allclose(frame_at(3).depth_m, WALL_M, rtol=0.04)


def test_an_aligned_camera_needs_neither_tf_nor_more_depth_calibrations():
    camera = live()
    camera.add_depth_info(scene.info("eye"))
    frame_of(camera)
    assert (camera.needs_tf, camera.needs_depth_info) == (False, False)


@pytest.mark.parametrize(("topic", "k1"), [("rgb/image_raw", -0.2), ("rgb/image_rect_color", 0)])
def test_distortion_is_undone_in_colour_and_depth_unless_the_driver_has_done_so(topic, k1):
    camera = live(CameraTopics(topic, "k", "mm"), scene.info("eye", distortion=(-0.2, 0, 0, 0, 0)))
    # Each pixel holds its own column, so the result shows where it was taken from.
    columns = np.tile(np.arange(1, 65, dtype=np.uint8), (48, 1))
    frame = frame_of(camera, scene.raw(HEAD, columns, "mono8"), scene.depth_msg(HEAD, columns, "32FC1"))
    x, y = CAMERA.rays()[..., 0], CAMERA.rays()[..., 1]
    source = 1 + CAMERA.cx + CAMERA.fx * x * (1 + k1 * (x**2 + y**2))
    np.testing.assert_allclose(frame.color[..., 0], source, atol=0.6)
    np.testing.assert_allclose(frame.depth_m, source, atol=0.6)


def test_frames_go_on_after_the_clock_jumps_back():
    camera = live()
    assert [frame_of(camera, time_s=time_s).stamp_s for time_s in (900, 901, 3, 4)] == [900, 901, 3, 4]


def test_only_the_newest_frame_is_taken_and_only_once():
    camera = live(CameraTopics("rgb", "k"))
    for time_s in (1, 2):
        camera.add_color(scene.raw(header(time_s, "eye"), COLOR, "rgb8"))
    frame, _ = camera.take()
    assert (frame.stamp_s, frame.depth_m, camera.take()) == (2, None, None)


def test_an_uncalibrated_camera_is_named():
    info = scene.info("eye")
    info.k[:] = 0
    with pytest.raises(InputError, match="rgb/camera_info: the camera is not calibrated"):
        frame_of(live(info=info))


def test_a_waiting_camera_says_for_what():
    camera = LiveCamera(TOPICS, 0.016, TransformBuffer(), lambda: None)
    assert camera.complaint() == "waiting for a frame on rgb/image_raw and depth/image_raw"
    camera.add_color(scene.raw(HEAD, COLOR, "rgb8"))
    assert "on depth/image_raw; for a camera without depth" in camera.complaint()
    camera.add_color(scene.raw(header(2, "eye"), COLOR, "rgb8"))
    camera.add_depth(scene.depth_msg(header(2.1, "eye"), WALL_M, "16UC1"))
    assert "rgb/image_raw at 2.000 s and depth/image_raw at 2.100 s" in camera.complaint()
    camera.add_color(scene.raw(header(2.1, "eye"), COLOR, "rgb8"))
    assert (camera.take(), camera.complaint()) == (None, "waiting for rgb/camera_info")
    camera.add_color_info(scene.info("eye"))
    assert camera.take()
    assert not camera.complaint()


@pytest.mark.parametrize("topic", ["/a/image_raw", "/a/image_raw/compressed", "/a/depth/compressedDepth"])
def test_the_calibration_lies_beside_the_raw_topic(topic):
    assert info_topic_beside(topic) == "/a/camera_info"
