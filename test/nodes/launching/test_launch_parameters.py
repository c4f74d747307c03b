"""A launch argument that is given wins over the parameter file, and the file wins over a default."""

import pytest
import rclpy
import yaml
from nodes.system import CONFIG
from rcl_interfaces.srv import GetParameters

from sgg_ros.nodes import topics
from sgg_ros.nodes.launching.plan import plan_launch
from sgg_ros.nodes.runtime.parameters import overriding_arguments

FILE = {
    "/**": {"use_sim_time": False},
    "/**/planner_node": {"target": "cup", "within": "hall", "search.planner": "sarp", "drive": "nav2"},
    "/**/fusion_node": {"graph": "file.json", "autosave_s": 9.0},
    "/**/sim_node": {"world": "file.yaml", "no_map": True, "gui": True, "start": "1 1", "map": "file.yaml"},
    "/**/sgg_node": {"color_topics": ["file/rgb"], "depth_topics": ["file/mm"]},
    "/**/camera_node": {"video": "file.avi", "color_topics": ["file/rgb"]},
}


@pytest.fixture
def params_file(tmp_path):
    sections = {name: {"ros__parameters": values} for name, values in FILE.items()}
    (file := tmp_path / "params.yaml").write_text(yaml.safe_dump(sections, sort_keys=False))
    return str(file)


@pytest.mark.parametrize("sim", ["builtin", "gazebo", "none"])
def test_a_running_planner_has_the_arguments_and_not_the_files_values(system, params_file, sim):
    system.launch(["planner_node"], sim=sim, params_file=params_file, target="book", planner="uniform")
    system.until_active("planner_node")
    names = ["target", "search.planner", "within"]
    values = system.call(GetParameters, "planner_node/get_parameters", names=names).values
    assert [value.string_value for value in values] == ["book", "uniform", "hall"]


@pytest.mark.parametrize(
    ("arguments", "executable", "expected"),
    [
        ({}, "planner_node", {"target": "cup", "drive": "builtin", "use_sim_time": True}),
        ({"sim": "none"}, "planner_node", {"target": "cup", "search.planner": "sarp"}),
        ({"target": "auto", "within": "den"}, "planner_node", {"target": "banana", "within": "den"}),
        ({"sim": "none", "target": "none"}, "planner_node", {"target": "", "within": ""}),
        ({"graph": "a.json"}, "fusion_node", {"graph": "a.json", "autosave_s": 9, "graph_period_s": 0}),
        ({}, "sim_node", {"world": "file.yaml", "no_map": True}),
        ({"world": "a.yaml", "no_map": "False"}, "sim_node", {"world": "a.yaml", "no_map": False}),
        ({"sim": "gazebo"}, "sim_node", {"gui": True, "start": "1 1", "map": "file.yaml"}),
        (
            {"sim": "gazebo", "gazebo_gui": "false", "start": "2 2"},
            "sim_node",
            {"gui": False, "start": "2 2"},
        ),
        ({}, "sgg_node", {"color_topics": [topics.COLOR], "depth_topics": [topics.DEPTH]}),
        ({"sim": "none", "recording": "bag"}, "sgg_node", {"color_topics": [topics.COLOR]}),
        ({"sim": "none", "recording": "bag"}, "camera_node", {"recording": "bag", "video": ""}),
        (
            {"sim": "none", "color_topic": "rgb"},
            "sgg_node",
            {"color_topics": [topics.COLOR], "depth_topics": ["file/mm"]},
        ),
        (
            {"sim": "none", "relay": "true", "color_topic": "a"},
            "camera_node",
            {"color_topics": [topics.COLOR]},
        ),
    ],
)
def test_each_node_gets_the_arguments_then_the_file_then_the_defaults(
    params_file, arguments, executable, expected
):
    plan = plan_launch({"params_file": params_file, "namespace": "a", **arguments}, CONFIG, {}, ())
    [words] = [list(each.arguments) for each in plan.processes if each.executable == executable]
    rclpy.init(args=words, context=(context := rclpy.Context()))
    options = {
        "cli_args": overriding_arguments(words),
        "automatically_declare_parameters_from_overrides": True,
    }
    node = rclpy.create_node(executable, context=context, **options)
    values = {name: node.get_parameter(name).value for name in expected}
    node.destroy_node()
    context.shutdown()
    assert values == expected
