"""The manual's launches, started from their plans, and its `ros2` commands, sent as that tool would."""

import importlib
import re
import shlex

import pytest
import yaml
from docs.manual import ROOT, commands, launch_arguments
from docs.readers_files import MAKERS

pytestmark = pytest.mark.long
LAUNCHES = sorted({" ".join(line.split()) for _, line in commands(r"^ros2 launch sgg_ros ")})
PAGE = (ROOT / "docs/ros.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("line", LAUNCHES, ids=lambda line: line.partition(".py")[2].strip() or "demo")
def test_every_node_of_a_launch_comes_up(system, line, tmp_path):
    given = launch_arguments(line)
    if "video" in given:
        given["video"] = "video.avi"  # never a camera of this computer
    for argument, name in given.items():
        if name in MAKERS:
            MAKERS[name](tmp_path / name)
            given[argument] = str(tmp_path / name)
    system.launch(environment={"XDG_DATA_HOME": str(tmp_path)}, **given)  # for the autosaved graph
    for executable in system.processes:
        assert system.status(status_name(given, executable), is_active, 300).hardware_id
    if given.get("sim", "builtin") == "builtin" and "target" not in given:
        assert system.until(lambda: re.search(r"(?<!not )found", system.log("planner_node")), 600)


def status_name(given, executable):
    """As on /diagnostics."""
    if given.get("sim") != "none":
        return f"sim/{executable}"
    return f"recording/{executable}" if "recording" in given else executable


def is_active(status):
    return {each.key: each.value for each in status.values}.get("state") == "active"


def test_the_commands_and_tables_of_the_ros_page_hold(system):
    system.launch(target="none")
    for page, line in commands(r"^ros2 (action|service) "):
        _, tool, _, name, kind, fields = (word for word in shlex.split(line) if not word.startswith("--"))
        module, _, kind = kind.replace("/", ".").rpartition(".")
        fields = yaml.safe_load(fields)
        if tool == "action":
            result = system.search(fields.pop("target", ""), 600, **fields).result
            assert result.outcome in ("found", "explored"), (page, line)
        else:
            assert system.call(getattr(importlib.import_module(module), kind), name, **fields).success

    live = system.node.get_topic_names_and_types() + system.node.get_service_names_and_types()
    types = {name.removeprefix(f"/{system.namespace}/"): kind for name, (kind,) in live}
    rows = re.findall(r"^\| (`sgg/[^|]*)\|([^|]*)", PAGE, re.M)
    assert len(rows) > 10
    for names, listed in rows:
        for name in re.findall(r"`(.*?)`", names):
            package, _, kind = types[name].split("/")
            assert re.search(rf"`({package}/(srv/)?)?{kind}`", listed), name
