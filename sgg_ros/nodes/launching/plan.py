"""The processes that the launch arguments ask for."""

import json
import re
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from uuid import uuid4

from sgg_ros.errors import InputError
from sgg_ros.nodes import topics
from sgg_ros.nodes.launching import camera_arguments, gazebo_arguments, transports
from sgg_ros.nodes.launching.camera_arguments import is_replayed, listed
from sgg_ros.nodes.launching.camera_presets import PRESETS, TOPIC_ARGUMENTS, preset_file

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
    **gazebo_arguments.ARGUMENTS,
    "recording": ("", "With sim:=none, a bag or RGB-D folder to stream instead of a real camera."),
    "rviz": ("true", "Whether to start RViz."),
    "nodes": ("", "The nodes to run on this machine, with commas between, instead of all."),
    "namespace": ("", "The namespace of all nodes and names, tf included."),
    "params_file": ("", "A ROS parameter file, instead of config/params.yaml."),
    "camera": ("", f"With sim:=none, the topics and settings for one of {', '.join(PRESETS)}."),
    "color_topic": (topics.COLOR, "With sim:=none, the colour image, or several with commas between."),
    "depth_topic": (topics.DEPTH, "With sim:=none, the depth image of each camera, or none."),
    "camera_info_topic": (topics.CAMERA_INFO, "With sim:=none, the colour camera's calibration."),
    **camera_arguments.ARGUMENTS,
}
_CHOICES = {"sim": ("builtin", "gazebo", "none"), "perception": ("model", "oracle")}
_FLAGS = "rviz", "relay", "gazebo_gui", "no_map"  # the arguments that are true or false
_CHOICES |= dict.fromkeys(_FLAGS, ("true", "false"))
_PATHS = "graph", "world", "world_map", "recording", "video", "calibration", "params_file"  # may begin with ~
# The values of `sim` with which each argument may be given.
_NEEDS_SIM = {"world": ("builtin", "gazebo"), "perception": ("builtin",), "no_map": ("builtin",)}
_NEEDS_SIM |= dict.fromkeys(["recording", "camera", *camera_arguments.ARGUMENTS], ("none",))
_NEEDS_SIM |= dict.fromkeys(gazebo_arguments.ARGUMENTS, ("gazebo",))
# The names that a simulation or a replay puts under its prefix.
_ROBOT_TOPICS = (
    *TOPIC_ARGUMENTS.values(),
    topics.MAP,
    topics.TRAJECTORY,
    topics.TF,
    topics.TF_STATIC,
    topics.NAVIGATE,
)
_ROS_NAME = re.compile(r"(~?/)?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", re.ASCII)
_DEMO_TARGET = "banana"
_SIMULATION_DEFAULTS: dict[str, dict[str, object]] = {
    # The planner waits for the graph of each step, and a simulated home is not worth saving.
    "fusion_node": {"graph_period_s": 0.0, "autosave_s": 0.0},
    "planner_node": {"target": _DEMO_TARGET},
}


@dataclass(frozen=True)
class Process:
    """One program to start, with what it adds to the environment."""

    package: str
    executable: str
    arguments: tuple[str, ...]
    environment: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class LaunchPlan:
    """The processes to start, and the notes to print for the user."""

    processes: list[Process]
    notes: list[str]


def plan_launch(
    given: Mapping[str, str], config: Path, environment: Mapping[str, str], packages: Container[str]
) -> LaunchPlan:
    """Plan a launch. `given` has only the user's own arguments, since only those win over the files.

    `config` is the package's folder of that name, and `packages` are those installed.
    """
    given = {
        name: value.lower() if name in _CHOICES else value
        for name, value in given.items()
        if name in ARGUMENTS and (value or name == "target")
    }
    arguments = {name: given.get(name, default) for name, (default, _) in ARGUMENTS.items()}
    _check(arguments)
    given |= {name: str(Path(given[name]).expanduser()) for name in _PATHS if name in given}
    arguments |= given
    simulated = arguments["sim"] != "none"
    has_driver = not simulated and not is_replayed(arguments)
    needed = _nodes(arguments, given)
    nodes = _chosen(needed, arguments["nodes"])
    notes = [] if simulated else [_what_moves(arguments, given)]
    if elsewhere := [name for name in needed if name not in nodes]:
        notes.append(f"To be launched elsewhere, with the same arguments: nodes:={','.join(elsewhere)}")
    renamed = _renamed_topics(arguments, given)
    common = ["--ros-args", "-r", f"__ns:=/{arguments['namespace'].strip('/')}", *_rules("-r", renamed)]
    if simulated:
        common += ["-r", f"/clock:={topics.SIM}{topics.CLOCK}"]
    clock = _parameter_rules({"use_sim_time": True} if simulated else {})
    files = [word for file in _params_files(arguments, config) for word in ("--params-file", str(file))]

    processes = []
    for node, parameters in nodes.items():
        ours = "sgg_ros", node, parameters
        package, executable, values = gazebo_arguments.ros_gz_bridge(node, packages) or ours
        defaults = _SIMULATION_DEFAULTS.get(node, {}) if simulated else {}
        unset = {name: value for name, value in defaults.items() if name not in values}
        # Later ones win: see `overriding_arguments` in parameters.py.
        options = (*common, *_parameter_rules(unset), *files, *clock, *_parameter_rules(values))
        added = _environment(node, has_driver, arguments, environment)
        processes.append(Process(package, executable, options, added))
    if has_driver and nodes.keys() & transports.HEAR_DRIVERS and transports.needs_sysctl(environment):
        notes.append(transports.SMALL_BUFFER)
    has_display = environment.get("DISPLAY") or environment.get("WAYLAND_DISPLAY")
    if arguments["rviz"] == "true" and not ("rviz2" in packages and has_display):
        notes.append("Running without RViz: it is not installed, or there is no display.")
    elif arguments["rviz"] == "true":
        # RViz asks for these by absolute names.
        own = {f"/{name}": renamed.get(name, name) for name in (topics.TF, topics.TF_STATIC)}
        options = ("-d", str(config / "search.rviz"), *common, *clock, *_rules("-r", own))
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
    names = [("namespace", arguments["namespace"].strip("/"))]
    names += [(name, topic) for name in TOPIC_ARGUMENTS for topic in listed(arguments[name])]
    for name, value in names:
        if value and not _ROS_NAME.fullmatch(value):
            raise InputError(
                f"{name}: {value!r} is not a ROS name: use a-z, A-Z, 0-9, _ and /, and no digit first"
            )
    if arguments["params_file"] and not Path(arguments["params_file"]).expanduser().is_file():
        raise InputError(f"{arguments['params_file']}: no such parameter file")


def _nodes(arguments: Mapping[str, str], given: Mapping[str, str]) -> dict[str, Mapping[str, object]]:
    """Each node needed, with the parameters that the given arguments set, and those that join the nodes."""

    def passed(**names: str) -> dict[str, object]:
        """Each of these parameters whose argument was given."""
        values = {name: value == "true" if name in _FLAGS else value for name, value in given.items()}
        return {parameter: values[name] for parameter, name in names.items() if name in values}

    nodes: dict[str, Mapping[str, object]] = {"fusion_node": passed(graph="graph")}
    if arguments["perception"] == "model":
        nodes |= camera_arguments.camera_parameters(arguments, given)
    if arguments["sim"] != "none":
        world = passed(world="world", no_map="no_map", map="world_map", start="start", gui="gazebo_gui")
        nodes["sim_node"] = {"engine": arguments["sim"], "perception": arguments["perception"], **world}
    if arguments["sim"] == "gazebo":
        nodes["bridge_node"] = {}
    if not is_replayed(arguments):
        planner = {"drive": "nav2" if arguments["sim"] == "none" else "builtin"}
        if "target" in given:
            planner["target"] = _target(arguments)
        if "within" in given or planner.get("target") == "":  # the file's `within` is for a target
            planner["within"] = arguments["within"]
        if "planner" in given:
            planner["search.planner"] = given["planner"]
        nodes["planner_node"] = planner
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
        return "" if arguments["sim"] == "none" else _DEMO_TARGET
    return "" if word in ("", "none") else arguments["target"]


def _what_moves(arguments: Mapping[str, str], given: Container[str]) -> str:
    if is_replayed(arguments):
        return "Nothing is driven: a search needs a robot's own RGB-D camera."
    if target := _target(arguments):
        return f"The robot will drive to search for {target} as soon as Nav2 and the camera are up."
    if "params_file" in given and "target" not in given:
        return "Mapping. The robot does not move until it gets a goal, unless the params_file sets a target."
    return "Mapping. The robot does not move until it gets a goal: sgg-ros search TARGET --robot"


def _params_files(arguments: Mapping[str, str], config: Path) -> list[Path]:
    """The parameter files, of which later ones win."""
    presets = [file] if (file := preset_file(config, arguments["camera"])) else []
    if arguments["params_file"]:
        return [*presets, Path(arguments["params_file"])]
    return [config / "params.yaml", *presets]


def _renamed_topics(arguments: Mapping[str, str], given: Mapping[str, str]) -> dict[str, str]:
    """The remapping rules, by which a simulation or a recording keeps off a real robot's topics."""
    if arguments["sim"] != "none":
        return {name: topics.SIM + name for name in _ROBOT_TOPICS}
    if arguments["recording"]:
        return {name: topics.RECORDING + name for name in _ROBOT_TOPICS}
    return camera_arguments.renamed_camera_topics(arguments, given)


def _environment(
    node: str, has_driver: bool, arguments: Mapping[str, str], environment: Mapping[str, str]
) -> dict[str, str]:
    """What to add to a node's environment: room for its images, and the way to its Gazebo."""
    if node in transports.HEAR_DRIVERS and has_driver:
        return transports.for_receiving(node, arguments["relay"] == "true", environment)
    has_images = node in transports.HEAR_DRIVERS + transports.SIMULATE
    added = transports.for_own_images(environment) if has_images else {}
    if node in transports.SIMULATE and arguments["sim"] == "gazebo":
        added |= gazebo_arguments.partition(arguments["namespace"], environment)
    return added


def _parameter_rules(values: Mapping[str, object]) -> list[str]:
    return _rules("-p", {name: _as_yaml(value) for name, value in values.items()})


def _as_yaml(value: object) -> str:
    """The value as YAML, quoted so that "123" stays text. Unlike JSON, YAML needs some more escapes."""
    text = json.dumps(value, ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", text)


def _rules(flag: str, values: Mapping[str, str]) -> list[str]:
    return [word for name, value in values.items() for word in (flag, f"{name}:={value}")]
