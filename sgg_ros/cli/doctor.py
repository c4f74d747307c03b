"""`sgg-ros doctor`."""

import os
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from importlib import import_module, metadata
from importlib.util import find_spec
from pathlib import Path
from shutil import which
from typing import Annotated

import typer

from sgg_ros.cli.ros_link import NOT_BUILT, Namespace, is_built, replies
from sgg_ros.cli.terminal import AsJson, ConfigFile, perception_settings, report
from sgg_ros.errors import InputError
from sgg_ros.libraries import how_to_install, libraries
from sgg_ros.simulation.gazebo.programs import gz_command

Topic = Annotated[str, typer.Option(help="With --robot, as the launch argument.")]
FrameName = Annotated[str, typer.Option(help="With --robot, a frame of tf.")]
_DOWNLOAD_FIX = "sgg-ros doctor --download, with internet"
_SHOWN = ("numpy", "numba", "transformers", "openvino")  # the libraries whose versions are printed


@dataclass(frozen=True)
class Check:
    """One line of the report. A check that is not `needed` does not decide the exit status."""

    name: str
    ok: bool
    detail: str
    fix: str = ""
    needed: bool = True


def doctor(
    robot: Annotated[
        bool, typer.Option("--robot", help="Also check images, depth, tf, clocks, map, Nav2 and its costmap.")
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
    download: Annotated[
        bool, typer.Option("--download", help="First get the models, so that nothing needs a network later.")
    ] = False,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Say what is installed or running, what is missing, and the fix. It moves nothing."""
    topics = {"color_topic": color_topic, "depth_topic": depth_topic, "camera_info_topic": camera_info_topic}
    if not robot and (camera or namespace or any(topics.values())):
        raise InputError("a camera, topic or namespace needs --robot")
    if download:
        _download(config)
    checks = list(_installed(config, robot))
    if robot and is_built():
        frames = {"map_frame": map_frame, "base_frame": base_frame}
        request = {"namespace": namespace, "camera": camera, "wait_s": wait_s, **topics, **frames}
        checks += [Check(**reply["check"]) for reply in replies("doctor", request)]
    is_well = all(check.ok for check in checks if check.needed)
    report(as_json, {"ok": is_well, "checks": [asdict(check) for check in checks]}, map(_line, checks))
    raise typer.Exit(0 if is_well else 1)


def _download(config: Path | None) -> None:
    from sgg_ros.perception.detectors.model_card import ModelCard

    settings = perception_settings(config)
    for_words = [settings.word_detector, settings.word_verifier] * settings.open_vocabulary
    for card in map(ModelCard.of, (settings.model, settings.embedding_model, *for_words)):
        card.files()


def _installed(config: Path | None, for_robot: bool) -> Iterator[Check]:
    yield (shared := _libraries("libraries", "robot", True))
    # A robot's computer may leave perception and the simulator to another.
    simulates = not for_robot and bool(find_spec("transformers") or find_spec("open3d"))
    yield (heavy := _libraries("perception", "workstation", simulates))
    if simulates and heavy.ok:
        yield _tried("open3d", lambda: _imported("open3d"), "make system")
        yield _tried("torch", _torch, "install torch and torchvision from one source")
    if shared.ok:
        settings = perception_settings(config)
        if heavy.ok:
            yield _tried("detector", lambda: _model(settings.model), _DOWNLOAD_FIX, False)
            yield _tried("embedder", lambda: _model(settings.embedding_model), _DOWNLOAD_FIX, False)
            if settings.open_vocabulary:
                for_words = settings.word_detector, settings.word_verifier
                yield _tried("words", lambda: ", ".join(map(_model, for_words)), _DOWNLOAD_FIX, False)
            yield _tried("furniture", _furniture, "sudo apt install sweethome3d-furniture", simulates)
            yield _tried("gazebo", lambda: gz_command()[0], "make gazebo", False)
    distribution = os.environ.get("ROS_DISTRO", "ROS 2")
    yield _present("ros", is_built(), f"{distribution} and the built package", NOT_BUILT, for_robot)
    apt = "sudo apt install ros-$ROS_DISTRO-"
    yield _present("nav2_msgs", find_spec("nav2_msgs"), "for driving", apt + "navigation2", for_robot)
    yield _present("rviz2", which("rviz2"), "for watching", apt + "rviz2", False)


def _libraries(name: str, group: str, needed: bool) -> Check:
    versions, faults = {}, []
    for library in libraries(group):
        # JetPack's OpenCV has no record of pip's.
        record = next(iter(metadata.distributions(name=library.name)), None)
        if not find_spec(library.module):
            faults.append(library.name)
        elif record and not library.accepts(record.version):
            faults.append(f"{library.name} {library.oldest} (there is {record.version})")
        elif record:
            versions[library.name] = record.version
    if faults:
        return Check(name, False, f"missing: {', '.join(faults)}", how_to_install(group), needed)
    shown = ", ".join(f"{key} {versions[key]}" for key in _SHOWN if key in versions)
    return Check(name, True, shown, "", needed)


def _imported(module: str) -> str:
    try:
        return str(import_module(module).__version__)
    except (ImportError, OSError, RuntimeError) as error:  # a system library is missing, or another's build
        raise InputError(f"{module} does not load: {str(error).strip().splitlines()[0]}") from error


def _torch() -> str:
    _imported("torchvision")
    import torch

    device = torch.cuda.get_device_name() if torch.cuda.is_available() else "the CPU"
    return f"{torch.__version__}, on {device}"


def _model(model: str) -> str:
    from huggingface_hub import try_to_load_from_cache

    if Path(model).expanduser().exists():
        return model
    if ":" in model:
        from sgg_ros.perception.detectors.custom import custom_class

        return f"{model}, with {len(custom_class(model).labels)} labels"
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
