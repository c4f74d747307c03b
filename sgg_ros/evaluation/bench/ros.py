"""A 30 Hz RGB-D camera through ROS: the age of each frame when its graph arrives."""

import os
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from sgg_ros.errors import InputError
from sgg_ros.evaluation.bench.measure import Row, Timing, json_from, peak_mb, running
from sgg_ros.evaluation.bench.rig import Rig

_STREAM_S = 15


def install_prefix() -> Path | None:
    prefixes = map(Path, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
    return next((prefix for prefix in prefixes if (prefix / "lib/sgg_ros/sgg_node").exists()), None)


def built_prefix(part: str) -> Path:
    if (prefix := install_prefix()) is None:
        raise InputError(f"the {part} part needs the nodes: run `make ros` and source install/setup.bash")
    return prefix


def seclusion() -> tuple[tuple[str, ...], dict[str, str]]:
    """Arguments and environment: a new namespace, on this computer alone, keeps nodes away from any robot."""
    namespace = "--ros-args", "-r", f"__ns:=/bench_{uuid.uuid4().hex}"
    return namespace, os.environ | {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}


def through_ros(rig: Rig) -> Iterator[Row]:
    prefix, (namespace, environment) = built_prefix("ros"), seclusion()
    environment["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(prefix / "share/sgg_ros/config/fastdds.xml")
    settings = rig.always_detecting.model_dump(exclude_defaults=True)
    parameters = [word for name, value in settings.items() for word in ("-p", f"perception.{name}:={value}")]
    for (width, height), clip in rig.clips.items():
        ours = prefix / "lib/sgg_ros/sgg_node", *namespace, *parameters
        stock = sys.executable, "-m", "sgg_ros.nodes.bench.stock_node", *rig.stock_arguments(width, height)
        timings, halves_ms = [], []
        for command in ours, (*stock, *namespace):
            with running(command, env=environment) as node:
                ages_s = json_from("sgg_ros.nodes.bench.probe", clip, _STREAM_S, *namespace, env=environment)
                timings.append(Timing.of(ages_s, peak_mb(node.pid)))
            halves_ms.append([Timing.of(half.tolist()).median_ms for half in np.array_split(ages_s, 2)])
        notes: dict[str, object] = {"first_half_ms": halves_ms[0][0], "second_half_ms": halves_ms[0][1]}
        yield Row(f"{width}x{height} at 30 Hz, age", timings[0], timings[1], notes)
