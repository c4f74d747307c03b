"""A broken robot ends as `failed`, with the cause. A robot that only meets obstacles goes on."""

import math
from dataclasses import replace

import numpy as np
import pytest
from box_worlds import cup, perfect_look, simulator, table, views
from small_flat import even_flat as flat

from sgg_ros.errors import Fault
from sgg_ros.fusion import Fusion
from sgg_ros.search import Search, Target
from sgg_ros.search.faults import CameraMonitor
from sgg_ros.search.registry import PLANNERS
from sgg_ros.search.robot import Unreachable
from sgg_ros.search.settings import SearchSettings
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.robot import SimulatedRobot
from sgg_ros.simulation.simulator import Simulator

FAR_CUP = cup(10.9, 3.4, "east")


class Breaking(SimulatedRobot):
    """`drive` may raise, or give another goal. `spoil` changes each local graph."""

    def __init__(self, sim, drive=lambda goal: goal, spoil=lambda graph: graph):
        super().__init__(sim, lambda: spoil(perfect_look(sim)), Fusion())
        self.drive, self.drives = drive, 0

    def go_to(self, viewpoint):
        if math.dist(viewpoint.xy_m, self.pose.xy_m) > 0.01:
            self.drives += 1
            viewpoint = self.drive(viewpoint)
        yield from super().go_to(viewpoint)


def search(sim, robot, target="cup", **settings):
    steps = []
    return Search(target, sim.map, sim.profile, SearchSettings(**settings)).run(robot, steps.append), steps


def abort(goal):
    raise Unreachable("error 208")


@pytest.mark.parametrize("planner", PLANNERS)
def test_a_robot_whose_every_drive_fails_says_so_after_five(planner):
    robot = Breaking(sim := flat(FAR_CUP), abort)
    result, steps = search(sim, robot, planner=planner)
    assert (result.outcome, result.confidence, result.unseen) == ("failed", 0, ())
    assert (result.failed_drives, robot.drives, "error 208" in result.message) == (5, 5, True)
    assert [step.failed_drives for step in steps if "error 208" in step.failure] == [1, 2, 3, 4, 5]


def test_a_robot_that_breaks_on_the_way_keeps_its_time_and_path():
    sim = flat()
    result, _ = search(sim, Breaking(sim, lambda goal: abort(goal) if sim.path_m > 4 else goal))
    assert (result.outcome, result.failed_drives) == ("failed", 5)
    assert result.elapsed_s == sim.time_s
    assert 4 < result.path_m == pytest.approx(sim.path_m, rel=0.1)


def test_a_robot_with_no_viewpoint_left_to_fail_at_has_failed_too():
    sim = simulator(
        rooms=[{"name": "r", "corners_m": [[0, 0], [2.6, 0], [2.6, 1.2], [0, 1.2]]}], start=(0.5, 0.6)
    )
    result, _ = search(sim, Breaking(sim, abort))
    assert (result.outcome, "error 208" in result.message) == ("failed", True)


def test_drives_that_succeed_without_moving_the_robot_have_failed():
    sim = flat(FAR_CUP)
    result, _ = search(sim, Breaking(sim, lambda goal: sim.pose))
    assert (result.outcome, result.failed_drives, "m short" in result.message) == ("failed", 5, True)


def test_a_fault_of_the_robots_own_is_the_results_message():
    def die(goal):
        raise Fault("the battery is flat")

    sim = flat(FAR_CUP)
    result, _ = search(sim, Breaking(sim, die))
    assert (result.outcome, result.message) == ("failed", "the battery is flat")


def test_a_shut_door_is_no_fault_and_its_room_is_listed():
    def west_is_shut(goal):
        return abort(goal) if goal.x_m < 4 else goal

    sim = flat(FAR_CUP)
    assert search(sim, Breaking(sim, west_is_shut))[0].outcome == "found"
    sim = flat()
    result, _ = search(sim, Breaking(sim, west_is_shut))
    assert (result.outcome, result.failed_drives > 0, result.confidence < 0.85) == ("not_found", True, True)
    assert any(spot.position[0] < 4 and not spot.above_m for spot in result.unseen)


def filled(value):
    return lambda graph, first: replace(graph, depth_m=np.full_like(graph.depth_m, value))


@pytest.mark.parametrize("after_m", [0, 3])
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (filled(np.nan), "no depth"),
        (filled(np.inf), "no depth"),
        (filled(0.03), "no depth"),
        (lambda graph, first: replace(graph, depth_m=graph.depth_m * 1000), "no depth"),
        (lambda graph, first: replace(graph, depth_m=graph.depth_m * 10), "under the floor"),
        (lambda graph, first: replace(graph, objects=(), is_blank=True), "dark"),
        (lambda graph, first: replace(first, stamp_s=graph.stamp_s), "frozen"),
    ],
)
def test_a_blind_robot_stops_within_a_metre(spoil, cause, after_m):
    sim, good = flat(), []

    def breaking(graph):
        if sim.path_m < after_m or (cause == "frozen" and not good):
            good.append((graph, sim.path_m, sim.time_s))
            return graph
        return spoil(graph, good[-1][0] if good else None)

    result, _ = search(sim, Breaking(sim, spoil=breaking))
    _, path_m, time_s = good[-1] if good else (None, 0, 0)
    assert (result.outcome, cause in result.message) == ("failed", True), result.message
    assert (sim.path_m - path_m < 1.01, sim.time_s - time_s < 10) == (True, True)


def seen_by(sim, camera):
    """The frames of another camera, passed off as the robot's own."""
    camera.time_s = sim.time_s
    return perfect_look(camera)


def test_a_robot_whose_wheels_slip_has_failed():
    sim, stuck, noise = flat(FAR_CUP), flat(FAR_CUP), np.random.default_rng(0)

    def from_one_spot(_):
        graph = seen_by(sim, stuck)
        return replace(graph, depth_m=graph.depth_m + np.float32(noise.normal(0, 0.003, graph.depth_m.shape)))

    result, _ = search(sim, Breaking(sim, spoil=from_one_spot))
    assert (result.outcome, "do not change" in result.message, result.elapsed_s < 20) == (
        "failed",
        True,
        True,
    )


@pytest.mark.parametrize(("lower_deg", "outcome"), [(5, "found"), (8, "found"), (30, "failed")])
def test_a_camera_that_points_lower_than_tf_says_never_gives_not_found(lower_deg, outcome):
    sim = flat(FAR_CUP)
    knocked = Simulator(sim.world, RobotProfile(camera_tilt_deg=sim.profile.camera_tilt_deg + lower_deg))

    def from_the_knocked_camera(_):
        knocked.pose = sim.pose
        return seen_by(sim, knocked)

    result, _ = search(sim, Breaking(sim, spoil=from_the_knocked_camera))
    assert (result.outcome, "no goal is safe" in result.message) == (outcome, outcome == "failed")


def test_one_failed_drive_does_not_turn_a_timeout_into_a_failure():
    robot = Breaking(sim := flat(), lambda goal: abort(goal) if robot.drives == 2 else goal)
    result, _ = search(sim, robot, time_limit_s=15)
    assert (result.outcome, result.failed_drives) == ("timeout", 1)


def test_many_frames_of_one_undetected_table_are_no_fault():
    view, monitor = next(views(simulator(table()), [(4, 2)], (4, 4))), CameraMonitor(True)
    silent = replace(view, graph=replace(view.graph, objects=()))
    assert all(monitor.accepts(silent, Pose2D(4, 2)) for _ in range(100))
    assert monitor._silent_views == 1


def test_one_bad_frame_in_three_does_no_harm():
    sim, count = flat(FAR_CUP), iter(range(1, 10_000))
    robot = Breaking(sim, spoil=lambda graph: graph if next(count) % 3 else filled(np.nan)(graph, None))
    assert search(sim, robot)[0].outcome == "found"


def test_a_detector_that_sees_nothing_in_the_furniture_has_failed():
    sim = flat(FAR_CUP)
    result, _ = search(sim, Breaking(sim, spoil=lambda graph: replace(graph, objects=())))
    assert (result.outcome, "nothing at all was detected" in result.message) == ("failed", True)
    assert result.elapsed_s < 60


def test_silence_is_no_fault_in_a_bare_room_or_of_a_detector_without_furniture():
    bare, furnished = simulator(), flat()
    assert search(bare, Breaking(bare))[0].outcome == "not_found"
    silent = Breaking(furnished, spoil=lambda graph: replace(graph, objects=()))
    assert search(furnished, silent, Target.parse("helmet", ["helmet"]))[0].outcome == "not_found"
