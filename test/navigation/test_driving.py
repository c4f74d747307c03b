import math
from dataclasses import replace

import numpy as np
import pytest
from nodes.samples import cup_ahead

from sgg_ros.errors import Fault
from sgg_ros.graph.view import View
from sgg_ros.navigation import driving
from sgg_ros.sensing.poses import Pose2D

HERE = Pose2D(1, 1)


def test_a_move_within_the_tolerance_is_not_asked_for():
    assert [driving.needs_drive(HERE, Pose2D(x_m, 1), 0.25) for x_m in (1.28, 1.32)] == [False, True]
    assert [driving.needs_turn(HERE, Pose2D(1, 1, yaw)) for yaw in (math.tau - 0.1, -0.2)] == [False, True]


@pytest.mark.parametrize(("wanted", "aimed"), [(1, 1.25), (-1, -1.25), (3.0, math.pi - 0.02)])
def test_a_turn_aims_past_its_heading_but_never_the_other_way_round(wanted, aimed):
    turn = driving.turn_past(HERE, Pose2D(5, 5, wanted), 0.25)
    assert (turn.x_m, turn.y_m, turn.yaw_rad) == pytest.approx((1, 1, aimed))


def test_views_are_half_a_metre_apart_unless_the_camera_goes_blind_or_recovers():
    good, blind = View(cup_ahead(), np.eye(4)), View(replace(cup_ahead(), is_blank=True), np.eye(4))
    near, far = Pose2D(1.4, 1), Pose2D(1.5, 1)
    assert not driving.is_view_due(good, near, good, HERE)
    assert driving.is_view_due(good, far, good, HERE)
    assert driving.is_view_due(blind, near, good, HERE)
    assert driving.is_view_due(good, near, blind, HERE)


def test_driving_to_and_fro_is_a_stall_but_new_ground_is_not():
    progress = driving.ProgressChecker(30, now_s=0)
    track = [(1, 0), (2, 25), (1, 50), (2, 56), (3, 57)]
    stalls = [progress.has_stalled(Pose2D(x_m, 1), now_s) for x_m, now_s in track]
    assert stalls == [False, False, False, True, False]
    assert progress.has_stalled(None, 88)


def test_only_ten_pauses_in_one_spot_are_a_fault():
    pauses = driving.PauseCounter()
    for start in [HERE, Pose2D(2, 1)] * 9:
        pauses.count(start)
    with pytest.raises(Fault, match="10 times in one spot"):
        pauses.count(Pose2D(1.05, 1))
