"""What `sgg-ros doctor --robot` asks Nav2's nodes: their lifecycle states, and the costmap's sensors."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from lifecycle_msgs.srv import GetState
from rcl_interfaces.srv import GetParameters, ListParameters
from rclpy.node import Node
from rclpy.parameter import parameter_value_to_python
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan

from sgg_ros.nodes.runtime.endpoints import every, subscribe

COSTMAP = "local_costmap/local_costmap"
_SERVERS = "controller_server", "planner_server", "behavior_server", "velocity_smoother", "bt_navigator"
_ASK_EVERY_S = 1.0  # a request is lost if the server has yet to discover us
# Only these are asked for, since one parameter without a value empties rclcpp's whole answer.
_KEYS = {"plugins", "enabled", "observation_sources", "data_type", "topic", "marking", "max_obstacle_height"}
_KEYS |= {"origin_z", "z_resolution", "z_voxels"}


class Nav2States:
    """The lifecycle state of each of Nav2's servers that is running."""

    def __init__(self, node: Node) -> None:
        self._clients = {name: node.create_client(GetState, f"{name}/get_state") for name in _SERVERS}
        self._answers: dict[str, str] = {}
        for name, client in self._clients.items():
            _keep_asking(node, client, partial(self._on_state, name))

    def by_name(self) -> dict[str, str]:
        """The states. A server cannot answer during a transition, as when a costmap waits for tf."""
        running = [name for name, client in self._clients.items() if client.service_is_ready()]
        return {name: self._answers.get(name, "not answering") for name in running}

    def _on_state(self, name: str, answer: GetState.Response) -> None:
        self._answers[name] = answer.current_state.label


class CostmapSensors:
    """The sensors from which Nav2's local costmap marks obstacles, by its parameters."""

    def __init__(self, node: Node) -> None:
        self._node, self._parameters = node, dict[str, Any]()
        self._scan_topics: set[str] = set()
        self.lidar_frames: set[str] = set()
        self._getter = node.create_client(GetParameters, f"{COSTMAP}/get_parameters")
        _keep_asking(node, node.create_client(ListParameters, f"{COSTMAP}/list_parameters"), self._on_names)

    @property
    def is_read(self) -> bool:
        return bool(self._parameters)

    def depth_height_m(self) -> float:
        """Up to what height point clouds mark obstacles; 0 if none does."""
        given, heights_m = self._parameters, [0.0]
        for layer, source in self._sources("PointCloud2"):
            tops_m = [given.get(f"{owner}.max_obstacle_height", math.inf) for owner in (layer, source)]
            if f"{layer}.z_voxels" in given:  # a voxel layer ignores what is above its grid
                grid_m = given[f"{layer}.z_voxels"] * given.get(f"{layer}.z_resolution", math.inf)
                tops_m.append(given.get(f"{layer}.origin_z", 0.0) + grid_m)
            heights_m.append(min(tops_m))
        return max(heights_m)

    def _sources(self, data_type: str) -> Iterator[tuple[str, str]]:
        """The parameter prefixes of each layer and source that marks obstacles from this type of message."""
        given = self._parameters
        for layer in given.get("plugins", []):
            for name in given.get(f"{layer}.observation_sources", "").split():
                source = f"{layer}.{name}"
                is_marking = given.get(f"{layer}.enabled", True) and given.get(f"{source}.marking", True)
                if is_marking and given.get(f"{source}.data_type", "LaserScan") == data_type:
                    yield layer, source

    def _on_names(self, answer: ListParameters.Response) -> None:
        names = [name for name in answer.result.names if name.rpartition(".")[2] in _KEYS]
        values = self._getter.call_async(GetParameters.Request(names=names))
        values.add_done_callback(lambda done: self._on_values(names, done.result()))

    def _on_values(self, names: list[str], answer: GetParameters.Response) -> None:
        values = zip(names, map(parameter_value_to_python, answer.values), strict=False)
        self._parameters = given = {name: value for name, value in values if value is not None}
        scans = {given.get(f"{source}.topic") or "scan" for _, source in self._sources("LaserScan")}
        for topic in scans - self._scan_topics:
            subscribe(self._node, LaserScan, topic, self._on_scan, qos_profile_sensor_data)
        self._scan_topics |= scans

    def _on_scan(self, scan: LaserScan) -> None:
        self.lidar_frames.add(scan.header.frame_id)


def _keep_asking(node: Node, client: Any, receive: Callable[[Any], None]) -> None:
    def ask() -> None:
        if client.service_is_ready():
            answer = client.call_async(client.srv_type.Request())
            answer.add_done_callback(lambda done: receive(done.result()))

    every(node, _ASK_EVERY_S, ask)
