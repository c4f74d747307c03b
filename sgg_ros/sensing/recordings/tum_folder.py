"""A folder laid out as the TUM RGB-D benchmark's are (Sturm et al. 2012)."""

import logging
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from pathlib import Path
from typing import TypeVar

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.sensing.recordings.folder import INTRINSICS_FILE, ImageFolder, read_intrinsics, read_lines
from sgg_ros.sensing.recordings.recording import nearest_stamps, pair_stamps
from sgg_ros.sensing.recordings.settings import RecordingSettings
from sgg_ros.sensing.transforms import TransformBuffer, rigid
from sgg_ros.settings import written_path

Entry = TypeVar("Entry")

_FREIBURG = {  # fx, fy, cx and cy of the benchmark's three cameras
    "1": (517.3, 516.5, 318.6, 255.3),
    "2": (520.9, 521.0, 325.1, 249.7),
    "3": (535.4, 539.2, 320.1, 247.6),
}
# Motion capture can lose the camera for seconds, and a straight line across such a gap is no pose.
_MAX_POSE_AGE_S = 0.25
_log = logging.getLogger(__name__)


class TumFolder(ImageFolder):
    """A recording that rgb.txt, depth.txt and groundtruth.txt list."""

    _DEPTH_UNITS_PER_MM = 5

    def __init__(self, folder: Path, settings: RecordingSettings) -> None:
        self.frame_id = settings.map_frame or "map"
        intrinsics = settings.lens() or _intrinsics(folder)
        colors = _read_images(folder / "rgb.txt")
        images: dict[int, tuple[Path, Path | None]] = {at: (path, None) for at, path in colors.items()}
        if (folder / "depth.txt").exists():
            depths = _read_images(folder / "depth.txt")
            pairs = pair_stamps(colors, depths, settings.pairing_tolerance_s, folder)
            images = {color: (colors[color], depths[depth]) for color, depth in pairs.items()}
        super().__init__(folder, images, intrinsics, _trajectory(folder / "groundtruth.txt"))


def _intrinsics(folder: Path) -> Sequence[float]:
    if (folder / INTRINSICS_FILE).exists():
        return read_intrinsics(folder / INTRINSICS_FILE)
    name = folder.resolve().name.lower()
    # ICL-NUIM's folders are called freiburg too, but with no number.
    if known := re.search(r"(?:freiburg|\bfr|_fr)([123])(?!\d)", name):
        return _FREIBURG[known[1]]
    raise InputError(
        f"{folder}: its name is not freiburg1, 2 or 3, so it needs {INTRINSICS_FILE}"
        " with the rows fx 0 cx, 0 fy cy and 0 0 1"
    )


def _trajectory(path: Path) -> Callable[[int], Floats]:
    poses = _read_list(path, _pose)
    stamps_ns = np.array(sorted(poses))
    transforms = TransformBuffer(history_s=np.ptp(stamps_ns) / 1e9 + 1)
    for stamp_ns in stamps_ns.tolist():
        transforms.add("world", "camera", poses[stamp_ns], stamp_ns)

    def pose_at(stamp_ns: int) -> Floats:
        if abs(nearest_stamps(stamps_ns, stamp_ns) - stamp_ns) > _MAX_POSE_AGE_S * 1e9:
            raise InputError(f"{path.name} has none within {_MAX_POSE_AGE_S} s of {stamp_ns / 1e9:.3f}")
        return transforms.lookup("world", "camera", stamp_ns)

    return pose_at


def _pose(text: str) -> Floats:
    numbers = [float(word) for word in text.replace(",", " ").split()]
    if len(numbers) != 7:
        raise ValueError("expected timestamp tx ty tz qx qy qz qw")
    return rigid(numbers[:3], numbers[3:])


def _read_images(path: Path) -> dict[int, Path]:
    return _read_list(path, lambda name: path.parent / written_path(name.replace("\\", "/")))


def _read_list(path: Path, parse: Callable[[str], Entry]) -> dict[int, Entry]:
    """The entries by stamp, from lines of a stamp in seconds and an entry."""
    entries, causes = {}, []
    for number, line in enumerate(read_lines(path), 1):
        try:
            if stamped := re.fullmatch(r"(\d{1,10}(?:\.\d*)?(?:[eE]\+?0?\d)?)[\s,]+(.+)", line):
                if (stamp_ns := int(Decimal(stamped[1]) * 10**9)) >= 2**63:
                    raise ValueError("the timestamp is not in seconds")
                entries[stamp_ns] = parse(stamped[2])
            elif line:
                raise ValueError("expected a timestamp in seconds, then an entry")
        except (ValueError, InputError) as error:
            causes.append(f"{path}: line {number}: {error}")
    if not entries:
        raise InputError(causes[0] if causes else f"{path}: it lists nothing")
    if causes:
        _log.warning("left out %d lines; the first: %s", len(causes), causes[0])
    return entries
