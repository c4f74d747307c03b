"""Recorded frames with their poses, whatever holds them (docs/recordings.md)."""

from pathlib import Path

from sgg_ros.errors import InputError
from sgg_ros.files import reading
from sgg_ros.sensing.recordings.bag import Bag
from sgg_ros.sensing.recordings.bag_messages import STORAGE_SUFFIXES
from sgg_ros.sensing.recordings.recording import Recording
from sgg_ros.sensing.recordings.rgbd_folder import RgbdFolder
from sgg_ros.sensing.recordings.settings import RecordingSettings
from sgg_ros.sensing.recordings.tum_folder import TumFolder

__all__ = ["Recording", "RecordingSettings", "open_recording"]


def open_recording(path: Path | str, settings: RecordingSettings | None = None) -> Recording:
    """A ROS 2 bag, a TUM RGB-D folder or a folder of numbered frames."""
    path, settings = Path(path), settings or RecordingSettings()
    with reading(path):
        is_file = path.is_file()
        names = [path.name] if is_file else [file.name for file in path.iterdir()]
    if any(name.endswith(STORAGE_SUFFIXES) for name in names) or (not is_file and "metadata.yaml" in names):
        return Bag(path, settings)
    if is_file:
        raise InputError(f"{path}: a recording is a folder, or a ROS 2 bag's .mcap or .db3 file")
    if settings.color_topic or settings.depth_topic or settings.camera_info_topic:
        raise InputError(f"{path}: this is not a ROS 2 bag, so it has no topics to choose from")
    return TumFolder(path, settings) if "rgb.txt" in names else RgbdFolder(path, settings)
