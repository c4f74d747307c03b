"""Nodes killed, restarted and deactivated while the stand-in for Nav2 drives."""

import pytest

pytest.importorskip("nav2_msgs")
from nodes.test_robots import NODES, cancel, command, outcome, stand_in, under_way

# Nothing but the fault under test may end a goal.
PATIENT = "-p", "nav2.stall_s:=300.0", "-p", "nav2.patience_s:=60.0", "-p", "nav2.stale_frames_s:=1.5"


@pytest.fixture(scope="module")
def ros(shared_system):
    return shared_system


@pytest.fixture(scope="module")
def shared_robot(ros):
    robot = stand_in(ros)
    robot.faults = ["stall"]
    ros.launch(["fusion_node"], ros_args=["-p", "autosave_s:=0.0"], sim="none")
    ros.launch(["planner_node"], ros_args=[*PATIENT, "-p", "run:=one"], sim="none", target="frisbee")
    ros.until(lambda: robot.goals)
    cancel(ros, under_way(ros, robot)[0])
    yield robot
    robot.close()


@pytest.fixture
def robot(ros, shared_robot):
    shared_robot.reset()
    yield shared_robot
    ros.until(lambda: shared_robot.is_idle)


def test_deactivating_the_planner_stops_the_robot(ros, robot):
    search, goal, _ = under_way(ros, robot)
    ros.change("planner_node", "deactivate")
    assert ros.end_of(search).result.message == "planner_node was deactivated"
    ros.until(lambda: goal.end == "canceled")
    assert ros.search("cup").result.message == "planner_node is not active"
    assert len(robot.goals) == 1
    assert ros.change("planner_node", "activate") == "active"


def test_the_robot_stands_while_fusion_node_is_dead_and_the_planner_passes_on_what_fusion_lacks(ros, robot):
    search, goal, feedback = under_way(ros, robot)
    ros.kill("fusion_node")
    ros.until(lambda: goal.end == "canceled")
    robot.has_localisation = False
    ros.respawn("fusion_node")
    ros.says("fusion_node", "does not connect 'camera' to 'map'", "'base_link', 'camera' under 'odom'")
    ros.until(lambda: any("'odom' (no longer sent)" in each.waiting_for for each in feedback))
    robot.has_localisation, robot.has_frames = True, False
    ros.change("fusion_node", "deactivate")
    ros.until(lambda: any("on sgg/views (fusion_node is inactive)" in each.waiting_for for each in feedback))
    assert len(robot.goals) == 1
    robot.has_frames = True
    ros.change("fusion_node", "activate")
    assert ros.until(lambda: robot.goals[1:])[0].pose.xy_m == pytest.approx(goal.pose.xy_m)
    cancel(ros, search)


def test_a_restarted_planner_cancels_the_old_goal_does_not_set_off_and_ends_the_command(ros, robot, tmp_path):
    robot.faults = ["stall"]
    process = command(ros, "search", "frisbee", "--out", tmp_path)
    goal = ros.until(lambda: robot.goals)[0]
    ros.until(lambda: goal.is_answered)
    ros.kill(*NODES)
    for name in NODES:
        ros.respawn(name)
    ros.until(lambda: goal.end == "canceled")
    status, errors = outcome(process)
    assert (status, "planner_node has restarted" in errors) == (3, True)
    assert "send a goal to search for frisbee again" in ros.log("planner_node")
    assert len(robot.goals) == 1
    for name in NODES:
        ros.until_active(name)
    assert ros.search("cup", 120).result.outcome == "found"


def test_a_robot_whose_clock_is_off_is_reported(ros, robot):
    robot.skew_s = 2.0
    ros.says("planner_node", "tf is stamped 2.0 s ahead of this computer's clock")


def test_a_planner_that_could_not_tell_a_restart_does_not_set_off(system):
    (system.folder / "state").touch()
    system.launch(["planner_node"], sim="none", target="frisbee")
    system.until(lambda: "cannot rule out a restart" in system.log("planner_node"))
