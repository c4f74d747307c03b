"""`sgg-ros doctor`."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from shutil import which
from typing import Annotated

import typer

from sgg_ros.cli.ros_link import NOT_BUILT, Namespace, is_built, replies
from sgg_ros.cli.terminal import AsJson, ConfigFile, report
from sgg_ros.errors import InputError
from sgg_ros.simulation.gazebo.programs import gz_command

Topic = Annotated[str, typer.Option(help="With --robot, as the launch argument.")]
FrameName = Annotated[str, typer.Option(help="With --robot, a frame of tf.")]


@dataclass(frozen=True)
class Check:
    """One that is not `needed` does not decide the exit status."""

    name: str
    ok: bool
    detail: str
    fix: str = ""
    needed: bool = True


def doctor(
    robot: Annotated[
        bool, typer.Option("--robot", help="Also check images, depth, tf, clocks, map and Nav2.")
    ] = False,
    camera: Annotated[str, typer.Option(help="With --robot: realsense, zed, oakd or turtlebot4.")] = "",
    color_topic: Topic = "",
    depth_topic: Topic = "",
    camera_info_topic: Topic = "",
    namespace: Namespace = "",
    map_frame: FrameName = "map",
    base_frame: FrameName = "base_link",
    wait_s: Annotated[
        float, typer.Option(min=1, max=600, help="How long to listen for what is missing.")
    ] = 8,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Say what is installed or running, what is missing, and the fix. It moves and downloads nothing."""
    topics = {"color_topic": color_topic, "depth_topic": depth_topic, "camera_info_topic": camera_info_topic}
    if not robot and (camera or namespace or any(topics.values())):
        raise InputError("a camera, topic or namespace needs --robot")
    checks = list(_installed(config, robot))
    if robot and is_built():
        frames = {"map_frame": map_frame, "base_frame": base_frame}
        request = {"namespace": namespace, "camera": camera, "wait_s": wait_s, **topics, **frames}
        checks += [Check(**reply["check"]) for reply in replies("robot_checks", request)]
    is_well = all(check.ok for check in checks if check.needed)
    report(as_json, {"ok": is_well, "checks": [asdict(check) for check in checks]}, map(_line, checks))
    raise typer.Exit(0 if is_well else 1)


def _installed(config: Path | None, for_robot: bool) -> Iterator[Check]:
    libraries = _tried("libraries", _libraries, "pip install . in the repository")
    yield libraries
    if libraries.ok:
        from sgg_ros.config import load_config

        model = load_config(config).perception.model
        yield _tried("detector", lambda: _detector(model), "sgg-ros detect PHOTO, once, with internet", False)
        yield _tried("furniture", _furniture, "sudo apt install sweethome3d-furniture", not for_robot)
        yield _tried("gazebo", lambda: gz_command()[0], "make gazebo", False)
    distribution = os.environ.get("ROS_DISTRO", "ROS 2")
    yield _present("ros", is_built(), f"{distribution} and the built package", NOT_BUILT, for_robot)
    apt = "sudo apt install ros-$ROS_DISTRO-"
    yield _present("nav2_msgs", find_spec("nav2_msgs"), "for driving", apt + "navigation2", for_robot)
    yield _present("rviz2", which("rviz2"), "for watching", apt + "rviz2", False)


def _libraries() -> str:
    def is_installed(name: str) -> bool:
        return any(metadata.distributions(name=name))

    if not is_installed("sgg-ros"):
        raise InputError("sgg-ros is not installed in this Python")
    names = [re.split(r"[^\w.-]", line)[0] for line in metadata.requires("sgg-ros") or () if ";" not in line]
    if missing := [name for name in names if not is_installed(name)]:
        raise InputError(f"missing: {', '.join(missing)}")
    return ", ".join(f"{name} {metadata.version(name)}" for name in ("sgg-ros", "torch", "numpy"))


def _detector(model: str) -> str:
    from huggingface_hub import try_to_load_from_cache

    if Path(model).expanduser().exists():
        return model
    try:
        config = try_to_load_from_cache(model, "config.json")
    except ValueError as error:
        raise InputError(f"{model} is neither a file nor a model's name") from error
    if not (isinstance(config, str) and any(Path(config).parent.glob("*.safetensors"))):
        raise InputError(f"{model} has not been downloaded")
    return model


def _furniture() -> str:
    from sgg_ros.simulation.furniture import catalogue

    return f"{len(catalogue())} models for the simulator"


def _tried(name: str, describe: Callable[[], str], fix: str, needed: bool = True) -> Check:
    try:
        return Check(name, True, describe(), "", needed)
    except InputError as error:
        return Check(name, False, str(error).partition(": run ")[0], fix, needed)


def _present(name: str, found: object, detail: str, fix: str, needed: bool) -> Check:
    return Check(name, bool(found), detail, "" if found else fix, needed)


def _line(check: Check) -> str:
    verdict = "ok" if check.ok else "FAULT" if check.needed else "absent"
    return f"{verdict:7}{check.name:11}{check.detail}" + (f"\n{'':18}fix: {check.fix}" if check.fix else "")
