"""The base of the recordings that are folders of image files."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError, naming
from sgg_ros.files import reading
from sgg_ros.sensing.camera import Camera
from sgg_ros.sensing.frame import Frame
from sgg_ros.sensing.images import read_color, read_depth
from sgg_ros.sensing.lens import Lens
from sgg_ros.sensing.recordings.recording import FramePose, Recording

INTRINSICS_FILE = "camera-intrinsics.txt"


class ImageFolder(Recording):
    """A recording of colour and depth files, by stamp. `intrinsics` is a lens, or fx, fy, cx and cy."""

    _DEPTH_UNITS_PER_MM = 1

    def __init__(
        self,
        path: Path,
        images: Mapping[int, tuple[Path, Path | None]],
        intrinsics: Lens | Sequence[float],
        pose_at: Callable[[int], Floats],
    ) -> None:
        super().__init__(path, images, pose_at)
        self._images, self._intrinsics = images, intrinsics

    def files(self) -> list[Path]:
        return [*self.path.glob("*.txt"), *(file for pair in self._images.values() for file in pair if file)]

    def _readers(self, shots: Sequence[FramePose]) -> Iterator[tuple[FramePose, Callable[[], Frame]]]:
        return ((shot, partial(self._read, shot.stamp_ns)) for shot in shots)

    def _read(self, stamp_ns: int) -> Frame:
        color_path, depth_path = self._images[stamp_ns]
        color = read_color(color_path, upright=False)  # as depth, intrinsics and pose have it
        depth_m: Floats | None = read_depth(depth_path) / self._DEPTH_UNITS_PER_MM if depth_path else None
        if depth_m is not None and color.shape[:2] != depth_m.shape:
            raise InputError(f"{color_path}: its size differs from its depth image's")
        lens = self._intrinsics
        if not isinstance(lens, Lens):
            lens = Lens(Camera(color.shape[1], color.shape[0], *lens))
        with naming(color_path):
            camera, color = lens.straighten_color(color)
        depth_m = None if depth_m is None else lens.straighten_depth(depth_m)[1]
        return Frame(stamp_ns / 1e9, "camera_optical", camera, color, depth_m)


def read_intrinsics(path: Path) -> list[float]:
    matrix = read_matrix(path, 3)
    if matrix[0, 0] <= 0 or matrix[1, 1] <= 0 or not np.allclose(matrix[2], (0, 0, 1)):
        raise InputError(f"{path}: the rows must be fx 0 cx, 0 fy cy and 0 0 1")
    return list(map(float, matrix[[0, 1, 0, 1], [0, 1, 2, 2]]))


def read_matrix(path: Path, size: int) -> Floats:
    with reading(path):
        numbers = np.array(" ".join(read_lines(path)).replace(",", " ").split(), float)
        if len(numbers) != size * size or not np.isfinite(numbers).all():
            raise ValueError(f"expected a {size}x{size} matrix of finite numbers")
    return numbers.reshape(size, size)


def read_lines(path: Path) -> list[str]:
    """The lines of a text file, with its comments blanked."""
    with reading(path):
        text = re.sub(r"(?m)(^|[ \t])#.*", "", path.read_text("utf-8-sig"))
    return [line.strip() for line in text.split("\n")]
