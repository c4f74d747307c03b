"""The checks of `sgg-ros doctor --robot`. They only listen: no goal is sent."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from threading import Event
from time import monotonic
from typing import Any

import numpy as np
import yaml
from ament_index_python import get_package_share_directory
from lifecycle_msgs.srv import GetState
from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node

from sgg_ros.errors import InputError
from sgg_ros.nodes import topics
from sgg_ros.nodes.camera_inputs import CameraInputs, InputParameters
from sgg_ros.nodes.endpoints import LATCHED, subscribe
from sgg_ros.nodes.mounting import measured_profile
from sgg_ros.nodes.navigator import Navigator
from sgg_ros.nodes.peers import SKEW_S
from sgg_ros.nodes.process import in_background
from sgg_ros.nodes.robot_presets import camera_topics, preset_file
from sgg_ros.nodes.robot_tf import RobotTf
from sgg_ros.nodes.terminal_node import run, say, spin_until, when_interrupted
from sgg_ros.nodes.tf_subscriptions import listen_to_tf
from sgg_ros.sensing.frame import Frame
from sgg_ros.sensing.messages import map_from_msg, nanoseconds
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.sensing.transforms import NoTransform

_FRAMES = 5
_DISCOVERY_S = 7.0  # Fast DDS repeats its announcements every three seconds
_LEAST_DEPTH = 0.1
_NODES = ("sgg_node", "fusion_node", "planner_node")


class _Fault(Exception):
    """Its arguments are what is wrong and the fix."""


class Checkup:
    """Each check gives what it saw, or raises."""

    def __init__(self, node: Node, request: dict[str, Any]) -> None:
        self._node, self._map_frame = node, request["map_frame"]
        self._topics = camera_topics(request["camera"], request)
        self._tf, self._navigator = RobotTf(request["base_frame"]), Navigator(node, lambda: False)
        self._grids: list[OccupancyGrid] = []
        self._frame: tuple[Frame, int] | None = None
        self._ages_s: list[float] = []
        self._nav2_state = node.create_client(GetState, "bt_navigator/get_state")
        listen_to_tf(node, self._tf)
        subscribe(node, OccupancyGrid, topics.MAP, self._grids.append, LATCHED)
        inputs = InputParameters(
            color_topics=[self._topics[topics.COLOR]],
            depth_topics=[self._topics[topics.DEPTH]],
            camera_info_topics=[self._topics[topics.CAMERA_INFO]],
            **_pairing(request["camera"]),
        )
        self._cameras, self._pairing_s = CameraInputs(node, inputs), inputs.pairing_tolerance_s
        in_background(self._take_frames)

    def listen(self, within_s: float) -> None:
        """Until all is well, and any node that is running has had time to show."""
        start, interrupted = monotonic(), Event()
        when_interrupted(interrupted.set)
        while monotonic() < start + within_s and not interrupted.is_set():
            spin_until(self._node, lambda: False, 0.5)
            knows_the_nodes = monotonic() > start + _DISCOVERY_S or not self._missing_nodes()
            if (
                knows_the_nodes
                and len(self._ages_s) >= _FRAMES
                and all(check["ok"] for check in self.checks())
            ):
                break

    def checks(self) -> Iterator[dict[str, Any]]:
        for check in (
            self.images,
            self.depth,
            self.tf,
            self.camera,
            self.clocks,
            self.map,
            self.nav2,
            self.nodes,
        ):
            try:
                yield {"name": check.__name__, "ok": True, "detail": check(), "fix": ""}
            except _Fault as fault:
                yield {"name": check.__name__, "ok": False, "detail": fault.args[0], "fix": fault.args[1]}

    def images(self) -> str:
        self._check_published(topics.COLOR, "start the driver, and give --camera or --color-topic")
        self._check_published(topics.CAMERA_INFO, "give --camera-info-topic")
        if not self._frame and self._is_published(topics.DEPTH):
            raise _Fault(
                f"no usable colour and depth within {self._pairing_s} s of each other, with CameraInfo",
                "turn on the driver's synchronisation, and see docs/ros.md on full-size images",
            )
        if not self._frame:
            return "published, but not read without depth"
        frame = self._frame[0]
        return f"{frame.camera.width}x{frame.camera.height} in {frame.frame_id!r}"

    def depth(self) -> str:
        self._check_published(
            topics.DEPTH, "turn depth on in the driver (docs/robots.md), or give --depth-topic"
        )
        depth_m = self._needed_frame()[0].depth_m
        assert depth_m is not None
        if (share := float(np.isfinite(depth_m).mean())) < _LEAST_DEPTH:
            raise _Fault(
                f"only {share:.0%} of the pixels have depth", "uncover the camera; face it into the room"
            )
        return f"{share:.0%} of the pixels, median {np.nanmedian(depth_m):.1f} m"

    def tf(self) -> str:
        pose = self._pose()
        return f"the robot is at ({pose.x_m:.2f}, {pose.y_m:.2f}) in {self._map_frame!r}"

    def camera(self) -> str:
        frame, stamp_ns = self._needed_frame()
        try:
            pose = self._tf.lookup(self._map_frame, frame.frame_id, stamp_ns)
            base = self._tf.base_pose(self._map_frame, stamp_ns)
            profile = measured_profile(RobotProfile(), frame.frame_id, frame.camera, pose, base)
        except (NoTransform, InputError) as error:
            raise _Fault(
                str(error), "publish the camera's true mount in tf, on the camera's clock"
            ) from error
        return (
            f"{profile.camera_height_m:.2f} m up, tilted {profile.camera_tilt_deg:.0f} degrees down, "
            f"{profile.camera_fov_deg:.0f} degrees wide"
        )

    def clocks(self) -> str:
        self._needed_frame()
        self._pose()
        ages_s = min(self._ages_s), self._now_s() - self._tf.located_ns(self._map_frame) / 1e9
        detail = "by this computer's clock, images are {:.2f} s old and tf {:.2f} s".format(*ages_s)
        if self._node.count_publishers("/clock"):
            return "simulated: set use_sim_time in the params_file"
        if max(map(abs, ages_s)) > SKEW_S:
            raise _Fault(detail, "synchronise the computers, for example with chrony")
        return detail

    def map(self) -> str:
        if not self._grids:
            name = self._node.resolve_topic_name(topics.MAP)
            raise _Fault(f"no latched map on {name}", "start Nav2's map server or SLAM")
        if (frame_id := self._grids[-1].header.frame_id) != self._map_frame:
            raise _Fault(
                f"its frame is {frame_id!r}", "give that as --map-frame, and as fusion_node's map_frame"
            )
        try:
            grid = map_from_msg(self._grids[-1])
        except InputError as error:
            raise _Fault(str(error), "check the map's file") from error
        cell = None
        with suppress(_Fault):  # the check of tf reports it
            cell = grid.cell_of(self._pose().xy_m)
        if cell is not None and not (grid.contains(cell) and grid.free[tuple(cell)]):
            raise _Fault("the robot is not in its free space", "set the initial pose in RViz")
        return f"{grid.free.sum() * grid.resolution_m**2:.0f} square metres of free floor"

    def nav2(self) -> str:
        try:
            if not self._navigator.is_ready():
                raise _Fault(f"nothing serves {self._navigator.name}", "start Nav2, or give its --namespace")
        except InputError as error:
            raise _Fault(*str(error).split(": ", 1)) from error
        if self._nav2_state.service_is_ready():
            answer = self._nav2_state.call_async(GetState.Request())
            if (
                spin_until(self._node, answer.done, 2)
                and (state := answer.result().current_state.label) != "active"
            ):
                raise _Fault(f"bt_navigator is {state}", "set the initial pose in RViz, and read Nav2's log")
        return f"serves {self._navigator.name}"

    def nodes(self) -> str:
        """No fault, since the robot is worth checking before they are launched."""
        missing = self._missing_nodes()
        return f"not running: {', '.join(missing)}" if missing else "all running"

    def _missing_nodes(self) -> list[str]:
        running, here = self._node.get_node_names_and_namespaces(), self._node.get_namespace()
        return [name for name in _NODES if (name, here) not in running]

    def _take_frames(self) -> None:
        """The frame before the newest is kept, since tf may not yet cover that."""
        newest = None
        while True:
            frame, header = self._cameras.newest()[0]
            self._ages_s.append(self._now_s() - frame.stamp_s)
            self._frame, newest = newest, (frame, nanoseconds(header.stamp))

    def _now_s(self) -> float:
        return float(self._node.get_clock().now().nanoseconds / 1e9)

    def _needed_frame(self) -> tuple[Frame, int]:
        if not self._frame:
            raise _Fault("not checked without frames", "")
        return self._frame

    def _pose(self) -> Pose2D:
        try:
            return self._tf.base_pose(self._map_frame, self._tf.located_ns(self._map_frame))
        except NoTransform as error:
            fix = "start localisation and set the initial pose, or give --map-frame and --base-frame"
            raise _Fault(str(error), fix) from error

    def _is_published(self, topic: str) -> bool:
        return bool(self._node.count_publishers(self._node.resolve_topic_name(self._topics[topic])))

    def _check_published(self, topic: str, fix: str) -> None:
        if not self._is_published(topic):
            kind = "sensor_msgs/msg/" + ("CameraInfo" if topic == topics.CAMERA_INFO else "Image")
            seen = [
                name
                for name, kinds in self._node.get_topic_names_and_types()
                if kind in kinds and self._node.count_publishers(name)
            ]
            name = self._node.resolve_topic_name(self._topics[topic])
            raise _Fault(f"nothing publishes {name}; published are: {', '.join(seen) or 'none'}", fix)


def _pairing(preset: str) -> dict[str, Any]:
    """As the launch file would set it for sgg_node."""
    file = preset_file(Path(get_package_share_directory("sgg_ros")) / "config", preset)
    return dict(yaml.safe_load(file.read_text())["/**/sgg_node"]["ros__parameters"]) if file else {}


def examine(node: Node, request: dict[str, Any]) -> None:
    checkup = Checkup(node, request)
    checkup.listen(request["wait_s"])
    for check in checkup.checks():
        say(check=check)


if __name__ == "__main__":
    run(examine)
