"""The search's Robot, made of Nav2, tf and fusion_node's topics."""

import math
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import replace
from time import monotonic
from typing import TypeVar

from geometry_msgs.msg import PoseStamped
from rclpy.qos import QoSProfile
from std_msgs.msg import Header

import sgg_ros.msg as msg
from sgg_ros.arrays import Floats
from sgg_ros.errors import Fault, as_fault
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.graph.view import View
from sgg_ros.navigation import driving
from sgg_ros.navigation.sensor_watchdog import BasePose, SensorWatchdog
from sgg_ros.navigation.settings import Nav2Settings
from sgg_ros.nodes import topics
from sgg_ros.nodes.conversions.geometry import pose_to_msg, stamp_to_msg
from sgg_ros.nodes.conversions.graphs import scene_graph_from_msg, view_from_msg
from sgg_ros.nodes.robots.navigator import SILENT_S, Navigator, error_of
from sgg_ros.nodes.runtime.action_goal import ActionGoal
from sgg_ros.nodes.runtime.endpoints import subscribe
from sgg_ros.nodes.runtime.tf_subscriptions import listen_to_tf
from sgg_ros.nodes.runtime.waiting import LatchedTopic, Waiter
from sgg_ros.search.environment.people import People
from sgg_ros.search.robot import Unreachable
from sgg_ros.sensing.messages import nanoseconds
from sgg_ros.sensing.mounting import measured_profile
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile

Value = TypeVar("Value")

_ROOMS_WITHIN_S = 3.0  # a time-out, after which the search begins without rooms


class Nav2Robot:
    """A real robot. It moves only inside `go_to`, while `is_wanted` holds and its sensors are fresh."""

    # Nav2 finishes its goal if this node is killed. This keeps that within 3 m, with a small detour.
    max_drive_m = 2.75

    def __init__(
        self,
        waiter: Waiter,
        is_wanted: Callable[[], bool],
        body: RobotProfile,
        base_frame: str,
        settings: Nav2Settings,
    ) -> None:
        self._waiter, self._node, self._body, self._settings = waiter, waiter.node, body, settings
        self._sensors = SensorWatchdog(base_frame, settings)
        listen_to_tf(self._node, self._sensors.tf, self._sensors.update_pose)
        subscribe(self._node, msg.View, topics.VIEWS, self._on_view, QoSProfile(depth=4))
        self._graphs = LatchedTopic(waiter, msg.SceneGraph, topics.GRAPH, scene_graph_from_msg)
        self.navigator = Navigator(self._node, lambda: is_wanted() and not self._missing())
        self._base = BasePose(0, Pose2D(0, 0))
        self._last_view: View | None = None
        self._watched: dict[str, View] = {}
        self.camera: str | None = None
        self.slack_m = settings.xy_tolerance_m

    @property
    def pose(self) -> Pose2D:
        return self._base.pose

    @property
    def stamped_pose(self) -> PoseStamped:
        return self._stamped(self._base) if self._base.stamp_ns else PoseStamped()

    @property
    def time_s(self) -> float:
        return float(self._node.get_clock().now().nanoseconds / 1e9)

    @property
    def graph(self) -> SceneGraph:
        return self._graphs.value or SceneGraph()

    @property
    def latest_graph(self) -> SceneGraph | None:
        return self._graphs.value

    def look_out_for(self, people: People) -> PoseStamped:
        """Update `people` with each camera's newest view. Returns the pose, if frames and tf are fresh."""
        for camera, (view, _) in self._sensors.fresh_views().items():
            if view is not self._watched.get(camera):
                self._watched[camera] = view
                people.update(view, self.latest_graph)
        base = None if self._sensors.missing(None) else self._sensors.base_pose()
        return self._stamped(base) if base else PoseStamped()

    def _on_view(self, view: msg.View) -> None:
        self._sensors.add_view(view_from_msg(view), nanoseconds(view.header.stamp), view.header.frame_id)
        self._waiter.wake()

    def _stamped(self, base: BasePose) -> PoseStamped:
        header = Header(stamp=stamp_to_msg(base.stamp_ns), frame_id=self._sensors.map_frame)
        return PoseStamped(header=header, pose=pose_to_msg(base.pose))

    def connect(self) -> RobotProfile:
        """Wait for all that driving needs, without moving, and measure the camera."""
        self.camera = None
        with as_fault():
            self.navigator.is_ready()  # without nav2_msgs, waiting is of no use
        views = self._waiter.wait(
            self._awaited, lambda: None if self._awaited() else self._sensors.fresh_views()
        )
        self.camera, (view, self._base) = next(iter(views.items()))
        self._late_surveys()  # they are from before the search
        self.navigator.is_overruled = False  # the search is the newer wish
        self._waiter.wait("the rooms", lambda: self.graph.layer("room"), _ROOMS_WITHIN_S)
        with as_fault():
            camera = view.graph.camera
            return measured_profile(self._body, self.camera, camera, view.map_from_camera, self.pose)

    def go_to(self, viewpoint: Pose2D) -> Generator[View, None, None]:
        """Drive, turn to make up for Nav2's tolerance, and look."""
        if driving.needs_drive(self._ready_pose().pose, viewpoint, self.slack_m):
            yield from self._navigate(lambda here: viewpoint)
        if driving.needs_turn(self._ready_pose().pose, viewpoint):
            tolerance_rad = self._settings.yaw_tolerance_rad
            yield from self._navigate(lambda here: driving.turn_past(here, viewpoint, tolerance_rad))
        yield self._look()
        yield from self._late_surveys()

    def face(self, position_m: Floats) -> None:
        """Turn towards a find. The find stands even if the turn fails."""
        with suppress(Unreachable, Fault):
            here = self._ready_pose().pose
            x_m, y_m = position_m[:2] - here.xy_m
            list(self.go_to(replace(here, yaw_rad=math.atan2(y_m, x_m))))

    def stop(self, within_s: float) -> None:
        if not self.navigator.is_idle():
            self._node.get_logger().info("stopping the robot")
        if not self.navigator.stop(within_s):
            self._node.get_logger().error("Nav2 has not confirmed the cancel: the robot may still be moving")
        self._base = self._sensors.base_pose() or self._base

    def _navigate(self, goal_from: Callable[[Pose2D], Pose2D]) -> Generator[View, None, None]:
        """Send a goal and follow it. After a pause for stale frames or tf, send it again."""
        pauses = driving.PauseCounter()
        while True:
            here = self._ready_pose().pose
            goal = self.navigator.send(goal_from(here), self._sensors.map_frame)
            try:
                has_stalled = yield from self._follow(goal)
                was_paused = goal.is_cancel_requested
            except GeneratorExit:
                self.navigator.release()
                raise
            except BaseException:
                goal.cancel()
                raise
            goal.cancel()
            if self.navigator.is_overruled:
                raise Fault("someone else gave Nav2 a goal")
            if goal.end == "succeeded":
                return
            if goal.end == "canceled" and not was_paused:
                raise Fault("someone else cancelled Nav2's goal")
            if not was_paused:
                break
            self._waiter.check()
            self._node.get_logger().warning(f"stopped for lack of {self._missing() or 'fresh frames or tf'}")
            pauses.count(here)
        self._base = self._ready_pose()
        if has_stalled:
            raise Unreachable(f"Nav2 covered no new ground in {self._settings.stall_s:g} s")
        if goal.end == "rejected":
            raise Unreachable("Nav2 rejected the goal, as it does when inactive")
        raise Unreachable(f"Nav2 {goal.end} the goal{error_of(goal.result)}")

    def _follow(self, goal: ActionGoal) -> Generator[View, None, bool]:
        """Yield the views on the way, and return whether the robot stalled."""
        progress = driving.ProgressChecker(self._settings.stall_s, self.time_s)
        while not (goal.end or goal.is_cancel_requested):
            self._check_nav2()
            base = self._sensors.base_pose()
            if progress.has_stalled(base.pose if base else None, self.time_s):
                return True
            yield from self._late_surveys()
            seen = self._seen_after(self._base.stamp_ns)
            if seen and driving.is_view_due(seen[0], seen[1].pose, self._last_view, self.pose):
                self._last_view, self._base = seen
                yield self._last_view
            self._waiter.pause()
        return False

    def _late_surveys(self) -> list[View]:
        surveys = self._sensors.take_surveys(self.camera or "", self._base.stamp_ns)
        return [view for view in surveys if view is not self._last_view]

    def _check_nav2(self) -> None:
        if self.navigator.is_silent():
            raise Fault(f"{self.navigator.name} has not answered for {SILENT_S:g} s: has bt_navigator died?")

    def _look(self) -> View:
        """The first view that is taken once the robot has stopped and settled."""
        self._await(lambda: self.navigator.is_idle() or None)
        # The first pose after Nav2's answer dates the stop on the clock that stamps the frames too.
        locate, old_ns = self._sensors.base_pose, self._ready_pose().stamp_ns
        stop = self._await(lambda: base if (base := locate()) and base.stamp_ns != old_ns else None)
        still_ns = stop.stamp_ns + round(self._settings.settle_s * 1e9)
        self._last_view, self._base = self._await(lambda: self._seen_after(still_ns))
        return self._last_view

    def _seen_after(self, stamp_ns: int) -> tuple[View, BasePose] | None:
        seen = self._sensors.look(self.camera or "")
        return seen if seen and seen[1].stamp_ns > stamp_ns else None

    def _ready_pose(self) -> BasePose:
        """Where the robot is, once it is fit to be given a goal."""
        return self._await(lambda: None if self._awaited() else self._sensors.base_pose())

    def _await(self, get: Callable[[], Value | None]) -> Value:
        def what() -> str:
            return self._awaited() or "a new frame"

        start_s = monotonic()

        def get_from_a_live_nav2() -> Value | None:
            self._check_nav2()
            if monotonic() > start_s + SILENT_S and not self.navigator.is_ready():
                raise Fault(f"nothing serves {self.navigator.name} any more: has bt_navigator died?")
            return get()

        if (value := self._waiter.wait(what, get_from_a_live_nav2, self._settings.patience_s)) is None:
            raise Fault(f"gave up after {self._settings.patience_s:g} s of waiting for {what()}")
        return value

    def _awaited(self) -> str | None:
        if not self.navigator.is_ready():
            return f"Nav2's action {self.navigator.name}"
        return self._missing() or ("Nav2 to end its last goal" if self.navigator.is_cancelling() else None)

    def _missing(self) -> str | None:
        return self._sensors.missing(self.camera)
