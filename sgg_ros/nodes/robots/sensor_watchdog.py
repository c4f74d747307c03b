"""What a real robot last saw, where it is, and whether that news is fresh enough to drive on."""

from contextlib import suppress
from dataclasses import dataclass
from time import monotonic

from rclpy.qos import QoSProfile

import sgg_ros.msg as msg
from sgg_ros.errors import InputError
from sgg_ros.graph.view import View
from sgg_ros.nodes import topics
from sgg_ros.nodes.conversions.graphs import view_from_msg
from sgg_ros.nodes.robots.mounting import askew_rad
from sgg_ros.nodes.robots.nav2_settings import Nav2Settings
from sgg_ros.nodes.robots.robot_tf import RobotTf
from sgg_ros.nodes.runtime.endpoints import subscribe
from sgg_ros.nodes.runtime.tf_subscriptions import listen_to_tf
from sgg_ros.nodes.runtime.waiting import Inbox
from sgg_ros.sensing.messages import nanoseconds
from sgg_ros.sensing.odometer import Odometer
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.transforms import NoTransform

_MAX_BLIND_M = 1.0  # that the robot may drive beyond its newest view
_STOPPING_S = 0.4  # from the decision to stop until the robot stands, as if at full speed


@dataclass(frozen=True)
class Fix:
    """The base's pose at a time on the robot's own clock."""

    stamp_ns: int
    pose: Pose2D


class Senses:
    """Only each camera's newest view is kept, so none queue up while the search plans.

    Ages are measured against tf, not against this computer's clock, which may differ from the robot's.
    """

    def __init__(self, inbox: Inbox, base_frame: str, settings: Nav2Settings) -> None:
        self._inbox, self._base_frame, self._settings = inbox, base_frame, settings
        self._views: dict[str, tuple[int, View]] = {}
        self._tf_ns, self._tf_moved_s = 0, -settings.stale_tf_s
        self._odometer, self._outrun_ns = Odometer(), 0
        self.map_frame = ""
        self._tf = RobotTf(base_frame)
        listen_to_tf(inbox.node, self._tf, self._on_tf)
        subscribe(inbox.node, msg.View, topics.VIEWS, self._on_view, QoSProfile(depth=4))

    def fix(self) -> Fix | None:
        return (
            self._fix_at(self._tf_ns) if monotonic() - self._tf_moved_s < self._settings.stale_tf_s else None
        )

    def fresh_views(self) -> dict[str, tuple[View, Fix]]:
        """By camera, the one that looks most nearly ahead first."""
        fresh = [
            (view, fix)
            for stamp_ns, view in list(self._views.values())
            if self._is_fresh(stamp_ns) and (fix := self._fix_at(stamp_ns))
        ]
        fresh.sort(key=lambda each: askew_rad(each[0].map_from_camera, each[1].pose))
        return {view.graph.frame_id: (view, fix) for view, fix in fresh}

    def lack(self, camera: str | None) -> str | None:
        """What is missing, if anything. With no camera named, any will do."""
        if self._views and not self.fix():
            return f"tf from {self.map_frame!r} to {self._base_frame!r}"
        stamps_ns = [stamp_ns for name, (stamp_ns, _) in list(self._views.items()) if camera in (name, None)]
        if not any(map(self._is_fresh, stamps_ns)) or (camera and self._has_outrun(stamps_ns[0])):
            return "fresh frames with poses on sgg/views"
        return None

    def _has_outrun(self, stamp_ns: int) -> bool:
        """Whether the robot must stop for a view newer than this one. Without tf, it may have driven on."""
        unheard_s = monotonic() - self._tf_moved_s
        if self._odometer.driven_m(stamp_ns / 1e9, unheard_s + _STOPPING_S) >= _MAX_BLIND_M:
            self._outrun_ns = stamp_ns
        return stamp_ns == self._outrun_ns

    def _is_fresh(self, stamp_ns: int) -> bool:
        return abs(self._tf_ns - stamp_ns) < self._settings.stale_frames_s * 1e9

    def _fix_at(self, stamp_ns: int) -> Fix | None:
        with suppress(NoTransform):
            return Fix(stamp_ns, self._tf.base_pose(self.map_frame, stamp_ns))
        return None

    def _on_tf(self) -> None:
        """An earlier stamp is a late message, unless tf has started again from there."""
        with suppress(NoTransform):
            stamp_ns = self._tf.located_ns(self.map_frame)
            if stamp_ns > self._tf_ns or (stamp_ns < self._tf_ns and not self._fix_at(self._tf_ns)):
                self._tf_ns, self._tf_moved_s = stamp_ns, monotonic()
                self._odometer.add(stamp_ns / 1e9, self._tf.base_pose(self.map_frame, stamp_ns).xy_m)

    def _on_view(self, message: msg.View) -> None:
        view, stamp_ns = view_from_msg(message), nanoseconds(message.header.stamp)
        if last := self._views.get(camera := view.graph.frame_id):
            if stamp_ns < last[0] and self._is_fresh(last[0]):
                return
            if view.graph.depth_m is None and last[1].graph.depth_m is not None:
                raise InputError(f"the frames of {camera!r} have lost their depth")
        self._views[camera], self.map_frame = (stamp_ns, view), message.header.frame_id
        self._inbox.wake()
