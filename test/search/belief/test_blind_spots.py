"""What "not found" covers, and what it owns up to."""

import math

import pytest
from box_worlds import box, cup, perfect_look, simulator, table

from sgg_ros.fusion import Fusion
from sgg_ros.search import Search, Target
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.robot import SimulatedRobot
from sgg_ros.simulation.simulator import Simulator


def room(side_m, name="kitchen"):
    return [{"name": name, "corners_m": [[0, 0], [side_m, 0], [side_m, side_m], [0, side_m]]}]


def search(sim, text, **where):
    robot = SimulatedRobot(sim, lambda: perfect_look(sim), Fusion())
    return Search(Target.parse(text, **where), sim.map, sim.profile).run(robot)


def test_a_wall_clock_is_found_from_across_the_room():
    clock = box("clock", 2.5, 4.93, [0.3, 0.04, 0.3], elevation_m=1.85)
    result = search(simulator(table(3, 2), clock, rooms=room(5)), "clock")
    assert result.position == pytest.approx((2.5, 4.93, 2.0), abs=0.15)


@pytest.mark.parametrize(("label", "most"), [("bottle", 0.93), ("clock", 0.8)])
def test_a_shelf_too_high_for_the_camera_is_listed_and_lowers_the_confidence(label, most):
    shelf = box(None, 1.7, 3.3, [1, 0.3, 0.03], elevation_m=2, name="shelf")
    thing = box(label, 1.7, 3.3, [0.1, 0.1, 0.25], rests_on="shelf")
    result = search(simulator(table(2.4, 1.2), shelf, thing, rooms=room(3.5)), label)
    assert (result.outcome, result.confidence < most) == ("not_found", True)
    near = [spot for spot in result.unseen if math.dist(spot.position, (1.7, 3.3)) < 1.3]
    assert any(spot.cause == "above the camera" and 1.5 <= spot.above_m <= 2 for spot in near)


def test_a_camera_that_sees_up_to_the_ceiling_is_surer():
    world = simulator(table(3, 2), rooms=room(4)).world
    usual, wide = (
        search(Simulator(world, RobotProfile(**camera)), "clock")
        for camera in ({}, {"camera_tilt_deg": 0, "camera_fov_deg": 100, "camera_height_m": 1.4})
    )
    assert usual.confidence < 0.8 < 0.85 < wide.confidence


def test_a_counter_that_a_low_camera_cannot_see_lowers_the_confidence():
    world = simulator(box(None, 4, 5.5, [2, 0.8, 0.9]), box("chair", 6, 2, [0.5, 0.5, 0.9])).world
    low, usual = (search(Simulator(world, RobotProfile(camera_height_m=m)), "cup") for m in (0.25, 1.2))
    assert low.confidence < 0.6 < 0.8 < usual.confidence


@pytest.mark.parametrize(
    ("text", "where", "reason", "most"),
    [
        ("cup in the kitchen", {}, "its room has no name yet", 0.55),
        ("cup on a bed", {}, "no bed was seen", 0.9),
        ("cup", {"polygon_m": [(0, 0), (5, 0), (5, 1.9), (0, 1.9)]}, "it is outside the polygon", 0.95),
    ],
)
def test_a_thing_that_nearly_fits_is_reported(text, where, reason, most):
    result = search(simulator(table(3, 2.4), cup(3, 2.3), rooms=room(5)), text, **where)
    [miss] = result.answers[0].near_misses
    assert (result.outcome, miss.reason, result.confidence < most) == ("not_found", reason, True)
    assert miss.position[:2] == pytest.approx((3, 2.3), abs=0.1)
