"""Bags whose recorder never closed them."""

import shutil
import sqlite3
import struct
from contextlib import closing

import lz4.frame
import numpy as np
import pytest
from rosbags.rosbag2 import Reader
from sensing.recordings.scene import COLOR, depth_m, pose_at, robot_messages, write_bag

from sgg_ros.errors import InputError
from sgg_ros.sensing.recordings import open_recording
from sgg_ros.sensing.recordings.bag_salvage import salvage

TIMES_S = range(1, 11)


def record(folder, storage="MCAP", compression=None, times_s=TIMES_S):
    """The bag's one file. tf comes first, and the metadata is never written."""
    messages = sorted(robot_messages(times_s=times_s), key=lambda message: "image" in message[0])
    (write_bag(folder, messages, storage, compression) / "metadata.yaml").unlink()
    return next(folder.iterdir())


def times_in(bag):
    before = {file: file.read_bytes() for file in bag.iterdir()}
    frames = list(open_recording(bag))
    for frame, pose in frames:
        np.testing.assert_allclose(pose, pose_at(frame.stamp_s), atol=1e-9)
        np.testing.assert_allclose(frame.depth_m, depth_m(pose), atol=0.005)
        np.testing.assert_array_equal(frame.color, COLOR)
    assert {file: file.read_bytes() for file in bag.iterdir()} == before
    return [frame.stamp_s for frame, _ in frames]


@pytest.mark.parametrize("tail", [b"", bytes(50_000)], ids=["cut", "zeros"])
def test_an_mcap_torn_in_its_chunk_gives_the_frames_before_the_tear(tmp_path, caplog, tail):
    file = record(tmp_path / "bag")
    data, at = file.read_bytes(), 0
    for _ in range(5):
        at = data.index(COLOR.tobytes(), at) + COLOR.nbytes
    file.write_bytes(data[: at - 100] + tail)
    assert times_in(file.parent) == [1, 2, 3, 4]
    assert caplog.text.count("bag.mcap: it is cut short; used what is whole") == 1


@pytest.mark.parametrize("compression", [None, "STORAGE", "MESSAGE"])
def test_an_mcap_without_its_end_gives_every_frame(tmp_path, compression):
    file = record(tmp_path / "bag", compression=compression)
    file.write_bytes(file.read_bytes()[:-200])
    assert times_in(file.parent) == list(TIMES_S)


def test_chunks_in_lz4_are_read_too(tmp_path):
    file = record(tmp_path / "bag")
    data = file.read_bytes()
    start = 17 + int.from_bytes(data[9:17], "little")
    packed = lz4.frame.compress(data[start:])
    chunk = struct.pack("<28xI3sQ", 3, b"lz4", len(packed)) + packed
    file.write_bytes(data[:start] + struct.pack("<BQ", 6, len(chunk)) + chunk)
    assert times_in(file.parent) == list(TIMES_S)


def test_a_real_mcap_gives_the_same_messages_with_and_without_its_index(public_data):
    file = public_data / "bag/sensor_msgs.mcap"
    with Reader(file) as reader:
        indexed = sorted((each.topic, each.msgtype, data) for each, _, data in reader.messages())
    assert sorted(salvage(file)) == indexed != []


@pytest.mark.parametrize("metadata", ["none", "empty", "whole"])
def test_a_database_that_lost_its_last_pages_gives_the_frames_before_them(tmp_path, caplog, metadata):
    file = record(tmp_path / "bag", "SQLITE3")
    if metadata == "whole":
        shutil.copy(
            write_bag(tmp_path / "other/bag", robot_messages(), "SQLITE3") / "metadata.yaml", file.parent
        )
    elif metadata == "empty":
        (file.parent / "metadata.yaml").touch()
    file.write_bytes(file.read_bytes()[: -12 * 4096])  # three frames' bytes, and a little
    times_s = times_in(file.parent)
    assert times_s in ([1, 2, 3, 4, 5, 6], [1, 2, 3, 4, 5, 6, 7])
    assert "bag.db3: database disk image is malformed; used what is whole" in caplog.text


@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
def test_a_database_left_in_a_write_gives_all_that_was_committed(tmp_path, journal):
    file, later = record(tmp_path / "bag", "SQLITE3", times_s=[1, 2]), record(tmp_path / "all", "SQLITE3")
    with closing(sqlite3.connect(file, isolation_level=None)) as db:
        db.executescript(f"PRAGMA journal_mode = {journal}; PRAGMA cache_size = 1; ATTACH '{later}' AS later")
        more = "INSERT INTO messages SELECT * FROM later.messages WHERE id NOT IN (SELECT id FROM messages)"
        db.executescript(f"{more} LIMIT 4; BEGIN; {more} LIMIT 1")
        left = shutil.copytree(file.parent, tmp_path / "left")
    assert len(list(left.iterdir())) > 1
    assert times_in(left) == [1, 2, 3, 4]


def test_a_split_bag_gives_its_compressed_files_though_the_last_is_empty(tmp_path, caplog):
    (bag := tmp_path / "bag").mkdir()
    record(tmp_path / "a", "SQLITE3", "FILE", [1, 2]).rename(bag / "bag_9.db3.zstd")
    record(tmp_path / "b", "SQLITE3", None, [3, 4]).rename(bag / "bag_10.db3")
    (bag / "bag_10.db3.zstd").write_bytes(b"\x28\xb5")
    (bag / "bag_11.db3").touch()
    assert times_in(bag) == [1, 2, 3, 4]
    assert "bag_11.db3" in caplog.text


def test_a_file_that_the_metadata_lists_and_that_is_gone_is_named(tmp_path, caplog):
    metadata = write_bag(tmp_path / "bag", robot_messages()) / "metadata.yaml"
    metadata.write_text(metadata.read_text().replace("- bag.mcap", "- bag.mcap\n  - bag_1.mcap"))
    assert times_in(metadata.parent) == [1, 2, 3]
    assert "bag_1.mcap" in caplog.text


def test_a_database_is_found_whatever_its_folder_is_called(tmp_path):
    folder = record(tmp_path / "bag", "SQLITE3").parent.rename(tmp_path / "essai #2, 50%20 à moi?")
    assert times_in(folder) == list(TIMES_S)


@pytest.mark.parametrize("name", ["bag.mcap", "bag.db3", "metadata.yaml"])
@pytest.mark.parametrize("contents", [b"", b"something else" * 100], ids=["empty", "text"])
def test_a_bag_with_nothing_whole_is_refused_in_one_line(tmp_path, caplog, name, contents):
    (tmp_path / name).write_bytes(contents)
    with pytest.raises(InputError, match=r"\A.*: not a readable ROS 2 bag: .+\Z"):
        open_recording(tmp_path)
    assert not caplog.text
