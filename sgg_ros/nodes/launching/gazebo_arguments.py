"""Gazebo's part of the launch plan. Like it, this needs the standard library only."""

from collections.abc import Container, Mapping
from pathlib import Path

from sgg_ros.simulation.gazebo.programs import private_environment

# Each argument's default and description. Not `map` or `gui`, which an including launch would hand on.
ARGUMENTS = {
    "world_map": ("", "With sim:=gazebo, the map of your own SDF world: a YAML file as for Nav2."),
    "start": ("", "Where the robot starts in your own SDF world, as 'x y degrees', instead of the origin."),
    "gazebo_gui": ("false", "With sim:=gazebo, whether to open Gazebo's own window."),
}
_TABLE = Path(__file__).parents[2] / "data/sim/bridge.yaml"


def parameters(given: Mapping[str, str]) -> dict[str, object]:
    """Those of sim_node that the user's own arguments set."""
    values: dict[str, object] = {}
    if "world_map" in given:
        values["map"] = str(Path(given["world_map"]).expanduser())
    if "start" in given:
        values["start"] = given["start"]
    if "gazebo_gui" in given:
        values["gui"] = given["gazebo_gui"] == "true"
    return values


def partition(namespace: str, environment: Mapping[str, str]) -> dict[str, str]:
    """One for each domain and namespace, so that a restarted bridge finds its Gazebo, and no other."""
    domain = environment.get("ROS_DOMAIN_ID") or "0"
    return private_environment(f"{domain}_{namespace.strip('/').replace('/', '-')}")


def environment_of(executable: str, arguments: Mapping[str, str], given: Mapping[str, str]) -> dict[str, str]:
    """What to add to the `given` one, for the nodes that talk to Gazebo."""
    talks = arguments["sim"] == "gazebo" and executable in ("sim_node", "bridge_node")
    return partition(arguments["namespace"], given) if talks else {}


def stand_in(executable: str, packages: Container[str]) -> tuple[str, str, Mapping[str, object]] | None:
    """The package, executable and parameters of ros_gz_bridge, for our bridge, if it suits.

    Humble's is built for Fortress, whose messages have other names. Later ones come with gz_transport_vendor.
    """
    if executable == "bridge_node" and "ros_gz_bridge" in packages and "gz_transport_vendor" in packages:
        return "ros_gz_bridge", "parameter_bridge", {"config_file": str(_TABLE)}
    return None
