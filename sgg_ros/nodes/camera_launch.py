"""The cameras' part of the launch plan. Like it, this needs the standard library only."""

from collections.abc import Mapping
from pathlib import Path

from sgg_ros.errors import InputError
from sgg_ros.nodes import topics
from sgg_ros.nodes.robot_presets import TOPIC_ARGUMENTS, camera_topics

# Each argument's default and description.
ARGUMENTS = {
    "video": ("", "With sim:=none, a video file or a USB camera such as /dev/video0, instead of a driver."),
    "calibration": ("", "A camera_calibration YAML file for the video or the recording."),
    "relay": ("false", "With sim:=none, whether camera_node compresses the driver's images for sgg_node."),
}
SMALL_BUFFER = (
    "Full-size images from a best-effort driver will be lost: net.core.rmem_max is small."
    " Run `sudo sysctl -w net.core.rmem_max=16777216`, and launch again."
)
_BUFFER_LIMIT = Path("/proc/sys/net/core/rmem_max")
# With Linux's usual 208 kB, a reliable driver does better through shared memory.
_ENOUGH_BYTES = 4 * 2**20


def camera_parameters(arguments: Mapping[str, str]) -> dict[str, dict[str, object]]:
    """Those of sgg_node, and of camera_node if it is needed."""
    is_relayed = arguments["relay"] == "true"
    files = {
        name: str(Path(arguments[name]).expanduser()) for name in ("recording", "video") if arguments[name]
    }
    if len(files) + is_relayed > 1:
        raise InputError("give only one of recording, video and relay")
    if arguments["calibration"]:
        if not files:
            raise InputError("calibration needs video or recording; a driver publishes its own")
        files["source.calibration"] = str(Path(arguments["calibration"]).expanduser())
    lists = {
        f"{name}s": listed(arguments[name]) for name in TOPIC_ARGUMENTS if not _is_one_topic(arguments[name])
    }
    if files:
        has_depth = not arguments["video"] and arguments["depth_topic"] != "none"
        return {"camera_node": {**files}, "sgg_node": {} if has_depth else {"depth_topics": ["none"]}}
    if not is_relayed:
        return {"sgg_node": {**lists}}
    colors, depths, infos = zip(
        *map(topics.relayed, range(len(listed(arguments["color_topic"])))), strict=True
    )
    given = listed(arguments["depth_topic"])
    return {
        "camera_node": {"relay": True, **lists},
        "sgg_node": {
            "color_topics": colors,
            "depth_topics": [
                "none" if given[at % len(given)] == "none" else to for at, to in enumerate(depths)
            ],
            "camera_info_topics": infos,
        },
    }


def renamed_camera_topics(arguments: Mapping[str, str]) -> dict[str, str]:
    """How to rename the first camera's topics. A video keeps off those of a driver."""
    if arguments["video"]:
        return {topic: f"video/{topic}" for topic in TOPIC_ARGUMENTS.values()}
    names = camera_topics(arguments["camera"], arguments)
    return {ours: theirs for ours, theirs in names.items() if _is_one_topic(theirs)}


def is_replayed(arguments: Mapping[str, str]) -> bool:
    return bool(arguments["recording"] or arguments["video"])


def hears_a_driver(executable: str, arguments: Mapping[str, str]) -> bool:
    is_driven = arguments["sim"] == "none" and not is_replayed(arguments)
    return is_driven and executable in ("camera_node", "sgg_node")


def receiving_profile(executable: str, is_relayed: bool) -> Path | None:
    """Fast DDS's settings for a process that hears a driver, or the relay that camera_node then is."""
    if is_relayed:
        is_roomy = executable == "camera_node" and allows_large_buffers()
        return Path(__file__).with_name("relay_receiver.xml" if is_roomy else "relay_link.xml")
    return Path(__file__).with_name("camera_receiver.xml") if allows_large_buffers() else None


def allows_large_buffers() -> bool:
    return _BUFFER_LIMIT.exists() and int(_BUFFER_LIMIT.read_text()) >= _ENOUGH_BYTES


def _is_one_topic(value: str) -> bool:
    return "," not in value and value != "none"


def listed(value: str) -> list[str]:
    return [name.strip() for name in value.split(",")]
