"""Velocities that follow a path as the built-in robot does: turn on the spot, then drive straight."""

import math

from sgg_ros.arrays import Floats
from sgg_ros.sensing.poses import Pose2D, turn_rad
from sgg_ros.sensing.robot_profile import RobotProfile

_THERE_M = 0.03  # a corner this near is reached; chosen
_FACING_RAD = 0.04  # the tolerance of the final heading; chosen
_UNDER_WAY_RAD = 0.2  # with a larger error of heading, the robot only turns; chosen
_GAIN_HZ = 5.0  # the share of an error that is corrected each second; more overshoots on late messages
_STALL_S = 3.0  # this long without progress is a stall; chosen
_PROGRESS = 0.03  # the least that counts as progress, in metres plus radians; chosen


class Steering:
    """A controller that drives along (K, 2) corners, and then turns to a heading."""

    def __init__(self, corners_m: Floats, yaw_rad: float, profile: RobotProfile) -> None:
        self._corners_m, self._yaw_rad, self._profile = corners_m.tolist(), yaw_rad, profile
        self._least_left, self._progress_s = math.inf, 0.0
        self.has_stalled = False

    def velocity(self, pose: Pose2D, time_s: float) -> tuple[float, float] | None:
        """Speed and rate of turn; None at the end, or once it gets no nearer."""
        while self._corners_m and math.dist(pose.xy_m, self._corners_m[0]) < _THERE_M:
            self._corners_m.pop(0)
            self._least_left = math.inf
        x_m, y_m = self._corners_m[0] - pose.xy_m if self._corners_m else (0.0, 0.0)
        left_m = math.hypot(x_m, y_m)
        left_rad = float(turn_rad(pose.yaw_rad, math.atan2(y_m, x_m) if left_m else self._yaw_rad))
        if not left_m and abs(left_rad) < _FACING_RAD:
            return None
        # A corner just passed is reached in reverse, not by two half turns.
        sign = -1 if 0 < left_m < 0.3 and abs(left_rad) > 2.5 else 1
        if sign < 0:
            left_rad = float(turn_rad(math.pi, left_rad))
        if left_m + abs(left_rad) < self._least_left - _PROGRESS:
            self._least_left, self._progress_s = left_m + abs(left_rad), time_s
        self.has_stalled = time_s > self._progress_s + _STALL_S
        if self.has_stalled:
            return None
        speed_m_s = min(_GAIN_HZ * left_m, self._profile.speed_m_s) * (abs(left_rad) < _UNDER_WAY_RAD)
        turn_rad_s = min(_GAIN_HZ * abs(left_rad), self._profile.turn_rad_s)
        return sign * speed_m_s, math.copysign(turn_rad_s, left_rad)
