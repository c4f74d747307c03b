import math
from collections import deque

import numpy as np
import pytest

from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.gazebo.steering import Steering

TICK_S = 0.04


@pytest.mark.parametrize("late_ticks", [0, 2, 4])
def test_it_keeps_to_the_path_although_its_commands_come_late(late_ticks):
    steering, pose = Steering(np.array([[0, 2], [3, 2]]), math.pi, RobotProfile()), Pose2D(0, 0)
    on_the_way, ticks = deque([(0, 0)] * late_ticks), 0
    while (command := steering.velocity(pose, ticks * TICK_S)) is not None:
        on_the_way.append(command)
        step_m, step_rad = np.multiply(on_the_way.popleft(), TICK_S)
        ahead = np.array([math.cos(pose.yaw_rad), math.sin(pose.yaw_rad)])
        pose, ticks = Pose2D(*(pose.xy_m + step_m * ahead), pose.yaw_rad + step_rad), ticks + 1
        assert min(abs(pose.x_m), abs(pose.y_m - 2)) < 0.06

    assert not steering.has_stalled
    assert math.dist(pose.xy_m, (3, 2)) < 0.06
    assert abs(pose.yaw_rad) == pytest.approx(math.pi, abs=0.05)
    assert ticks * TICK_S == pytest.approx(5 / 0.5 + 2 * math.pi, rel=0.1)


def test_a_robot_that_gets_no_nearer_has_stalled():
    steering = Steering(np.array([[2.0, 0]]), 0, RobotProfile())
    assert steering.velocity(Pose2D(0, 0), 50) == steering.velocity(Pose2D(0.01, 0), 52) == (0.5, 0)
    assert steering.velocity(Pose2D(0.01, 0), 54) is None
    assert steering.has_stalled
