"""Names with spaces and accents, where Python does not take them for UTF-8."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from sensing.recordings import scene

NAME = "rez-de-chaussée 1"
READ_ALL = """
import json, sys
from pathlib import Path
from sgg_ros.sensing.images import read_color
from sgg_ros.sensing.map_file import read_map, write_map
from sgg_ros.sensing.recordings import open_recording
from sgg_ros.sensing.video import Video

folder, name = Path(sys.argv[1]), sys.argv[2]
write_map(read_map(folder / "map.yaml"), folder / f"{name} copy.yaml")
print(json.dumps({
    "map": read_map(folder / f"{name} copy.yaml").cells.tolist(),
    "photo": read_color(folder / f"{name}.png").shape,
    "video": Video(folder / f"{name}.avi", None, 5, "eye").read().color.shape,
    "frames": [len(list(open_recording(folder / kind))) for kind in ("MCAP", "SQLITE3", ".")],
}))
"""
ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def write_inputs(folder):
    folder.mkdir()
    Image.fromarray(np.uint8([[0, 205, 254]])).save(folder / f"{NAME}.pgm")
    Image.fromarray(scene.COLOR).save(folder / f"{NAME}.png")
    scene.write_video(folder / f"{NAME}.avi")
    for storage in ("MCAP", "SQLITE3"):
        scene.write_bag(folder / storage, scene.robot_messages(), storage)
    texts = {
        "map.yaml": f"image: {NAME}.pgm\nresolution: 1\norigin: [0, 0, 0]\nnegate: 0\n"
        "occupied_thresh: 0.65\nfree_thresh: 0.25",
        "rgb.txt": f"1.0 {NAME}.png",
        "groundtruth.txt": "1.0 0 0 0 0 0 0 1",
        "camera-intrinsics.txt": "50 0 32 0 50 24 0 0 1",
    }
    for name, text in texts.items():
        (folder / name).write_text(text, "utf-8")
    return folder


@pytest.mark.parametrize(
    ("locale", "folder_name"),
    [(ASCII, "mes données"), ({"LC_ALL": "C.UTF-8"}, os.fsdecode(b"donn\xe9es"))],
    ids=["an ASCII locale", "a Latin-1 name"],
)
def test_maps_photos_videos_and_recordings_are_read(tmp_path, locale, folder_name):
    folder = write_inputs(tmp_path / "plain").rename(tmp_path / folder_name)
    command = [sys.executable, "-c", READ_ALL, folder, NAME]
    read = subprocess.run(
        command, env=os.environ | locale, capture_output=True, cwd=Path(__file__).parents[1]
    )
    assert (read.returncode, read.stderr) == (0, b"")
    shape = [48, 64, 3]
    assert json.loads(read.stdout) == {
        "map": [[100, -1, 0]],
        "photo": shape,
        "video": shape,
        "frames": [3, 3, 1],
    }
