"""Launch arguments to processes. `ros2 launch` imports this, so it needs the standard library only."""

import json
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from uuid import uuid4

from sgg_ros.errors import InputError
from sgg_ros.nodes import camera_launch, gazebo_launch, topics
from sgg_ros.nodes.camera_launch import is_replayed, listed
from sgg_ros.nodes.relay_link import relay_profile
from sgg_ros.nodes.robot_presets import PRESETS, preset_file

# Each argument's default and description.
ARGUMENTS = {
    "target": (
        "auto",
        "What to search for; none waits for a goal. auto is banana in the simulator, else none.",
    ),
    "within": ("", "Confines the search for target to a room, or a polygon such as '0,0 4,0 4,3'."),
    "planner": (
        "",
        "A planner's name or PRIOR+SOLVER (either may be module:Class), instead of search.planner.",
    ),
    "graph": ("", "A saved graph to start from: a file, or a name in fusion_node's graph_folder."),
    "sim": ("builtin", "builtin, gazebo, or none for a real robot, a camera or a recording."),
    "perception": ("model", "model runs the detector; oracle lets the simulator imitate it."),
    "world": ("", "A world file, or with sim:=gazebo an SDF file, instead of the shipped apartment."),
    "no_map": ("false", "Whether the built-in simulator starts with no map, which a lidar then draws."),
    **gazebo_launch.ARGUMENTS,
    "recording": ("", "With sim:=none, a bag or RGB-D folder to stream instead of a real camera."),
    "rviz": ("true", "Whether to start RViz."),
    "nodes": ("", "The nodes to run on this machine, with commas between, instead of all."),
    "namespace": ("", "The namespace of all nodes and names, tf included."),
    "params_file": ("", "A ROS parameter file, instead of config/params.yaml."),
    "camera": ("", f"With sim:=none, the topics and settings for one of {', '.join(PRESETS)}."),
    "color_topic": (topics.COLOR, "With sim:=none, the colour image, or several with commas between."),
    "depth_topic": (topics.DEPTH, "With sim:=none, the depth image of each camera, or none."),
    "camera_info_topic": (topics.CAMERA_INFO, "With sim:=none, the colour camera's calibration."),
    **camera_launch.ARGUMENTS,
}
_CHOICES = {"sim": ("builtin", "gazebo", "none"), "perception": ("model", "oracle")}
_CHOICES |= dict.fromkeys(["rviz", "relay", "gazebo_gui", "no_map"], ("true", "false"))
_NEEDS_SIM = {"world": ("builtin", "gazebo"), "perception": ("builtin",), "no_map": ("builtin",)}
_NEEDS_SIM |= dict.fromkeys(["recording", "camera", *camera_launch.ARGUMENTS], ("none",))
_NEEDS_SIM |= dict.fromkeys(gazebo_launch.ARGUMENTS, ("gazebo",))
_ROBOT_TOPICS = (
    topics.COLOR,
    topics.DEPTH,
    topics.CAMERA_INFO,
    topics.MAP,
    topics.TRAJECTORY,
    topics.TF,
    topics.TF_STATIC,
    topics.NAVIGATE,
)
_SEND_IMAGES = "sim_node", "camera_node", "bridge_node"
_DDS_SETTINGS = (
    "FASTRTPS_DEFAULT_PROFILES_FILE",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "FASTDDS_BUILTIN_TRANSPORTS",
    "ROS_LOCALHOST_ONLY",
)


@dataclass(frozen=True)
class Process:
    package: str
    executable: str
    arguments: tuple[str, ...]
    environment: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class LaunchPlan:
    processes: list[Process]
    notes: list[str]


def plan_launch(
    given: Mapping[str, str], config: Path, environment: Mapping[str, str], packages: Container[str]
) -> LaunchPlan:
    """`config` is the package's folder of that name, and `packages` are those installed."""
    arguments = {name: given.get(name, default) for name, (default, _) in ARGUMENTS.items()}
    arguments |= {name: arguments[name].lower() for name in _CHOICES}
    _check(arguments)
    simulated = arguments["sim"] != "none"
    needed = _nodes(arguments)
    nodes = _chosen(needed, arguments["nodes"])
    notes = [] if simulated else [_what_moves(arguments)]
    if elsewhere := [name for name in needed if name not in nodes]:
        notes.append(f"To be launched elsewhere, with the same arguments: nodes:={','.join(elsewhere)}")
    renamed = _renamed_topics(arguments)
    common = ["--ros-args", "-r", f"__ns:=/{arguments['namespace'].strip('/')}", *_rules("-r", renamed)]
    if simulated:
        common += ["-r", f"/clock:={topics.SIM}{topics.CLOCK}", "-p", "use_sim_time:=true"]
    files = [word for file in _params_files(arguments, config) for word in ("--params-file", str(file))]

    processes = []
    for executable, parameters in nodes.items():
        # Quoted, so that "123" stays text.
        values = {name: json.dumps(value, ensure_ascii=False) for name, value in parameters.items()}
        options = (*common, *files, *_rules("-p", values))
        transport = _transport(config, environment) if executable in _SEND_IMAGES else {}
        if camera_launch.hears_a_driver(executable, arguments):
            transport = _receiving(environment, notes)
            if arguments["relay"] == "true" and not _has_own_dds(environment):
                transport = {_DDS_SETTINGS[0]: str(relay_profile(executable))}
        if arguments["sim"] == "gazebo" and executable in ("sim_node", "bridge_node"):
            transport |= gazebo_launch.partition(arguments["namespace"], environment)
        if executable == "bridge_node" and gazebo_launch.suits_ros_gz_bridge(packages):
            table = {"config_file": json.dumps(str(gazebo_launch.TABLE), ensure_ascii=False)}
            options = (*common, *_rules("-p", table))
            processes.append(Process("ros_gz_bridge", "parameter_bridge", options, transport))
        else:
            processes.append(Process("sgg_ros", executable, options, transport))
    has_display = environment.get("DISPLAY") or environment.get("WAYLAND_DISPLAY")
    if arguments["rviz"] == "true" and not ("rviz2" in packages and has_display):
        notes.append("Running without RViz: it is not installed, or there is no display.")
    elif arguments["rviz"] == "true":
        # RViz asks for these by absolute names.
        own = {f"/{name}": renamed.get(name, name) for name in (topics.TF, topics.TF_STATIC)}
        options = ("-d", str(config / "search.rviz"), *common, *_rules("-r", own))
        processes.append(Process("rviz2", "rviz2", options))
    return LaunchPlan(processes, notes)


def _check(arguments: Mapping[str, str]) -> None:
    for name, choices in _CHOICES.items():
        if arguments[name] not in choices:
            raise InputError(f"{name}:={arguments[name]} is not one of {', '.join(choices)}")
    for name, sims in _NEEDS_SIM.items():
        if arguments[name] != ARGUMENTS[name][0] and arguments["sim"] not in sims:
            raise InputError(f"{name}:={arguments[name]} needs sim:={' or '.join(sims)}")
    for name in ("planner", "within", "camera"):
        if arguments[name] and is_replayed(arguments):
            raise InputError(f"{name}:={arguments[name]} has no use with a recording or a video")
    if arguments["params_file"] and not Path(arguments["params_file"]).expanduser().is_file():
        raise InputError(f"{arguments['params_file']}: no such parameter file")


def _nodes(arguments: Mapping[str, str]) -> dict[str, Mapping[str, object]]:
    """Each node needed, with the parameters that the arguments set."""

    def path(name: str) -> dict[str, str]:
        return {name: str(Path(arguments[name]).expanduser())} if arguments[name] else {}

    nodes: dict[str, Mapping[str, object]] = {"fusion_node": path("graph")}
    if arguments["perception"] == "model":
        nodes["sgg_node"] = {}
    if arguments["sim"] != "none":
        # The planner waits for the graph of each step, and a simulated home is not worth saving.
        nodes["fusion_node"] = {"graph_period_s": 0.0, "autosave_s": 0.0, **path("graph")}
        nodes["sim_node"] = {"perception": arguments["perception"], **path("world")}
        if arguments["no_map"] == "true":
            nodes["sim_node"] = {**nodes["sim_node"], "no_map": True}
    else:
        nodes |= camera_launch.camera_parameters(arguments)
    if arguments["sim"] == "gazebo":
        nodes["sim_node"] = {**nodes["sim_node"], **gazebo_launch.parameters(arguments)}
        nodes["bridge_node"] = {}
    if not is_replayed(arguments):
        chosen = {"within": arguments["within"], "search.planner": arguments["planner"]}
        nodes["planner_node"] = {
            "target": _target(arguments),
            "drive": "nav2" if arguments["sim"] == "none" else "builtin",
            **{name: value for name, value in chosen.items() if value},
        }
    # By this name, a node that is restarted tells what it left from what another launch did.
    run = {"run": uuid4().hex}
    return nodes | {name: {**nodes[name], **run} for name in ("fusion_node", "planner_node") if name in nodes}


def _chosen(nodes: dict[str, Mapping[str, object]], choice: str) -> dict[str, Mapping[str, object]]:
    """This machine's share of the nodes."""
    names = listed(choice) if choice else list(nodes)
    for name in names:
        if name not in nodes:
            raise InputError(f"nodes: {name!r} is not one of those these arguments need: {', '.join(nodes)}")
    return {name: nodes[name] for name in names}


def _target(arguments: Mapping[str, str]) -> str:
    word = arguments["target"].strip("'\" ").lower()
    if word == "auto":
        return "" if arguments["sim"] == "none" else "banana"
    return "" if word in ("", "none") else arguments["target"]


def _what_moves(arguments: Mapping[str, str]) -> str:
    if is_replayed(arguments):
        return "Nothing is driven: a search needs a robot's own RGB-D camera."
    if target := _target(arguments):
        return f"The robot will drive to search for {target} as soon as Nav2 and the camera are up."
    return "Mapping. The robot does not move until it gets a goal: sgg-ros search TARGET --robot"


def _params_files(arguments: Mapping[str, str], config: Path) -> list[Path]:
    """Later ones win."""
    presets = [file] if (file := preset_file(config, arguments["camera"])) else []
    if arguments["params_file"]:
        return [*presets, Path(arguments["params_file"]).expanduser()]
    return [config / "params.yaml", *presets]


def _renamed_topics(arguments: Mapping[str, str]) -> dict[str, str]:
    """A simulation or a recording keeps off the topics of a real robot on the same network."""
    if arguments["sim"] != "none":
        return {name: topics.SIM + name for name in _ROBOT_TOPICS}
    if arguments["recording"]:
        return {name: topics.RECORDING + name for name in _ROBOT_TOPICS}
    return camera_launch.renamed_camera_topics(arguments)


def _transport(config: Path, environment: Mapping[str, str]) -> dict[str, str]:
    """Room for images in their publisher's shared memory, unless the user has set up transports already."""
    return {} if _has_own_dds(environment) else {_DDS_SETTINGS[0]: str(config / "fastdds.xml")}


def _receiving(environment: Mapping[str, str], notes: list[str]) -> dict[str, str]:
    """Room for the images of a driver that we did not start."""
    if _has_own_dds(environment):
        return {}
    if profile := camera_launch.receiver_profile():
        return {_DDS_SETTINGS[0]: str(profile)}
    if camera_launch.SMALL_BUFFER not in notes:
        notes.append(camera_launch.SMALL_BUFFER)
    return {}


def _has_own_dds(environment: Mapping[str, str]) -> bool:
    return any(environment.get(name, "") not in ("", "0") for name in _DDS_SETTINGS)


def _rules(flag: str, values: Mapping[str, str]) -> list[str]:
    return [word for name, value in values.items() for word in (flag, f"{name}:={value}")]
