import numpy as np
import pytest
from nav_msgs.msg import MapMetaData, OccupancyGrid
from nodes.conversions.test_graphs import sent
from nodes.samples import STAMP_NS
from std_msgs.msg import Header

from sgg_ros.errors import InputError
from sgg_ros.nodes.conversions import geometry as geometry
from sgg_ros.nodes.conversions import graphs as graphs
from sgg_ros.nodes.conversions import images as images
from sgg_ros.sensing.messages import map_from_msg, pose_from_msg
from sgg_ros.sensing.occupancy import FREE, OCCUPIED, UNKNOWN, OccupancyMap
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile

STAMP = geometry.stamp_to_msg(STAMP_NS)


def test_poses_survive_the_wire():
    pose = Pose2D(1, -2, 2.5)
    assert vars(pose_from_msg(sent(geometry.pose_to_msg(pose)))) == pytest.approx(vars(pose))
    matrix = pose.matrix() @ RobotProfile().base_from_camera
    assert geometry.transform_from_msg(sent(geometry.transform_to_msg(matrix))) == pytest.approx(matrix)


def test_a_map_survives_the_wire_row_by_row():
    cells = np.array([[FREE, OCCUPIED, UNKNOWN], [FREE, FREE, OCCUPIED]])
    message = sent(geometry.map_to_msg(OccupancyMap(cells, 0.05, Pose2D(-1, 2)), Header()))
    assert (message.info.width, list(message.data)) == (3, [0, 100, -1, 0, 0, 100])
    after = map_from_msg(message)
    assert (after.cells.tolist(), after.resolution_m, after.origin) == (cells.tolist(), 0.05, Pose2D(-1, 2))


def test_a_map_of_probabilities_is_free_only_where_they_are_low():
    grid = OccupancyGrid(info=MapMetaData(resolution=0.1, width=3, height=1), data=[10, 50, 90])
    assert map_from_msg(grid).cells.tolist() == [[FREE, UNKNOWN, OCCUPIED]]
    grid.data.pop()
    with pytest.raises(InputError, match="not a map"):
        map_from_msg(grid)
