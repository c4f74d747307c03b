"""Real Gazebo, headless."""

import json
import math
import subprocess
from pathlib import Path

import numpy as np
import psutil
import pytest
import yaml
from box_worlds import box, simulator
from nav_msgs.msg import Odometry
from nodes.system import in_new_shell
from sgg_ros.srv import Query, SimStep

from sgg_ros.errors import InputError
from sgg_ros.nodes.conversions.geometry import pose_to_msg, vector_from_msg
from sgg_ros.search.robot import Unreachable
from sgg_ros.sensing.messages import pose_from_msg
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.gazebo.direct import robot_in_gazebo
from sgg_ros.simulation.gazebo.export import export_world
from sgg_ros.simulation.gazebo.setup import GazeboSetup, own_setup
from sgg_ros.simulation.simulator import Simulator
from sgg_ros.simulation.world import load_world

# A lidar sees neither, and only the second stops the robot's mast.
RED_BOX = box('<a href="x">é', 4, 1, [0.4, 0.4, 0.4], elevation_m=1.4, color="red")
BEAM = box("beam", 2, 4, [3, 0.2, 0.1], elevation_m=0.8)


def exported(folder):
    sim = simulator(RED_BOX, BEAM)
    return sim, export_world(GazeboSetup.of(sim).world, folder), folder / "map.yaml"


def is_gone(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


def test_the_real_detector_finds_the_banana(system):
    poses = system.listen(Odometry, "sim/odom")
    small = {"robot.image_width": 640, "robot.image_height": 480}  # Gazebo renders on the CPU here
    (file := system.folder / "small.yaml").write_text(
        yaml.safe_dump({"/**/sim_node": {"ros__parameters": small}})
    )
    system.launch(sim="gazebo", target="none", params_file=str(file))
    result = system.search("banana", 500).result

    assert result.outcome == "found"
    [banana] = [each for each in Simulator(load_world(None), RobotProfile()).truth if each.label == "banana"]
    assert math.dist(vector_from_msg(result.position.point), banana.position) < 0.5
    assert system.call(Query, "sgg/query", text="banana").nodes
    track_m = np.array([pose_from_msg(each.pose.pose).xy_m for each in poses])
    assert np.linalg.norm(np.diff(track_m, axis=0), axis=1).sum() == pytest.approx(result.path_m, rel=0.3)
    assert result.path_m > 2

    names = {name.removeprefix(f"/{system.namespace}") for name, _ in system.node.get_topic_names_and_types()}
    assert {"/sim/cmd_vel", "/sim/tf", "/sim/clock"} <= names
    assert not names & {"/cmd_vel", "/odom", "/tf", "/clock", "/map"}


def test_a_users_own_world_and_killed_nodes(system, tmp_path):
    _, world, map_file = exported(tmp_path / "my wörld")
    poses = system.listen(Odometry, "sim/odom")
    given = {"sim": "gazebo", "world": str(world), "world_map": str(map_file), "start": "1, 1, 0"}
    system.launch(only=["sim_node", "bridge_node"], **given)

    def set_off():
        system.call(SimStep, "sim/step", command=SimStep.Request.START, goal=pose_to_msg(Pose2D(7, 1)))

    def resting_m():
        poses.clear()
        system.until(
            lambda: len(poses) > 40 and np.ptp([p.pose.pose.position.x for p in poses[-30:]]) < 0.005
        )
        return poses[-1].pose.pose.position.x

    set_off()
    system.call(SimStep, "sim/step", command=SimStep.Request.STAY)
    halted_m = resting_m()
    assert 1.3 < halted_m < 3

    set_off()
    system.processes.pop("bridge_node").kill()
    system.idle(3)
    system.launch(only=["bridge_node"], **given)
    assert halted_m < resting_m() < halted_m + 2.5

    node = system.processes.pop("sim_node")
    children = psutil.Process(node.pid).children(recursive=True)
    [folder] = {
        word for child in children for word in child.cmdline() if Path(word).match("sgg-ros-gazebo-*")
    }
    node.kill()
    system.until(lambda: all(map(is_gone, children)))
    assert not Path(folder).exists()


def test_sim_node_ends_with_gazebo(system, tmp_path):
    _, world, map_file = exported(tmp_path)
    system.launch(only=["sim_node", "bridge_node"], sim="gazebo", world=str(world), world_map=str(map_file))
    system.call(SimStep, "sim/step")
    node = system.processes.pop("sim_node")
    psutil.Process(node.pid).children()[0].kill()
    assert node.wait(20) == 2
    assert "Gazebo ended" in system.log("sim_node")


def test_the_camera_agrees_with_the_built_in_one_and_physics_stops_the_robot(tmp_path):
    sim, world, map_file = exported(tmp_path / 'my wörld"; <x> & $y')
    with robot_in_gazebo(own_setup(world, map_file, "1 1", RobotProfile())) as robot:
        top = robot.frame().color[:10]
        middle = top.shape[1] // 2
        assert np.median(top[:, middle - 10 : middle + 10], axis=(0, 1)) == pytest.approx([210, 0, 0], abs=45)
        goal = Pose2D(2, 2, math.pi / 2)
        list(sim.drive(goal))
        for sim.pose in robot.drive(goal):
            assert np.isclose(robot.frame().depth_m, sim.frame().depth_m, rtol=0.04).mean() > 0.9
        assert math.dist(robot.pose.xy_m, goal.xy_m) < 0.05
        assert robot.time_s == pytest.approx(sim.time_s, rel=0.5)

        assert robot.drive(Pose2D(20, 2)) is None
        with pytest.raises(Unreachable, match="something stops the robot"):
            list(robot.drive(Pose2D(2, 5)))
        assert 3.5 < robot.pose.y_m < 4
        list(robot.drive(Pose2D(2, 3, -math.pi / 2)))
        assert math.dist(robot.pose.xy_m, (2, 3)) < 0.05


def test_a_world_that_gazebo_refuses_is_reported_in_its_words(tmp_path):
    _, world, map_file = exported(tmp_path)
    world.write_text(
        world.read_text().replace("</world>", "<include><uri>model://lost</uri></include></world>")
    )
    setting = own_setup(world, map_file, "", RobotProfile())
    with pytest.raises(InputError, match=r"Gazebo ended.*model://lost"), robot_in_gazebo(setting):
        pass


@pytest.mark.long
def test_an_evaluation_runs_its_episodes_in_gazebo(tmp_path):
    options = "--sim", "gazebo", "--planners", "graph", "--seed", "1", "--episodes", "1", "--out", tmp_path
    run = subprocess.run(**in_new_shell("sgg-ros", "eval", "search", *options, "--json"), capture_output=True)
    assert json.loads(run.stdout)["planners"]["graph"]["success"] == 1
    assert json.loads((tmp_path / "run.json").read_text())["settings"]["sim"] == "gazebo"
