"""A folder of RGB-D frames with poses, laid out as 7-Scenes and 3DMatch are (docs/graphs.md)."""

import logging
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.files import reading
from sgg_ros.sensing.camera import Camera
from sgg_ros.sensing.frame import Frame
from sgg_ros.sensing.images import read_color, read_depth
from sgg_ros.sensing.level import Level, find_level

_FRAME_RATE_HZ = 30.0
_FRAMES_TO_LEVEL = 24
_log = logging.getLogger(__name__)


class RgbdFolder:
    """Yields each frame with its `map_from_camera`, z up. A damaged frame is left out, with a warning."""

    def __init__(self, folder: Path | str) -> None:
        self._folder = folder = Path(folder)
        with reading(folder):
            names = [
                re.fullmatch(r"[^.].*?(\d+)\.color\.(jpe?g|png)", f.name, re.I) for f in folder.iterdir()
            ]
        self._colors = sorted((int(name[1]), folder / name[0]) for name in names if name)
        if not self._colors:
            raise InputError(f"{folder}: no frames named like frame-000000.color.jpg")
        if len(dict(self._colors)) < len(self._colors):
            raise InputError(f"{folder}: two colour images have the same frame number")
        path = folder / "camera-intrinsics.txt"
        matrix = _read_matrix(path, 3)
        if matrix[0, 0] <= 0 or matrix[1, 1] <= 0 or not np.allclose(matrix[2], (0, 0, 1)):
            raise InputError(f"{path}: the rows must be fx 0 cx, 0 fy cy and 0 0 1")
        self._intrinsics = matrix[[0, 1, 0, 1], [0, 1, 2, 2]].tolist()

    def __len__(self) -> int:
        return len(self._colors)

    def __iter__(self) -> Iterator[tuple[Frame, Floats]]:
        map_from_world = self.level.map_from_world
        for number, path in self._colors:
            try:
                frame, world_from_camera = self._read(number, path)
            except InputError as error:
                _log.warning("left out a frame: %s", error)
            else:
                yield frame, map_from_world @ world_from_camera

    def files(self) -> list[Path]:
        return [
            path
            for path in self._folder.iterdir()
            if path.suffix.lower() in (".jpg", ".jpeg", ".png", ".txt")
        ]

    @cached_property
    def level(self) -> Level:
        clouds_m, poses, errors = [], [], []
        for number, path in self._colors[:: max(1, len(self) // _FRAMES_TO_LEVEL)]:
            try:
                frame, world_from_camera = self._read(number, path)
            except InputError as error:
                errors.append(error)
            else:
                assert frame.depth_m is not None
                step = max(1, frame.camera.width // 64)
                clouds_m.append(frame.camera.rays()[::step, ::step] * frame.depth_m[::step, ::step, None])
                poses.append(world_from_camera)
        if not poses:
            raise errors[0]
        return find_level(clouds_m, poses)

    def _read(self, number: int, path: Path) -> tuple[Frame, Floats]:
        name = path.name.rsplit(".", 2)[0]
        pose = _read_pose(path.with_name(f"{name}.pose.txt"))
        color, depth_m = read_color(path), read_depth(path.with_name(f"{name}.depth.png"))
        if color.shape[:2] != depth_m.shape:
            raise InputError(f"{path}: its size differs from its depth image's")
        camera = Camera(color.shape[1], color.shape[0], *self._intrinsics)
        return Frame(number / _FRAME_RATE_HZ, "camera_optical", camera, color, depth_m), pose


def _read_pose(path: Path) -> Floats:
    pose = _read_matrix(path, 4)
    rotation = pose[:3, :3]
    is_rotation = np.allclose(rotation @ rotation.T, np.eye(3), atol=0.02) and np.linalg.det(rotation) > 0
    if not is_rotation or not np.allclose(pose[3], (0, 0, 0, 1)):
        raise InputError(f"{path}: not a rotation and translation with a last row of 0 0 0 1")
    return pose


def _read_matrix(path: Path, size: int) -> Floats:
    with reading(path):
        numbers = np.array(re.sub(r"#.*", "", path.read_text("utf-8-sig")).split(), float)
        if len(numbers) != size * size or not np.isfinite(numbers).all():
            raise ValueError(f"expected a {size}x{size} matrix of finite numbers")
    return numbers.reshape(size, size)
