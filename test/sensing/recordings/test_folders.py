import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation
from sensing.recordings.scene import COLOR, depth_m, encoded, pose_at, shifted, write_folder

from sgg_ros.errors import InputError
from sgg_ros.sensing.recordings import open_recording


def test_a_level_folder_is_read_as_written(tmp_path):
    recording = open_recording(write_folder(tmp_path))
    frame, pose = list(recording)[2]
    assert (len(recording), recording.frame_id, recording.occupancy) == (3, "map", None)
    assert recording.level.has_floor
    assert frame.stamp_s == pytest.approx(2 / 30)
    np.testing.assert_allclose(pose, pose_at(2 / 30))
    np.testing.assert_allclose(frame.depth_m, depth_m(pose), atol=0.001)
    assert set(recording.files()) == set(tmp_path.iterdir())


@pytest.mark.parametrize("turn_deg", [(20, -10, 40), (90, 0, 0), (170, 30, 0)])
def test_a_tilted_world_is_levelled_with_its_floor_at_zero(tmp_path, turn_deg):
    world_from_map = shifted(1, 2, 3)
    world_from_map[:3, :3] = Rotation.from_euler("xyz", turn_deg, degrees=True).as_matrix()
    _, pose = next(iter(open_recording(write_folder(tmp_path, world_from_map=world_from_map))))
    np.testing.assert_allclose(pose[2], pose_at(0)[2], atol=0.03)


def test_a_folder_without_depth_is_valid(tmp_path):
    recording = open_recording(write_folder(tmp_path, with_depth=False))
    assert [frame.depth_m for frame, _ in recording] == [None] * 3
    assert not recording.level.has_floor


def test_damaged_frames_are_left_out_with_a_warning(tmp_path, caplog):
    write_folder(tmp_path, 4)
    (tmp_path / "frame-000000.pose.txt").write_text("nan " * 16)
    (tmp_path / "frame-000001.color.png").write_bytes(encoded(COLOR)[:60])
    (tmp_path / "frame-000002.depth.png").unlink()
    assert [round(frame.stamp_s * 30) for frame, _ in open_recording(tmp_path)] == [3]
    assert all(name in caplog.text for name in ("000000.pose", "000001.color", "000002.depth"))


def test_frames_may_be_named_by_their_bare_numbers(tmp_path):
    for file in list(write_folder(tmp_path, 13).glob("frame-*")):
        file.rename(tmp_path / f"{int(file.name[6:12])}{file.name[12:]}")
    (tmp_path / "._0.color.png").write_bytes(b"what macOS adds")
    assert [round(frame.stamp_s * 30) for frame, _ in open_recording(tmp_path)] == list(range(13))


def test_a_frame_is_not_turned_away_from_its_depth_and_pose(tmp_path):
    exif, color = Image.Exif(), COLOR.copy()
    exif[0x0112], color[0] = 3, 0
    Image.fromarray(color).save(write_folder(tmp_path, 1) / "frame-000000.color.png", exif=exif)
    ((frame, _),) = open_recording(tmp_path)
    np.testing.assert_array_equal(frame.color, color)


@pytest.mark.parametrize(("count", "kept"), [(30, 30), (180, 30)])
def test_a_long_slow_recording_is_thinned_to_five_frames_a_second(tmp_path, count, kept):
    recording = open_recording(write_folder(tmp_path, count, with_depth=False))
    assert recording.drop_repeats() == count - kept
    assert len(list(recording)) == kept


def test_the_real_kitchen_is_levelled_and_loses_no_frame(public_data):
    recording = open_recording(public_data / "kitchen")
    assert (len(recording), recording.drop_repeats(), recording.level.has_floor) == (125, 0, True)
    assert 1.0 < next(iter(recording))[1][2, 3] < 2.0  # held in the hand


@pytest.mark.parametrize(("name", "cause"), [("gone", "No such file"), ("", "no frames named like")])
def test_what_is_no_recording_is_refused(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        open_recording(tmp_path / name)


def write_tum(folder, pose_times_s=(0.9, 1.1, 1.9, 2.1, 5.0)):
    folder.mkdir()
    epoch_s, lists = 1305031100, {"rgb": [], "depth": [], "groundtruth": []}
    (folder / "rgb.png").write_bytes(encoded(COLOR))
    (folder / "depth 1.png").write_bytes(encoded(np.full((48, 64), 10000, np.uint16)))
    for time_s in (1, 2, 3):
        lists["rgb"].append(f"{epoch_s + time_s:.6f} rgb.png")
        lists["depth"].append(f"{epoch_s + time_s + 0.01:.6f} depth 1.png")
    for time_s in pose_times_s:
        pose = pose_at(time_s)
        numbers = epoch_s + time_s, *pose[:3, 3], *Rotation.from_matrix(pose[:3, :3]).as_quat()
        lists["groundtruth"].append(" ".join(f"{number:.18e}" for number in numbers))
    for name, lines in lists.items():
        (folder / f"{name}.txt").write_text("\r\n".join(["# a comment", *lines]), "utf-8-sig")
    return folder


def test_tum_poses_are_interpolated_but_not_across_a_gap(tmp_path, caplog):
    recording = open_recording(write_tum(tmp_path / "rgbd_dataset_freiburg2_desk"))
    _, (frame, pose) = recording
    assert "left out 1 frames without a pose" in caplog.text
    assert (frame.camera.fx, frame.depth_m[0, 0]) == (520.9, 2.0)
    np.testing.assert_allclose(np.linalg.solve(recording.level.map_from_world, pose), pose_at(2), atol=1e-6)


def test_tum_intrinsics_come_from_a_file_or_are_asked_for(tmp_path):
    folder = write_tum(tmp_path / "mine")
    with pytest.raises(InputError, match=r"needs camera-intrinsics\.txt"):
        open_recording(folder)
    (folder / "camera-intrinsics.txt").write_text("40 0 32\n0 41 24\n0 0 1")
    assert next(iter(open_recording(folder)))[0].camera.fy == 41
