"""Videos, USB cameras and their calibration files."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from sensing.recordings import scene

from sgg_ros.errors import InputError
from sgg_ros.sensing.calibration import read_calibration
from sgg_ros.sensing.camera import Camera
from sgg_ros.sensing.lens import Lens
from sgg_ros.sensing.recordings import RecordingSettings, open_recording
from sgg_ros.sensing.video import Video


def test_a_real_calibration_file_gives_the_raw_camera(public_data):
    lens = read_calibration(public_data / "camera_info/usb_cam.yaml")
    assert lens.camera == Camera(640, 480, 438.783367, 437.302876, 305.593336, 243.738352)
    assert lens.distortion == (-0.361976, 0.110510, 0.001014, 0.000505, 0)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("image_width: 64\n", "", "image_width: Field required"),
        ("60, 0, 31.5", "0, 0, 31.5", "focal length"),
        (", 0, 0, 1]", "]", "camera_matrix: its data must be"),
        ("plumb_bob", "fov", "cannot undo distortion 'fov'"),
        (scene.CALIBRATION, "60 0 31.5", "not camera_calibration's YAML"),
    ],
)
def test_a_bad_calibration_file_is_named_with_the_cause(tmp_path, old, new, cause):
    (tmp_path / "c.yaml").write_text(scene.CALIBRATION.replace(old, new))
    with pytest.raises(InputError, match=f"c.yaml: .*{cause}"):
        read_calibration(tmp_path / "c.yaml")


def test_a_calibration_file_stands_in_for_a_recordings_own(tmp_path):
    (tmp_path / "c.yaml").write_text(scene.CALIBRATION)
    (scene.write_folder(tmp_path) / "camera-intrinsics.txt").unlink()
    bag = scene.write_bag(tmp_path / "bag", scene.robot_messages()[1:])
    for path in (tmp_path, bag):
        frame, _ = next(iter(open_recording(path, RecordingSettings(calibration=str(tmp_path / "c.yaml")))))
        assert frame.camera.fx == 60


@pytest.mark.parametrize(("rate_hz", "numbers"), [(4, [0, 2, 5, 8]), (30, range(10))])
def test_a_video_is_thinned_to_the_rate_and_ends(tmp_path, rate_hz, numbers):
    frames = list(iter(Video(scene.write_video(tmp_path / "v.avi"), None, rate_hz, "eye").read, None))
    np.testing.assert_allclose([f.color[9, 9] for f in frames], [(20 * n, 100, 30) for n in numbers], atol=5)


def test_what_is_no_video_or_not_of_this_camera_is_refused(tmp_path):
    (tmp_path / "text.mp4").write_text("no video")
    scene.write_video(tmp_path / "v.avi")
    causes = {"gone.mp4": "No such file", "text.mp4": "not a readable video", "v.avi": "does not fit"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=f"{name}: .*{cause}"):
            Video(tmp_path / name, Lens(Camera.from_fov(1280, 720, 1)), 5, "eye")


class Webcam:
    """Stands in for OpenCV's capture. Its buffer holds the picture from just after the last grab."""

    def __init__(self):
        self.is_plugged_in, self.is_open, self.scene, self.buffer, self.properties = True, False, 0, 0, {}
        self.set, self.get = self.properties.__setitem__, lambda _: 30

    def open(self, *_):
        self.is_open = self.is_plugged_in
        return self.is_open

    def isOpened(self):
        return self.is_open

    def release(self):
        self.is_open = False

    def grab(self):
        self.grabbed, self.buffer = self.buffer, self.scene
        return self.is_plugged_in

    def read(self):
        size = self.properties[cv2.CAP_PROP_FRAME_HEIGHT], self.properties[cv2.CAP_PROP_FRAME_WIDTH], 3
        return self.grab(), np.full(size, self.grabbed, np.uint8)


def test_a_usb_camera_gives_fresh_frames_of_the_calibrated_size_and_may_be_plugged_in_again(
    tmp_path, monkeypatch
):
    webcam = Webcam()
    monkeypatch.setattr(cv2, "VideoCapture", lambda: webcam)
    monkeypatch.setattr(Path, "is_char_device", lambda _: True)
    video = Video(tmp_path, Lens(scene.CAMERA), 5, "eye")
    webcam.scene = 7
    np.testing.assert_array_equal(video.read().color, np.full((48, 64, 3), 7))
    webcam.is_plugged_in = False
    for cause in ("gives no image", "cannot open the camera"):
        with pytest.raises(InputError, match=cause):
            video.read()
    webcam.is_plugged_in = True
    assert video.read().camera == scene.CAMERA
