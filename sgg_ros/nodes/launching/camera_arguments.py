"""The cameras' part of the launch plan."""

from collections.abc import Container, Mapping

from sgg_ros.errors import InputError
from sgg_ros.nodes import topics
from sgg_ros.nodes.launching.camera_presets import TOPIC_ARGUMENTS, camera_topics

# Each argument's default and description.
ARGUMENTS = {
    "video": ("", "With sim:=none, a video file or a USB camera such as /dev/video0, instead of a driver."),
    "calibration": ("", "A camera_calibration YAML file for the video or the recording."),
    "relay": ("false", "With sim:=none, whether camera_node compresses the driver's images for sgg_node."),
}
_OWN_TOPICS = {"color_topics": [topics.COLOR], "depth_topics": [topics.DEPTH], "camera_info_topics": [""]}


def camera_parameters(arguments: Mapping[str, str], given: Container[str]) -> dict[str, dict[str, object]]:
    """The parameters of sgg_node, and of camera_node if it is needed. `given` names the user's arguments."""
    is_relayed = arguments["relay"] == "true"
    files = {name: arguments[name] for name in ("recording", "video") if arguments[name]}
    if len(files) + is_relayed > 1:
        raise InputError("give only one of recording, video and relay")
    if arguments["calibration"]:
        if not files:
            raise InputError("calibration needs video or recording; a driver publishes its own")
        files["source.calibration"] = arguments["calibration"]
    # A parameter file that names a real camera must not lead a simulation or a replay to it.
    if arguments["sim"] != "none":
        return {"sgg_node": {**_OWN_TOPICS}}
    source = {"recording": "", "video": "", "relay": is_relayed, **files}
    if files:
        has_depth = not arguments["video"] and arguments["depth_topic"] != "none"
        depths = [topics.DEPTH if has_depth else "none"]
        return {"camera_node": source, "sgg_node": {**_OWN_TOPICS, "depth_topics": depths}}
    lists = {
        # One topic is renamed, so the node is given our name for it.
        f"{name}s": [ours] if _is_one_topic(arguments[name]) else listed(arguments[name])
        for name, ours in TOPIC_ARGUMENTS.items()
        if name in given
    }
    if not is_relayed:
        return {"sgg_node": {**lists}}
    count, sent = len(listed(arguments["color_topic"])), listed(arguments["depth_topic"])
    colors, depths, infos = map(list, zip(*map(topics.relayed, range(count)), strict=True))
    depths = ["none" if sent[at % len(sent)] == "none" else topic for at, topic in enumerate(depths)]
    relayed = {"color_topics": colors, "depth_topics": depths, "camera_info_topics": infos}
    return {"camera_node": {**source, **lists}, "sgg_node": {**relayed}}


def renamed_camera_topics(arguments: Mapping[str, str], given: Mapping[str, str]) -> dict[str, str]:
    """How to rename the first camera's topics. A video keeps off those of a driver."""
    if arguments["video"]:
        return {topic: topics.VIDEO + topic for topic in TOPIC_ARGUMENTS.values()}
    names = camera_topics(arguments["camera"], given)
    return {ours: theirs for ours, theirs in names.items() if _is_one_topic(theirs)}


def is_replayed(arguments: Mapping[str, str]) -> bool:
    return bool(arguments["recording"] or arguments["video"])


def _is_one_topic(value: str) -> bool:
    return "," not in value and value != "none"


def listed(value: str) -> list[str]:
    return [name.strip() for name in value.split(",")]
