from importlib import import_module
from pathlib import Path

import yaml
from nodes.system import CONFIG
from rcl_interfaces.srv import DescribeParameters, GetParameters


def test_parameters_come_from_the_settings_with_description_and_range(system, public_data):
    system.run("camera_node", recording=public_data / "kitchen", rate_hz=2)
    system.says("camera_node", "waiting for sgg_node, or anything else, to subscribe to")
    [value] = system.call(GetParameters, "camera_node/get_parameters", names=["rate_hz"]).values
    [rate] = system.call(DescribeParameters, "camera_node/describe_parameters", names=["rate_hz"]).descriptors
    [limits] = rate.floating_point_range
    assert (value.double_value, limits.from_value, limits.to_value) == (2, 0.1, 120)
    assert (rate.description, rate.read_only) == ("Frames a second.", True)


def test_the_parameter_file_shows_the_defaults():
    for name, section in yaml.safe_load((CONFIG / "params.yaml").read_text()).items():
        node = Path(name).name
        model = getattr(import_module(f"sgg_ros.nodes.{node}"), f"{node.split('_')[0].title()}Parameters")
        assert model.model_validate(section["ros__parameters"]) == model()
