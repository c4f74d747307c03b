"""The robot is sent only where its whole body fits, and never far if that is asked."""

import math

import numpy as np
import pytest
from box_worlds import box, cup, perfect_look, simulator, table
from small_flat import even_flat as flat

from sgg_ros.fusion import Fusion
from sgg_ros.search import Search, SearchSettings
from sgg_ros.search.robot import Unreachable
from sgg_ros.sensing.floor_plan import FloorPlan
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.robot import SimulatedRobot
from sgg_ros.simulation.simulator import Simulator


class Recorded(SimulatedRobot):
    def __init__(self, sim):
        super().__init__(sim, lambda: perfect_look(sim), Fusion())
        self.drives = []

    def go_to(self, viewpoint):
        self.drives.append((self.pose, viewpoint))
        return super().go_to(viewpoint)


def on_legs(label, x_m, y_m, length_m, width_m, height_m):
    corners = [(x_m + x * length_m / 2.1, y_m + y * width_m / 2.1) for x in (-1, 1) for y in (-1, 1)]
    top = box(label, x_m, y_m, [length_m, width_m, 0.04], elevation_m=height_m)
    return [top, *(box(None, *corner, [0.05, 0.05, height_m]) for corner in corners)]


@pytest.mark.parametrize("planner", ["graph", "coverage", "sarp"])
def test_no_goal_lies_under_a_table_a_bed_or_a_shelf(planner):
    sim = simulator(
        *on_legs("dining table", 5, 2, 2.2, 1.4, 0.72),
        *on_legs("bed", 1.6, 4.6, 2.2, 1.8, 0.35),
        box(None, 7.5, 4.5, [0.8, 2, 0.03], elevation_m=1.0),
    )
    robot = Recorded(sim)
    result = Search("cup", sim.map, sim.profile, SearchSettings(planner=planner)).run(robot)
    body = FloorPlan(sim.body_map, sim.profile.radius_m)
    assert (result.outcome, result.failed_drives, robot.navigation.collisions) == ("not_found", 0, 0)
    assert len(robot.drives) > 10
    assert all(body.fits(goal.xy_m) for _, goal in robot.drives)


@pytest.mark.parametrize("bounds", [{}, {"slack_m": 0.25, "max_drive_m": 2.75}])
@pytest.mark.parametrize(("height_m", "tilt_deg"), [(1.7, 0), (1.4, 0), (1.2, -15)])
def test_a_camera_that_sees_no_floor_nearby_still_leads_safely_to_the_far_room(height_m, tilt_deg, bounds):
    profile = RobotProfile(camera_height_m=height_m, camera_tilt_deg=tilt_deg, image_height=360)
    legs = [leg for x_m in (1.5, 10.5) for leg in on_legs(None, x_m, 3.2, 1.6, 0.8, 0.7)[1:]]
    robot = Recorded(sim := Simulator(flat(*legs).world, profile))
    result = Search("cup", sim.map, sim.profile, **bounds).run(robot)
    assert (result.outcome, robot.navigation.collisions) == ("not_found", 0)
    assert max(goal.x_m for _, goal in robot.drives) > 9


def test_the_simulator_drives_into_a_table_that_its_lidar_does_not_see():
    robot = Recorded(sim := simulator(table(4, 1)))
    with pytest.raises(Unreachable, match="collided"):
        list(robot.go_to(Pose2D(4, 1)))
    assert robot.navigation.collisions == 1
    assert (sim.pose.x_m, sim.time_s) == pytest.approx((2.95, 3.9), abs=0.25)
    with pytest.raises(Unreachable, match="no way"):
        list(robot.go_to(Pose2D(20, 1)))
    assert robot.navigation.collisions == 1


def test_no_drive_is_longer_than_asked_and_the_far_room_is_still_reached():
    robot = Recorded(sim := flat(cup(11, 3.4, "east")))
    sim.pose = Pose2D(0.6, 0.6)
    assert Search("cup", sim.map, sim.profile, max_drive_m=2.75).run(robot).outcome == "found"
    floor = FloorPlan(sim.map, sim.profile.radius_m)
    ways_m = [floor.path(start.xy_m, goal.xy_m) for start, goal in robot.drives]
    assert 2 < max(np.linalg.norm(np.diff(way_m, axis=0), axis=1).sum() for way_m in ways_m) < 2.8
    assert math.dist(sim.pose.xy_m, (11, 3.4)) < 4
