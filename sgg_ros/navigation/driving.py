"""Which moves to ask of Nav2, which views on the way to use, and when to give a goal up."""

import math
from collections import Counter
from dataclasses import replace

from sgg_ros.errors import Fault
from sgg_ros.graph.view import View
from sgg_ros.search.faults import blindness
from sgg_ros.sensing.poses import Pose2D, turn_rad
from sgg_ros.sensing.spacing import frames_apart

_CLOSE_ENOUGH_RAD = 0.12  # an error of heading that is not worth a turn
_COASTING_M = 0.05  # a margin on Nav2's tolerance, for a robot that rolls on after its stop
_LONGEST_TURN_RAD = math.pi - 0.02  # beyond half a turn, Nav2 would go the other way
_CELL_M = 0.25  # the side of a floor cell that counts as one spot
_MOST_PAUSES = 10  # a limit for one spot


def needs_drive(here: Pose2D, goal: Pose2D, tolerance_m: float) -> bool:
    return math.dist(here.xy_m, goal.xy_m) > tolerance_m + _COASTING_M


def needs_turn(here: Pose2D, goal: Pose2D) -> bool:
    return abs(float(turn_rad(here.yaw_rad, goal.yaw_rad))) > _CLOSE_ENOUGH_RAD


def turn_past(here: Pose2D, goal: Pose2D, tolerance_rad: float) -> Pose2D:
    """A turn on the spot that aims past the goal's heading, since Nav2 stops that much short."""
    turn = float(turn_rad(here.yaw_rad, goal.yaw_rad))
    aimed = min(abs(turn) + tolerance_rad, _LONGEST_TURN_RAD)
    return replace(here, yaw_rad=here.yaw_rad + math.copysign(aimed, turn))


def is_view_due(view: View, pose: Pose2D, last_view: View | None, last_pose: Pose2D) -> bool:
    """Views are as far apart as in the simulator, since a sighting counts again only from a new spot.

    The search also gets each blind view, and the first good one after, so that it stops the robot in time.
    """
    is_news = blindness(view, last_view) or (last_view and blindness(last_view, None))
    return bool(is_news or frames_apart(pose, last_pose) >= 1)


class ProgressChecker:
    """Detects a drive that covers no new ground for `stall_s`, as when the robot goes round in circles."""

    def __init__(self, stall_s: float, now_s: float) -> None:
        self._stall_s, self._progress_s = stall_s, now_s
        self._covered: set[tuple[int, int]] = set()

    def has_stalled(self, pose: Pose2D | None, now_s: float) -> bool:
        if pose and _cell(pose) not in self._covered:
            self._covered.add(_cell(pose))
            self._progress_s = now_s
        return now_s > self._progress_s + self._stall_s


class PauseCounter:
    """Counts the drives that were paused for stale frames or tf, by the spot from which they began."""

    def __init__(self) -> None:
        self._pauses = Counter[tuple[int, int]]()

    def count(self, start: Pose2D) -> None:
        self._pauses[_cell(start)] += 1
        if self._pauses[_cell(start)] >= _MOST_PAUSES:
            raise Fault(f"frames or tf went stale {_MOST_PAUSES} times in one spot")


def _cell(pose: Pose2D) -> tuple[int, int]:
    return round(pose.x_m / _CELL_M), round(pose.y_m / _CELL_M)
