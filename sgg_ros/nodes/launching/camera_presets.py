"""The topics of well-known camera drivers, by the launch argument `camera`. See docs/robots.md."""

from collections.abc import Mapping
from pathlib import Path

from sgg_ros.errors import InputError
from sgg_ros.nodes import topics

TOPIC_ARGUMENTS = {
    "color_topic": topics.COLOR,
    "depth_topic": topics.DEPTH,
    "camera_info_topic": topics.CAMERA_INFO,
}
# Each driver's prefix, then its topics in the order above.
PRESETS = {
    "realsense": (
        "camera/camera",
        "color/image_raw",
        "aligned_depth_to_color/image_raw",
        "color/camera_info",
    ),
    "zed": ("zed/zed_node", "rgb/color/rect/image", "depth/depth_registered", "rgb/color/rect/camera_info"),
    "oakd": ("oak", "rgb/image_raw", "stereo/image_raw", "rgb/camera_info"),
    "turtlebot4": ("oakd", "rgb/image_raw", "stereo/image_raw", "rgb/camera_info"),
}


def preset_file(config: Path, preset: str) -> Path | None:
    """The preset's ROS parameter file, if it has one. `config` is the package's folder of that name."""
    file = config / "presets" / f"{preset}.yaml"
    return file if file.is_file() else None


def camera_topics(preset: str, given: Mapping[str, str]) -> dict[str, str]:
    """The driver's name for each of our camera topics. A topic that is given wins over the preset's."""
    names = {name: name for name in TOPIC_ARGUMENTS.values()}
    if preset:
        if preset not in PRESETS:
            raise InputError(f"the camera {preset!r} is not one of {', '.join(PRESETS)}")
        prefix, *theirs = PRESETS[preset]
        names = {ours: f"{prefix}/{name}" for ours, name in zip(names, theirs, strict=True)}
    return names | {ours: given[name] for name, ours in TOPIC_ARGUMENTS.items() if given.get(name)}
