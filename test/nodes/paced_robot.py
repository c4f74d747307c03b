"""The stand-in robot with a rendered camera and a clock of its own, which waits for a slow computer."""

import math
from dataclasses import replace
from itertools import pairwise
from time import monotonic

import numpy as np
from nav2_msgs.action import NavigateToPose
from nodes.stand_in_robot import StandInRobot
from rosgraph_msgs.msg import Clock
from tf2_msgs.msg import TFMessage

from sgg_ros.nodes.conversions.geometry import link_to_msg, stamp_to_msg
from sgg_ros.sensing.poses import Pose2D, turn_rad

_STEP_NS, _STEPS_A_FRAME = 10**8, 5
_STEP_M, _STEP_RAD = 0.05, 0.1
_PERCEIVED_WITHIN_S = 10.0
# So that the whole run takes less than one core.
_LEAST_FRAME_PERIOD_S = 0.7


class PacedRobot(StandInRobot):
    """Its clock and its wheels all but stop while `is_held` or `awaits_perception`. tf and Nav2 go on."""

    def __init__(self, namespace, sim):
        self.now_ns, self.frames, self.is_held, self.awaits_perception = 10**9, 0, True, False
        self._steps, self._framed_s, self._frame, self._route, self._clock = 0, 0.0, (None, None), [], None
        super().__init__(namespace, sim)
        self._clock = self.node.create_publisher(Clock, "clock", 1)

    def _now_ns(self):
        return self.now_ns

    def _tick(self):
        self._ticks += 1
        since_s = monotonic() - self._framed_s
        is_due = self._steps % _STEPS_A_FRAME == 0
        waits = is_due and since_s < (
            _PERCEIVED_WITHIN_S if self.awaits_perception else _LEAST_FRAME_PERIOD_S
        )
        if not (self.is_held or waits):
            self._steps, self.now_ns = self._steps + 1, self.now_ns + _STEP_NS
            self.sim.pose = self._route.pop(0) if self._route else self.sim.pose
            self._publish_tf()
            if is_due:
                self._publish_frame(stamp_to_msg(self.now_ns))
        elif self._ticks % 5 == 0:
            self.now_ns += 1000
            self._publish_tf()
        sleepers, self._sleepers = self._sleepers, []
        for sleeper in sleepers:
            sleeper.set_result(None)

    def _publish_tf(self):
        links = [
            link_to_msg("odom", "base_link", self.sim.pose.matrix(), stamp_to_msg(self.now_ns)),
            link_to_msg("map", "odom", np.eye(4), stamp_to_msg(self.now_ns + 5 * 10**8)),
        ]
        self._tf.publish(TFMessage(transforms=links))

    def _publish_frame(self, stamp):
        self.frames, self._framed_s, self.awaits_perception = self.frames + 1, monotonic(), True
        if self._frame[0] != self.sim.pose:
            self._frame = self.sim.pose, replace(self.sim.frame(), frame_id="camera")
        self._clock.publish(Clock(clock=stamp))
        self._camera.publish(self._frame[1], stamp)

    async def _execute(self, handle):
        goal = self._take_up(handle)
        poses = self._poses_to(goal.pose)
        self._route = list(_smoothed([self.sim.pose, *(poses or [])]))
        while self._route and not handle.is_cancel_requested and self._handle is handle:
            await self._next_tick()
        is_replaced = self._handle is not handle
        self._route = self._route if is_replaced else []
        end = "abort" if poses is None or is_replaced else "succeed"
        self._end(handle, goal, "canceled" if handle.is_cancel_requested else end)
        return NavigateToPose.Result()


def _smoothed(poses):
    """At 0.5 m/s and 1 rad/s, so that poses between two of tf's are what they would be on a real robot."""
    for start, end in pairwise(poses):
        turn = float(turn_rad(start.yaw_rad, end.yaw_rad))
        steps = math.ceil(max(math.dist(start.xy_m, end.xy_m) / _STEP_M, abs(turn) / _STEP_RAD) - 1e-6)
        for share in np.linspace(0, 1, steps + 1)[1:].tolist():
            yield Pose2D(
                *(start.xy_m + share * (end.xy_m - start.xy_m)).tolist(), start.yaw_rad + share * turn
            )
