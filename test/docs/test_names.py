"""Every link, command line, option, setting, path and ROS name in the manual is a real one."""

import pkgutil
import re
import shlex

import pytest
import yaml
from docs.manual import PAGES, ROOT, anchors, commands, inline, launch_arguments, spans, words_after
from typer.main import get_command

from sgg_ros.cli import app
from sgg_ros.config import Config
from sgg_ros.navigation.settings import Nav2Settings
from sgg_ros.nodes.launching.plan import ARGUMENTS, plan_launch
from sgg_ros.search.environment.people import PeopleSettings

CLI = get_command(app)
NODES = {path.stem for path in ROOT.glob("sgg_ros/nodes/*_node.py")}
SOURCE = {path: path.read_text(encoding="utf-8") for path in ROOT.glob("sgg_ros/**/*.py")}
ROS_NAMES = {name for text in SOURCE.values() for name in re.findall(r'"(sgg/\w+|/diagnostics)"', text)}
GROUPS = dict(Config()) | {"nav2": Nav2Settings(), "people": PeopleSettings()}


def links(page):
    """The files and anchors in this repository that it leads to."""
    for token in inline(page, "link_open", "image"):
        path, _, anchor = (token.attrs.get("href") or token.attrs["src"]).partition("#")
        if "://" not in path:
            yield ((page.parent / path).resolve() if path else page), anchor


def test_links_lead_to_a_file_and_a_heading():
    assert [
        (page.name, path.name, anchor)
        for page in [*PAGES, ROOT / "CHANGELOG.md"]
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ] == []


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) - {path for path, _ in links(PAGES[0])} == set()


def test_the_pages_that_the_code_names_exist():
    named = {(path.name, page) for path, text in SOURCE.items() for page in re.findall(r"docs/\w+\.md", text)}
    assert [each for each in named if not (ROOT / each[1]).exists()] == []


def subcommand(words):
    command = CLI
    while words and hasattr(command, "commands") and not words[0].startswith("-"):
        command, words = command.commands[words[0]], words[1:]
    return command, words


def options(command):
    own = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
    return own.union({"--help"}, *map(options, getattr(command, "commands", {}).values()))


def leaves(command, name="sgg-ros"):
    below = getattr(command, "commands", {})
    return [leaf for word, each in below.items() for leaf in leaves(each, f"{name} {word}")] or [name]


@pytest.mark.parametrize(("page", "line"), commands(r"(^| )sgg-ros "))
def test_a_command_line_parses(page, line):
    command, words = subcommand(words_after("sgg-ros", line))
    assert command.make_context("sgg-ros", words).params.keys() == {each.name for each in command.params}


def test_every_command_is_shown():
    shown = "\n".join(text for _, text in commands() + spans(r".*"))
    assert [name for name in leaves(CLI) if name.removeprefix("sgg-ros ") not in shown] == []


def test_options_in_the_text_exist():
    tops = "|".join(CLI.commands)
    for page, text in spans(rf"sgg-ros .*|({tops})( \w+)? --.*|--\w.*"):
        command, words = subcommand(text.removeprefix("sgg-ros").split())
        assert {word for word in words if word.startswith("--")} <= options(command), (page, text)


@pytest.mark.parametrize(("page", "line"), commands(r"^ros2 launch sgg_ros "))
def test_a_launch_line_has_a_plan(page, line):
    given = launch_arguments(line)
    assert given.keys() <= ARGUMENTS.keys()
    started = {process.executable for process in plan_launch(given, ROOT / "config", {}, ()).processes}
    assert started
    assert started <= NODES


def test_the_launch_arguments_are_those_of_the_table():
    text = (ROOT / "docs/ros.md").read_text(encoding="utf-8")
    table = text.partition("## Launch arguments")[2].partition("\n## ")[0]
    listed = re.findall(r"`(\w+)`", "".join(re.findall(r"^\|[^|]*", table, re.M)))
    assert sorted(listed) == sorted(ARGUMENTS)
    assert [each for each in spans(r"\w+:=.*") if each[1].partition(":=")[0] not in ARGUMENTS] == []


def test_ros_names_are_the_nodes_own_and_all_are_listed():
    named = spans(r"sgg/[a-z_]+|/diagnostics")
    assert {name for page, name in named if page == "ros.md"} == ROS_NAMES == {name for _, name in named}
    assert {name for _, name in spans(r"[a-z]+_node")} <= NODES


@pytest.mark.parametrize(("page", "line"), commands(r"^ros2 (action|service|topic|lifecycle) "))
def test_a_ros_command_fits_the_interface(page, line):
    _, tool, _, name, *rest = (word for word in shlex.split(line) if not word.startswith("--"))
    assert name.lstrip("/") in NODES if tool == "lifecycle" else name in ROS_NAMES
    if tool in ("action", "service") and rest[0].startswith("sgg_ros/"):
        _, folder, kind = rest[0].split("/")
        request = (ROOT / folder / f"{kind}.{folder}").read_text().partition("---")[0]
        assert yaml.safe_load(rest[1]).keys() <= set(re.findall(r"^[^#\s]+ (\w+)", request, re.M))


def test_settings_in_the_text_exist():
    for page, text in spans(rf"({'|'.join(GROUPS)})\.(?!png|rviz|sdf|launch)\w+(: .*)?"):
        group, name = text.partition(":")[0].split(".")
        assert name in type(GROUPS[group]).model_fields, (page, text)


@pytest.mark.parametrize(("page", "group"), [("robots.md", "nav2"), ("people.md", "people")])
def test_a_table_of_parameters_has_them_all_with_their_defaults(page, group):
    text, listed = (ROOT / "docs" / page).read_text(encoding="utf-8"), {}
    for names, values in re.findall(rf"^\| (`{group}\.\w[^|]*)\|([^|]*)", text, re.M):
        listed |= zip(re.findall(r"\.(\w+)", names), map(float, values.split(",")), strict=True)
    assert listed == dict(GROUPS[group])


def test_paths_modules_and_make_targets_exist():
    for page, text in spans(r"(sgg_ros|test|config|scripts)/(?!msg$)[\w./]*"):
        interface = re.sub(r"sgg_ros/(msg|srv|action)/(\w+)", r"\1/\2.\1", text)
        assert (ROOT / interface).exists(), (page, text)
    for _, text in spans(r"sgg_ros(\.\w+)+"):
        pkgutil.resolve_name(text)
    targets = set(re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.M))
    for page, text in commands(r"^make ") + spans(r"make .*"):
        assert {word for word in text.split()[1:] if "=" not in word} <= targets, (page, text)
