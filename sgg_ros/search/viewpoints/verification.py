"""The quickest way to check a likely sighting: one short step that keeps it in the picture."""

import math

import numpy as np

from sgg_ros.graph.detection_model import DetectionModel, miss_chance
from sgg_ros.search.belief.hypotheses import VIEWPOINTS_APART_M, Hypothesis
from sgg_ros.search.viewpoints import Viewpoints
from sgg_ros.sensing.poses import Pose2D, turn_rad

_STEP_M = VIEWPOINTS_APART_M + 0.05  # just far enough for the next look to count anew
_DIRECTIONS = 24  # that are tried, 15 degrees apart
_WORTH_A_STEP = 0.25  # the least chance of a detection
_ALONG_THE_SIGHTING_RAD = 0.1  # from the sighting's own bearing, within which the line of sight is proven


def verification_step(
    hypothesis: Hypothesis, detection: DetectionModel, pose: Pose2D, viewpoints: Viewpoints
) -> Pose2D | None:
    """The best step, or None. It must reach a new spot even if the robot stops short of it."""
    floor, visibility = viewpoints.lattice.floor, viewpoints.visibility
    profile, slack_m = viewpoints.profile, viewpoints.slack_m
    best, best_rate = None, 0.0
    step_m, apart_m = _STEP_M + slack_m, VIEWPOINTS_APART_M + slack_m
    in_picture_rad = 0.65 * math.radians(profile.camera_fov_deg) / 2
    sighted_rad = _bearing_rad(hypothesis, *hypothesis.best_view.eye_m[:2])
    for course_rad in pose.yaw_rad + np.arange(_DIRECTIONS) * math.tau / _DIRECTIONS:
        x_m, y_m = pose.x_m + step_m * math.cos(course_rad), pose.y_m + step_m * math.sin(course_rad)
        eye_m, bearing_rad = np.array([x_m, y_m, profile.camera_height_m]), _bearing_rad(hypothesis, x_m, y_m)
        off_rad = float(turn_rad(course_rad, bearing_rad))
        last_turn_rad = math.copysign(max(abs(off_rad) - in_picture_rad, 0), off_rad)
        turning_s = (abs(float(turn_rad(pose.yaw_rad, course_rad))) + abs(last_turn_rad)) / profile.turn_rad_s
        chance = 1 - float(miss_chance(detection.strength(math.dist(eye_m, hypothesis.position_m))))
        rate = chance / (step_m / profile.speed_m_s + turning_s)
        if (
            chance < _WORTH_A_STEP
            or rate <= best_rate
            or not floor.fits(np.linspace(pose.xy_m, eye_m[:2], 8)[1:])
            or not viewpoints.allows_step_to(eye_m[:2])
        ):
            continue
        is_new = all(math.dist(look.eye_m, eye_m) >= apart_m for look in hypothesis.looks)
        # The terrain is coarse, and may deny a line of sight that the camera has just used.
        is_proven = abs(float(turn_rad(sighted_rad, bearing_rad))) < _ALONG_THE_SIGHTING_RAD
        if hypothesis.position_m[2] > profile.camera_height_m:
            # From any closer, the edge of what it stands on would hide it.
            is_proven = math.dist(eye_m, hypothesis.position_m) > hypothesis.best_sighting.range_m - 0.2
        is_clear = is_proven or visibility.seen_from(eye_m, hypothesis.front_m[None])[0]
        if is_new and is_clear and visibility.frames(eye_m, hypothesis.position_m):
            best, best_rate = Pose2D(x_m, y_m, math.remainder(course_rad + last_turn_rad, math.tau)), rate
    return best


def _bearing_rad(hypothesis: Hypothesis, x_m: float, y_m: float) -> float:
    return math.atan2(hypothesis.position_m[1] - y_m, hypothesis.position_m[0] - x_m)
