import numpy as np
import pytest
from box_worlds import simulator
from small_flat import ROOMS, even_flat

from sgg_ros.sensing.occupancy import UNKNOWN
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.simulation.slam import SlamVehicle


def test_the_first_map_says_nothing_of_what_is_out_of_sight():
    annex = {"name": "annex", "corners_m": [[0, 4], [12, 4], [12, 9], [0, 9]]}
    doors = [{"position_m": [4, 1]}, {"position_m": [8, 1]}]
    small, large = (
        SlamVehicle(simulator(rooms=rooms, doors=doors + more, start=(6, 3.5))).map
        for rooms, more in [(ROOMS, []), ([*ROOMS, annex], [{"position_m": [11, 4]}])]
    )
    assert small.is_same(large)
    assert small.cells.shape[1] * small.resolution_m < 8


def test_the_lidar_sees_eight_metres_and_its_map_grows_from_a_new_origin():
    hall = {"name": "hall", "corners_m": [[0, 0], [20, 0], [20, 2], [0, 2]]}
    robot = SlamVehicle(simulator(rooms=[hall], start=(19, 1)))
    assert robot.map.origin.x_m == pytest.approx(11, abs=0.1)
    list(robot.drive(Pose2D(14, 1)))
    assert robot.map.origin.x_m == pytest.approx(6, abs=0.1)
    assert robot.map.free.sum() * 0.05**2 == pytest.approx(14 * 1.9, rel=0.05)


def test_it_drives_only_over_what_it_has_scanned():
    sim, corner = even_flat(), Pose2D(3.4, 3.4)
    robot = SlamVehicle(sim)
    assert robot.map.cells[tuple(robot.map.cell_of(corner.xy_m))] == UNKNOWN
    assert sim.drive(corner) is not None
    assert robot.drive(corner) is None
    list(robot.drive(Pose2D(3.4, 1)))
    assert list(robot.drive(corner))[-1] == corner
    assert np.all(sim.map.cells_on(robot.map)[robot.map.free] == 0)
