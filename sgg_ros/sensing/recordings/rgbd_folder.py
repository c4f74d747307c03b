"""A folder of numbered RGB-D frames with poses, laid out as 7-Scenes and 3DMatch are."""

import re
from pathlib import Path

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.sensing.recordings.folder import INTRINSICS_FILE, ImageFolder, read_intrinsics, read_matrix
from sgg_ros.sensing.recordings.settings import RecordingSettings

_COLOR_FILE = re.compile(r"(?!\.)(.*?(\d+))\.color\.(jpe?g|png)", re.IGNORECASE)
_FRAME_RATE_HZ = 30  # the files have no stamps; a Kinect's rate


class RgbdFolder(ImageFolder):
    """A recording of files such as frame-000000.color.jpg, .depth.png and .pose.txt."""

    def __init__(self, folder: Path, settings: RecordingSettings) -> None:
        self.frame_id = settings.map_frame or "map"
        names = [_COLOR_FILE.fullmatch(file.name) for file in folder.iterdir()]
        colors = {int(name[2]) * 10**9 // _FRAME_RATE_HZ: name for name in names if name}
        if not colors:
            raise InputError(f"{folder}: no frames named like frame-000000.color.jpg, no rgb.txt and no bag")
        if len(colors) < sum(map(bool, names)):
            raise InputError(f"{folder}: two colour images have the same frame number")
        has_depth = any(folder.glob("*.depth.*"))
        images = {
            stamp_ns: (folder / name[0], folder / f"{name[1]}.depth.png" if has_depth else None)
            for stamp_ns, name in colors.items()
        }
        intrinsics = settings.lens() or read_intrinsics(folder / INTRINSICS_FILE)
        super().__init__(folder, images, intrinsics, lambda at: _pose(folder / f"{colors[at][1]}.pose.txt"))


def _pose(path: Path) -> Floats:
    pose = read_matrix(path, 4)
    rotation = pose[:3, :3]
    is_rotation = np.allclose(rotation @ rotation.T, np.eye(3), atol=0.02) and np.linalg.det(rotation) > 0
    if not is_rotation or not np.allclose(pose[3], (0, 0, 0, 1)):
        raise InputError(f"{path}: not a rotation and translation with a last row of 0 0 0 1")
    return pose
