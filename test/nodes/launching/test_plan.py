import json
from pathlib import Path

import pytest
import rclpy
import yaml
from nodes.system import CONFIG

from sgg_ros.errors import InputError
from sgg_ros.nodes.launching.plan import plan_launch


def unnamed(words):
    return tuple("run:=NAME" if word.startswith("run:=") else word for word in words)


def planned(display=":0", packages=("rviz2",), **arguments):
    plan = plan_launch(arguments, CONFIG, {"DISPLAY": display}, packages)
    return {process.executable: unnamed(process.arguments) for process in plan.processes}, " ".join(
        plan.notes
    )


def test_no_arguments_give_the_demo_on_the_simulators_own_topics():
    processes, _ = planned()
    assert set(processes) == {"sim_node", "sgg_node", "fusion_node", "planner_node", "rviz2"}
    assert 'target:="banana"' in processes["planner_node"]
    assert {"/tf:=sim/tf", "/clock:=sim/clock", "map:=sim/map"} <= set(processes["rviz2"])


def test_gazebo_gets_a_bridge_and_a_partition_of_its_own():
    def gazebo(packages=(), domain="", **arguments):
        given = {"sim": "gazebo", "rviz": "false", **arguments}
        return {
            p.executable: p for p in plan_launch(given, CONFIG, {"ROS_DOMAIN_ID": domain}, packages).processes
        }

    ours = gazebo()
    assert set(ours) == {"sim_node", "bridge_node", "sgg_node", "fusion_node", "planner_node"}
    assert {'target:="banana"', 'drive:="builtin"', "tf:=sim/tf"} <= set(ours["planner_node"].arguments)
    assert "bridge_node" in gazebo(["ros_gz_bridge"])  # Humble's, which is for Fortress

    theirs = gazebo(["ros_gz_bridge", "gz_transport_vendor"])
    assert "bridge_node" not in theirs
    table = Path(json.loads(theirs["parameter_bridge"].arguments[-1].removeprefix("config_file:=")))
    assert all(row["ros_topic_name"].startswith("sim/") for row in yaml.safe_load(table.read_text()))
    assert theirs["parameter_bridge"].environment == theirs["sim_node"].environment
    plans = ours, gazebo(namespace="a"), gazebo(domain="7")
    assert len({plan["sim_node"].environment["GZ_PARTITION"] for plan in plans}) == 3


def test_the_planner_of_a_parameter_file_stands_unless_one_is_given():
    assert not any("search.planner" in word for word in planned()[0]["planner_node"])
    processes, _ = planned(planner="mine:Prior+route", graph="home.json", within="0,0 4,0 4,3")
    assert {'search.planner:="mine:Prior+route"', 'within:="0,0 4,0 4,3"'} <= set(processes["planner_node"])
    assert 'graph:="home.json"' in processes["fusion_node"]
    assert 'graph:="home.json"' in planned(sim="none", graph="home.json")[0]["fusion_node"]


def test_the_arguments_of_a_nav2_launch_that_includes_ours_do_no_harm():
    assert planned(sim="none", map="office.yaml", gui="True", autostart="True") == planned(sim="none")


def test_a_real_robot_has_no_target_unless_one_is_given():
    processes, notes = planned(sim="none", rviz="False", color_topic="/oak/rgb")
    assert set(processes) == {"sgg_node", "fusion_node", "planner_node"}
    assert 'drive:="nav2"' in processes["planner_node"]
    assert not any(word.startswith("target") for word in processes["planner_node"])
    assert "camera/color/image_raw:=/oak/rgb" in processes["sgg_node"]
    assert "does not move" in notes
    processes, notes = planned(sim="none", target="mug")
    assert 'target:="mug"' in processes["planner_node"]
    assert "will drive" in notes


def test_neither_a_recording_nor_a_simulation_can_reach_nav2():
    assert "planner_node" not in planned(sim="none", recording="kitchen", target="mug")[0]
    assert "planner_node" not in planned(sim="none", video="walk.mp4", target="mug")[0]
    assert {'drive:="builtin"', "navigate_to_pose:=sim/navigate_to_pose"} <= set(planned()[0]["planner_node"])


def test_a_preset_gives_topics_and_settings_that_the_users_own_override(tmp_path):
    (own := tmp_path / "own.yaml").touch()
    words = planned(sim="none", camera="turtlebot4", depth_topic="mm", params_file=str(own))[0]["sgg_node"]
    assert {"camera/color/image_raw:=oakd/rgb/image_raw", "camera/depth/image_raw:=mm"} <= set(words)
    assert words.index(str(CONFIG / "presets/turtlebot4.yaml")) < words.index(str(own))


@pytest.mark.parametrize("preset", ["oakd", "turtlebot4"])
def test_the_relay_pairs_as_loosely_as_sgg_node_would(preset):
    file = CONFIG / f"presets/{preset}.yaml"
    sections = yaml.safe_load(file.read_text())
    assert sections["/**/camera_node"] == sections["/**/sgg_node"]
    assert str(file) in planned(sim="none", camera=preset, relay="true")[0]["camera_node"]


def test_two_machines_together_run_what_one_would():
    shared = {"sim": "none", "camera": "realsense", "relay": "true"}
    robot, notes = planned(**shared, nodes="camera_node, fusion_node,planner_node,camera_node", rviz="false")
    workstation, _ = planned(**shared, nodes="sgg_node")
    assert list(robot) == ["camera_node", "fusion_node", "planner_node"]
    assert list(workstation) == ["sgg_node", "rviz2"]
    assert robot | workstation == planned(**shared)[0]
    assert "nodes:=sgg_node" in notes.split()
    assert "elsewhere" not in planned(**shared)[1]


def test_the_users_own_dds_profile_is_left_alone():
    def changed(environment):
        return [
            each.executable for each in plan_launch({}, CONFIG, environment, ()).processes if each.environment
        ]

    assert changed({}) == ["sgg_node", "sim_node"]
    assert changed({"FASTRTPS_DEFAULT_PROFILES_FILE": "mine.xml"}) == []


@pytest.mark.parametrize("lack", [{"display": ""}, {"packages": ()}])
def test_the_run_goes_on_without_rviz(lack):
    processes, notes = planned(**lack)
    assert len(processes) == 4
    assert "without RViz" in notes


@pytest.mark.parametrize(
    ("arguments", "line"),
    [
        ({"world_map": "house.yaml"}, "world_map:=house.yaml needs sim:=gazebo"),
        ({"sim": "none", "world": "flat.yaml"}, "needs sim:=builtin or gazebo"),
        ({"perception": "yolo"}, "perception:=yolo is not one of model, oracle"),
        ({"sim": "none", "perception": "oracle"}, "perception:=oracle needs sim:=builtin"),
        ({"recording": "kitchen"}, "recording:=kitchen needs sim:=none"),
        ({"sim": "none", "recording": "kitchen", "planner": "sarp"}, "planner:=sarp has no use"),
        ({"sim": "none", "camera": "kinect"}, "'kinect' is not one of realsense, zed"),
        ({"nodes": "fusion"}, "nodes: 'fusion' is not one of .*fusion_node"),
        ({"sim": "none", "nodes": "camera_node"}, "'camera_node' is not one of those these arguments need"),
        ({"namespace": "my-robot"}, "namespace: 'my-robot' is not a ROS name"),
        ({"namespace": "../x"}, "namespace: '../x' is not a ROS name"),
        ({"namespace": "küche"}, "namespace: 'küche' is not a ROS name"),
        ({"sim": "none", "color_topic": 'a, "; x'}, "color_topic: '\"; x' is not a ROS name"),
        ({"params_file": "missing.yaml"}, "missing.yaml: no such parameter file"),
    ],
)
def test_bad_arguments_are_refused_in_one_line(arguments, line):
    with pytest.raises(InputError, match=line):
        planned(**arguments)


def test_text_reaches_a_node_as_it_was_typed():
    texts = ["<script>", '"; x', "=1+1", "../x", "a:=b", "--ros-args", "$(id) `id`", "123", "true", "[a, b]"]
    texts += ["a: b # c", "it's", "back\\slash\n", " é 杯 🍌\t", "\x7f\x85\u2028 x"]
    context = rclpy.Context()
    rclpy.init(args=[], context=context)
    for text in texts:
        words = planned(target=text, within=text, namespace="/a/b_2/")[0]["planner_node"]
        options = {"cli_args": list(words), "automatically_declare_parameters_from_overrides": True}
        node = rclpy.create_node("n", context=context, start_parameter_services=False, **options)
        heard = node.get_parameter("target").value, node.get_parameter("within").value, node.get_namespace()
        node.destroy_node()
        assert heard == (text, text, "/a/b_2")
    context.shutdown()


def test_rviz_needs_only_standard_displays():
    displays = yaml.safe_load((CONFIG / "search.rviz").read_text())["Visualization Manager"]["Displays"]
    assert all(display["Class"].startswith("rviz_default_plugins/") for display in displays)
    topics = {display["Topic"]["Value"] for display in displays}
    assert topics == {"map", "sgg/belief", "sgg/markers", "sgg/plan", "sgg/image"}
