"""Gazebo's part of the launch plan."""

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


def partition(namespace: str, environment: Mapping[str, str]) -> dict[str, str]:
    """Gazebo's environment for this domain and namespace, so that a restarted bridge finds only its own."""
    domain = environment.get("ROS_DOMAIN_ID") or "0"
    return private_environment(f"{domain}_{namespace.strip('/').replace('/', '-')}")


def ros_gz_bridge(executable: str, packages: Container[str]) -> tuple[str, str, Mapping[str, object]] | None:
    """The package, executable and parameters that replace bridge_node, if a suitable ros_gz_bridge is there.

    Humble's is built for Fortress, whose messages have other names. Later ones come with gz_transport_vendor.
    """
    if executable == "bridge_node" and "ros_gz_bridge" in packages and "gz_transport_vendor" in packages:
        return "ros_gz_bridge", "parameter_bridge", {"config_file": str(_TABLE)}
    return None
