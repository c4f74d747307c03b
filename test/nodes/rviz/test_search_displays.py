import numpy as np
import pytest

from sgg_ros.nodes.rviz.search_displays import belief_to_msg
from sgg_ros.sensing.occupancy import OccupancyMap
from sgg_ros.sensing.poses import Pose2D


@pytest.mark.parametrize(
    ("mass", "heat"),
    [([0.01, 0.09, 0.16, 0.64], [0, 0, 49, 98]), ([0.25] * 4, [98] * 4), ([0.0] * 4, [0] * 4)],
)
def test_the_heat_map_is_clear_where_the_last_fifth_of_the_belief_lies(mass, heat):
    grid = OccupancyMap(np.zeros((1, 4), np.int8), 0.2, Pose2D(0, 0))
    assert list(belief_to_msg(grid, np.array([mass]), "map").data) == heat
