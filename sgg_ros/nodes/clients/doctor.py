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
from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock

from sgg_ros.errors import InputError
from sgg_ros.nodes import topics
from sgg_ros.nodes.camera.inputs import CameraInputs, InputParameters
from sgg_ros.nodes.clients.command_node import run, say, spin_until, when_interrupted
from sgg_ros.nodes.clients.nav2_checks import COSTMAP, CostmapSensors, Nav2States
from sgg_ros.nodes.diagnostics.peers import SKEW_S
from sgg_ros.nodes.launching.camera_presets import camera_topics, preset_file
from sgg_ros.nodes.robots.navigator import Navigator
from sgg_ros.nodes.runtime.endpoints import LATCHED, subscribe
from sgg_ros.nodes.runtime.process import in_background
from sgg_ros.nodes.runtime.tf_subscriptions import listen_to_tf
from sgg_ros.sensing.frame import Frame
from sgg_ros.sensing.messages import map_from_msg, nanoseconds
from sgg_ros.sensing.mounting import measured_profile
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.sensing.robot_tf import RobotTf
from sgg_ros.sensing.transforms import NoTransform

_CHECKS = "images", "depth", "tf", "camera", "clocks", "map", "nav2", "costmap", "nodes"  # methods, in order
_FRAMES = 5  # the number to hear before the checks may pass
_DISCOVERY_S = 7.0  # Fast DDS repeats its announcements every three seconds
_LEAST_DEPTH = 0.1  # the share of pixels with depth below which the camera counts as covered
_OVERHANG_M = 0.1  # a camera this little above the lidar sits on a robot that no table top can catch
_USUAL_LIDAR_M = 0.2  # the height of a small base's lidar, for one that is not heard
_ADD_DEPTH = "add the camera's point cloud to Nav2's costmaps, as in docs/robots.md"
_NODES = ("sgg_node", "fusion_node", "planner_node")


class _CheckFailed(Exception):
    """A fault that a check has found. Its arguments are what is wrong and the fix."""


class _Unchecked(_CheckFailed):
    """A fault that cannot be ruled out. It does not decide the exit status."""


class RobotDoctor:
    """Listens to a robot and checks it. Each check returns what it saw, or raises `_CheckFailed`."""

    def __init__(self, node: Node, request: dict[str, Any]) -> None:
        self._node, self._map_frame = node, request["map_frame"]
        self._topics = camera_topics(request["camera"], request)
        self._tf, self._navigator = RobotTf(request["base_frame"]), Navigator(node, lambda: False)
        self._grids: list[OccupancyGrid] = []
        self._frame: tuple[Frame, int] | None = None
        self._ages_s: list[float] = []
        self._nav2_states, self._costmap = Nav2States(node), CostmapSensors(node)
        # A discovery server tells a plain client only of the topics that the client uses.
        subscribe(node, Clock, "/clock", lambda _: None, qos_profile_sensor_data)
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
        """Listen until all is well, and any node that is running has had time to show."""
        start, interrupted = monotonic(), Event()
        when_interrupted(interrupted.set)
        while monotonic() < start + within_s and not interrupted.is_set():
            spin_until(self._node, lambda: False, 0.5)
            has_discovered = monotonic() > start + _DISCOVERY_S
            if (
                (has_discovered or not self._missing_nodes())
                and len(self._ages_s) >= _FRAMES
                and all(check["ok"] or (has_discovered and not check["needed"]) for check in self.checks())
            ):
                break

    def checks(self) -> Iterator[dict[str, Any]]:
        for name in _CHECKS:
            try:
                yield {"name": name, "ok": True, "detail": getattr(self, name)(), "fix": ""}
            except _CheckFailed as failure:
                (detail, fix), needed = failure.args, not isinstance(failure, _Unchecked)
                yield {"name": name, "ok": False, "detail": detail, "fix": fix, "needed": needed}

    def images(self) -> str:
        self._check_published(topics.COLOR, "start the driver, and give --camera or --color-topic")
        self._check_published(topics.CAMERA_INFO, "give --camera-info-topic")
        if not self._frame and self._is_published(topics.DEPTH):
            raise _CheckFailed(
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
            raise _CheckFailed(
                f"only {share:.0%} of the pixels have depth", "uncover the camera; face it into the room"
            )
        return f"{share:.0%} of the pixels, median {np.nanmedian(depth_m):.1f} m"

    def tf(self) -> str:
        pose = self._pose()
        return f"the robot is at ({pose.x_m:.2f}, {pose.y_m:.2f}) in {self._map_frame!r}"

    def camera(self) -> str:
        profile = self._profile()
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
            raise _CheckFailed(detail, "synchronise the computers, for example with chrony")
        return detail

    def map(self) -> str:
        if not self._grids:
            name = self._node.resolve_topic_name(topics.MAP)
            raise _CheckFailed(f"no latched map on {name}", "start Nav2's map server or SLAM")
        if (frame_id := self._grids[-1].header.frame_id) != self._map_frame:
            raise _CheckFailed(
                f"its frame is {frame_id!r}", "give that as --map-frame, and as fusion_node's map_frame"
            )
        try:
            grid = map_from_msg(self._grids[-1])
        except InputError as error:
            raise _CheckFailed(str(error), "check the map's file") from error
        cell = None
        with suppress(_CheckFailed):  # the check of tf reports it
            cell = grid.cell_of(self._pose().xy_m)
        if cell is not None and not (grid.contains(cell) and grid.free[tuple(cell)]):
            raise _CheckFailed("the robot is not in its free space", "set the initial pose in RViz")
        return f"{grid.free.sum() * grid.resolution_m**2:.0f} square metres of free floor"

    def nav2(self) -> str:
        try:
            is_served = self._navigator.is_ready()
        except InputError as error:
            raise _CheckFailed(*str(error).split(": ", 1)) from error
        states, unserved = self._nav2_states.by_name(), f"nothing serves {self._navigator.name}"
        if stuck := [f"{name} is {state}" for name, state in states.items() if state != "active"]:
            raise _CheckFailed(
                f"Nav2 is running but has failed to start: {', '.join(stuck)}",
                "set the initial pose in RViz, read Nav2's log for its first error, and start it again",
            )
        if states and not is_served:
            raise _CheckFailed(
                f"{unserved}, though Nav2 is running ({', '.join(states)})",
                "read Nav2's log for what became of bt_navigator, and start Nav2 again",
            )
        if not is_served:
            raise _CheckFailed(
                f"{unserved}, and no node of Nav2 is there", "start Nav2, or give its --namespace"
            )
        return f"serves {self._navigator.name}"

    def costmap(self) -> str:
        """Check that the costmap sees as high as the robot is tall, taking the camera for its top."""
        try:
            robot_m = self._profile().camera_height_m
        except _CheckFailed as fault:
            raise _Unchecked("not checked without the camera's height", "") from fault
        if not self._costmap.is_read:
            raise _Unchecked(
                f"the parameters of {COSTMAP} cannot be read", f"if it has no depth, {_ADD_DEPTH}"
            )
        lidar_m, depth_m = self._lidar_height_m(), self._costmap.depth_height_m()
        if depth_m >= robot_m:
            return f"depth marks obstacles up to the camera, {robot_m:.2f} m up"
        if robot_m <= lidar_m + _OVERHANG_M:
            return f"the camera, {robot_m:.2f} m up, is about as low as the lidar"
        raise _CheckFailed(
            f"the camera is {robot_m:.2f} m up, but {COSTMAP} sees nothing above "
            f"{max(lidar_m, depth_m):.2f} m, so Nav2 would drive into table tops",
            _ADD_DEPTH,
        )

    def nodes(self) -> str:
        """List our nodes. None need run, since the robot is worth checking before they are launched."""
        missing = self._missing_nodes()
        return f"not running: {', '.join(missing)}" if missing else "all running"

    def _profile(self) -> RobotProfile:
        frame, stamp_ns = self._needed_frame()
        try:
            pose = self._tf.lookup(self._map_frame, frame.frame_id, stamp_ns)
            base = self._tf.base_pose(self._map_frame, stamp_ns)
            return measured_profile(RobotProfile(), frame.frame_id, frame.camera, pose, base)
        except (NoTransform, InputError) as error:
            raise _CheckFailed(
                str(error), "publish the camera's true mount in tf, on the camera's clock"
            ) from error

    def _lidar_height_m(self) -> float:
        """The lowest scan's height. A scan made from depth has the camera's frame, but is still a plane."""
        heights_m = []
        for frame in self._costmap.lidar_frames:
            with suppress(NoTransform):
                map_from_lidar = self._tf.lookup(self._map_frame, frame, self._needed_frame()[1])
                heights_m.append(float(map_from_lidar[2, 3]))
        return min(heights_m, default=_USUAL_LIDAR_M)

    def _missing_nodes(self) -> list[str]:
        running, here = self._node.get_node_names_and_namespaces(), self._node.get_namespace()
        return [name for name in _NODES if (name, here) not in running]

    def _take_frames(self) -> None:
        """Keep the frame before the newest, since tf may not yet cover the newest."""
        newest = None
        while True:
            frame, header = self._cameras.newest()[0]
            self._ages_s.append(self._now_s() - frame.stamp_s)
            self._frame, newest = newest, (frame, nanoseconds(header.stamp))

    def _now_s(self) -> float:
        return float(self._node.get_clock().now().nanoseconds / 1e9)

    def _needed_frame(self) -> tuple[Frame, int]:
        if not self._frame:
            raise _CheckFailed("not checked without frames", "")
        return self._frame

    def _pose(self) -> Pose2D:
        try:
            return self._tf.base_pose(self._map_frame, self._tf.located_ns(self._map_frame))
        except NoTransform as error:
            fix = "start localisation and set the initial pose, or give --map-frame and --base-frame"
            raise _CheckFailed(str(error), fix) from error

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
            raise _CheckFailed(f"nothing publishes {name}; published are: {', '.join(seen) or 'none'}", fix)


def _pairing(preset: str) -> dict[str, Any]:
    """The preset's parameters for sgg_node, as the launch file would set them."""
    file = preset_file(Path(get_package_share_directory("sgg_ros")) / "config", preset)
    return dict(yaml.safe_load(file.read_text())["/**/sgg_node"]["ros__parameters"]) if file else {}


def examine(node: Node, request: dict[str, Any]) -> None:
    doctor = RobotDoctor(node, request)
    doctor.listen(request["wait_s"])
    for check in doctor.checks():
        say(check=check)


if __name__ == "__main__":
    run(examine, hears_like="sgg_node")
