"""The search's Robot, made of Nav2, tf and fusion_node's topics."""

import math
from collections import Counter
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import replace
from time import monotonic
from typing import TypeVar

from geometry_msgs.msg import PoseStamped
from std_msgs.msg import Header

import sgg_ros.msg as msg
from sgg_ros.arrays import Floats
from sgg_ros.errors import Fault, as_fault
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.graph.view import View
from sgg_ros.nodes import topics
from sgg_ros.nodes.conversions.geometry import pose_to_msg, stamp_to_msg
from sgg_ros.nodes.conversions.graphs import scene_graph_from_msg
from sgg_ros.nodes.robots.mounting import measured_profile
from sgg_ros.nodes.robots.nav2_settings import Nav2Settings
from sgg_ros.nodes.robots.navigator import SILENT_S, Navigator, error_of
from sgg_ros.nodes.robots.sensor_watchdog import Fix, Senses
from sgg_ros.nodes.runtime.action_goal import Errand
from sgg_ros.nodes.runtime.waiting import Inbox, Latest
from sgg_ros.search.environment.people import People
from sgg_ros.search.faults import blindness
from sgg_ros.search.robot import Unreachable
from sgg_ros.sensing.poses import Pose2D, turn_rad
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.sensing.spacing import frames_apart

Value = TypeVar("Value")

_CLOSE_ENOUGH_RAD = 0.12
_COASTING_M = 0.05
_GROUND_M = 0.25
_MOST_PAUSES = 10  # in one spot
_ROOMS_WITHIN_S = 3.0


class Nav2Robot:
    """It moves only inside `go_to`, and only while `is_wanted` holds and its senses are fresh."""

    # Nav2 finishes its goal if this node is killed. This keeps that within 3 m, with a small detour.
    max_drive_m = 2.75

    def __init__(
        self,
        inbox: Inbox,
        is_wanted: Callable[[], bool],
        body: RobotProfile,
        base_frame: str,
        settings: Nav2Settings,
    ) -> None:
        self._inbox, self._node, self._body, self._settings = inbox, inbox.node, body, settings
        self._senses = Senses(inbox, base_frame, settings)
        self._graphs = Latest(inbox, msg.SceneGraph, topics.GRAPH, scene_graph_from_msg)
        self._navigator = Navigator(inbox.node, lambda: is_wanted() and not self._lack())
        self._fix = Fix(0, Pose2D(0, 0))
        self._last_view: View | None = None
        self._watched: dict[str, View] = {}
        self.camera: str | None = None
        self.slack_m = settings.xy_tolerance_m

    @property
    def pose(self) -> Pose2D:
        return self._fix.pose

    @property
    def stamped_pose(self) -> PoseStamped:
        return self._stamped(self._fix) if self._fix.stamp_ns else PoseStamped()

    @property
    def time_s(self) -> float:
        return float(self._node.get_clock().now().nanoseconds / 1e9)

    @property
    def graph(self) -> SceneGraph:
        return self._graphs.value or SceneGraph()

    @property
    def latest_graph(self) -> SceneGraph | None:
        return self._graphs.value

    def is_idle(self) -> bool:
        return self._navigator.is_idle()

    def look_out_for(self, people: People) -> PoseStamped:
        """Show them each camera's newest frame. Gives the present pose, if frames and tf are fresh."""
        for camera, (view, _) in self._senses.fresh_views().items():
            if view is not self._watched.get(camera):
                self._watched[camera] = view
                people.update(view, self.latest_graph)
        fix = None if self._senses.lack(None) else self._senses.fix()
        return self._stamped(fix) if fix else PoseStamped()

    def _stamped(self, fix: Fix) -> PoseStamped:
        header = Header(stamp=stamp_to_msg(fix.stamp_ns), frame_id=self._senses.map_frame)
        return PoseStamped(header=header, pose=pose_to_msg(fix.pose))

    def connect(self) -> RobotProfile:
        """Wait for all that driving needs, without moving, and measure the camera."""
        self.camera = None
        with as_fault():
            self._navigator.is_ready()  # without nav2_msgs, waiting is of no use
        views = self._inbox.wait(
            self._awaited, lambda: None if self._awaited() else self._senses.fresh_views()
        )
        self.camera, (view, self._fix) = next(iter(views.items()))
        self._navigator.is_overruled = False  # the search is the newer wish
        self._inbox.wait("the rooms", lambda: self.graph.layer("room"), _ROOMS_WITHIN_S)
        with as_fault():
            return measured_profile(
                self._body, self.camera, view.graph.camera, view.map_from_camera, self.pose
            )

    def go_to(self, viewpoint: Pose2D) -> Generator[View, None, None]:
        # Nav2 stops as soon as it is within its tolerances, so a drive is followed by a turn that makes up.
        if math.dist(self._stand().pose.xy_m, viewpoint.xy_m) > self.slack_m + _COASTING_M:
            yield from self._navigate(lambda here: viewpoint)
        if abs(float(turn_rad(self._stand().pose.yaw_rad, viewpoint.yaw_rad))) > _CLOSE_ENOUGH_RAD:
            yield from self._navigate(lambda here: self._past(here, viewpoint.yaw_rad))
        yield self._look()

    def face(self, position_m: Floats) -> None:
        """A find stands even if the robot cannot turn to it."""
        with suppress(Unreachable, Fault):
            here = self._stand().pose
            x_m, y_m = position_m[:2] - here.xy_m
            list(self.go_to(replace(here, yaw_rad=math.atan2(y_m, x_m))))

    def stop(self, within_s: float) -> None:
        if not self._navigator.is_idle():
            self._node.get_logger().info("stopping the robot")
        if not self._navigator.stop(within_s):
            self._node.get_logger().error("Nav2 has not confirmed the cancel: the robot may still be moving")
        self._fix = self._senses.fix() or self._fix

    def _past(self, here: Pose2D, yaw_rad: float) -> Pose2D:
        """A turn on the spot that ends at the heading. Beyond half a turn, Nav2 would go the other way."""
        turn = float(turn_rad(here.yaw_rad, yaw_rad))
        aimed = min(abs(turn) + self._settings.yaw_tolerance_rad, math.pi - 0.02)
        return replace(here, yaw_rad=here.yaw_rad + math.copysign(aimed, turn))

    def _navigate(self, goal_from: Callable[[Pose2D], Pose2D]) -> Generator[View, None, None]:
        """After a stop for stale frames or tf, the goal is sent again once they are back."""
        pauses = Counter[tuple[int, int]]()
        while max(pauses.values(), default=0) < _MOST_PAUSES:
            here = self._stand().pose
            pauses[_ground(here)] += 1
            errand = self._navigator.send(goal_from(here), self._senses.map_frame)
            try:
                has_stalled = yield from self._follow(errand)
                was_paused = errand.is_called_off
            except GeneratorExit:
                self._navigator.release()
                raise
            except BaseException:
                errand.call_off()
                raise
            errand.call_off()
            if self._navigator.is_overruled:
                raise Fault("someone else gave Nav2 a goal")
            if errand.end == "succeeded":
                return
            if errand.end == "canceled" and not was_paused:
                raise Fault("someone else cancelled Nav2's goal")
            if was_paused:
                self._inbox.check()
                self._node.get_logger().warning(f"stopped for lack of {self._lack() or 'fresh frames or tf'}")
                continue
            self._fix = self._stand()
            if has_stalled:
                raise Unreachable(f"Nav2 covered no new ground in {self._settings.stall_s:g} s")
            if errand.end == "rejected":
                raise Unreachable("Nav2 rejected the goal, as it does when inactive")
            raise Unreachable(f"Nav2 {errand.end} the goal{error_of(errand.result)}")
        raise Fault(f"frames or tf went stale {_MOST_PAUSES} times in one spot")

    def _follow(self, errand: Errand) -> Generator[View, None, bool]:
        """The views on the way, and whether the robot stalled. Going round in circles is stalling too.

        They are as far apart as in the simulator: a sighting counts again only from a new spot.
        """
        covered: set[tuple[int, int]] = set()
        stall_s = self.time_s + self._settings.stall_s
        while not (errand.end or errand.is_called_off):
            self._check_nav2()
            if (fix := self._senses.fix()) and _ground(fix.pose) not in covered:
                covered.add(_ground(fix.pose))
                stall_s = self.time_s + self._settings.stall_s
            if self.time_s > stall_s:
                return True
            if (seen := self._seen_after(self._fix.stamp_ns)) and self._is_due(*seen):
                self._last_view, self._fix = seen
                yield self._last_view
            self._inbox.pause()
        return False

    def _is_due(self, view: View, fix: Fix) -> bool:
        """The search gets each blind frame, and the first good one after, so it stops the robot in time."""
        last = self._last_view
        is_news = blindness(view, last) or (last and blindness(last, None))
        return bool(is_news or frames_apart(fix.pose, self.pose) >= 1)

    def _check_nav2(self) -> None:
        if self._navigator.is_silent():
            raise Fault(f"{self._navigator.name} has not answered for {SILENT_S:g} s: has bt_navigator died?")

    def _look(self) -> View:
        self._await(lambda: self._navigator.is_idle() or None)
        # The first pose after Nav2's answer dates the stop on the clock that stamps the frames too.
        before_ns = self._stand().stamp_ns
        stop = self._await(lambda: fix if (fix := self._senses.fix()) and fix.stamp_ns != before_ns else None)
        still_ns = stop.stamp_ns + round(self._settings.settle_s * 1e9)
        self._last_view, self._fix = self._await(lambda: self._seen_after(still_ns))
        return self._last_view

    def _seen_after(self, stamp_ns: int) -> tuple[View, Fix] | None:
        seen = self._senses.fresh_views().get(self.camera or "")
        return seen if seen and seen[1].stamp_ns > stamp_ns else None

    def _stand(self) -> Fix:
        """Where the robot is, once it is fit to be given a goal."""
        return self._await(lambda: None if self._awaited() else self._senses.fix())

    def _await(self, get: Callable[[], Value | None]) -> Value:
        def what() -> str:
            return self._awaited() or "a new frame"

        start_s = monotonic()

        def get_from_a_live_nav2() -> Value | None:
            self._check_nav2()
            if monotonic() > start_s + SILENT_S and not self._navigator.is_ready():
                raise Fault(f"nothing serves {self._navigator.name} any more: has bt_navigator died?")
            return get()

        if (value := self._inbox.wait(what, get_from_a_live_nav2, self._settings.patience_s)) is None:
            raise Fault(f"gave up after {self._settings.patience_s:g} s of waiting for {what()}")
        return value

    def _awaited(self) -> str | None:
        if not self._navigator.is_ready():
            return f"Nav2's action {self._navigator.name}"
        return self._lack() or ("Nav2 to end its last goal" if self._navigator.is_cancelling() else None)

    def _lack(self) -> str | None:
        return self._senses.lack(self.camera)


def _ground(pose: Pose2D) -> tuple[int, int]:
    return round(pose.x_m / _GROUND_M), round(pose.y_m / _GROUND_M)
