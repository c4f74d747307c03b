import math

import pytest

from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.spacing import frames_apart


def test_the_greater_of_the_drive_and_the_shortest_turn_counts():
    last = Pose2D(1, 1, math.radians(175))
    assert frames_apart(Pose2D(1.6, 1.8, math.radians(-170)), last) == pytest.approx(2)
    assert frames_apart(Pose2D(1.1, 1, math.radians(-170)), last) == pytest.approx(0.5)
