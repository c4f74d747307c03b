"""Through ROS: the age of a 30 Hz camera's frames when their graphs arrive, and the nodes' services."""

import os
import sys
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from sgg_ros.errors import InputError
from sgg_ros.evaluation.bench.measure import Row, Timing, json_from, peak_mb, running
from sgg_ros.evaluation.bench.setup import BenchSetup
from sgg_ros.evaluation.bench.warehouse import warehouse
from sgg_ros.graph.graph_file import save_graph

_STREAM_S = 15  # how long the camera runs for each side
_PROBE = "sgg_ros.nodes.bench.services_probe"


def install_prefix() -> Path | None:
    prefixes = map(Path, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
    return next((prefix for prefix in prefixes if (prefix / "lib/sgg_ros/sgg_node").exists()), None)


def built_prefix(part: str) -> Path:
    if (prefix := install_prefix()) is None:
        raise InputError(f"the {part} part needs the nodes: run `make ros` and source install/setup.bash")
    return prefix


def isolation() -> tuple[tuple[str, ...], dict[str, str]]:
    """Return the arguments and environment that keep nodes from any robot: a new namespace, on localhost."""
    namespace = "--ros-args", "-r", f"__ns:=/bench_{uuid.uuid4().hex}"
    return namespace, os.environ | {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}


def through_ros(setup: BenchSetup) -> Iterator[Row]:
    prefix, (namespace, environment) = built_prefix("ros"), isolation()
    environment["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(prefix / "share/sgg_ros/config/fastdds.xml")
    settings = setup.always_detecting.model_dump(exclude_defaults=True)
    parameters = [word for name, value in settings.items() for word in ("-p", f"perception.{name}:={value}")]
    for (width, height), clip in setup.clips.items():
        ours = prefix / "lib/sgg_ros/sgg_node", *namespace, *parameters
        stock = sys.executable, "-m", "sgg_ros.nodes.bench.stock_node", *setup.stock_arguments(width, height)
        timings, halves_ms = [], []
        for command in ours, (*stock, *namespace):
            with running(command, env=environment) as node:
                ages_s = json_from("sgg_ros.nodes.bench.probe", clip, _STREAM_S, *namespace, env=environment)
                timings.append(Timing.of(ages_s, peak_mb(node.pid)))
            halves_ms.append([Timing.of(half.tolist()).median_ms for half in np.array_split(ages_s, 2)])
        notes: dict[str, object] = {"first_half_ms": halves_ms[0][0], "second_half_ms": halves_ms[0][1]}
        yield Row(f"{width}x{height} at 30 Hz, age", timings[0], timings[1], notes)


def services(_: object, sizes: Sequence[int] = (100, 1_000, 10_000), rounds: int = 5) -> Iterator[Row]:
    """Time the nodes' services and the acceptance of a search goal, as a caller waits for them."""
    prefix = built_prefix("services")
    for objects in sizes:
        namespace, environment = isolation()
        with TemporaryDirectory() as folder:
            save_graph(warehouse(objects), Path(folder, "warehouse.json"))
            options: dict[str, Any] = {"env": environment | {"XDG_STATE_HOME": folder}, "cwd": folder}
            fusion = prefix / "lib/sgg_ros/fusion_node", *namespace, "-p", "graph_folder:=."
            with (
                running(fusion, **options) as fusion_node,
                running((prefix / "lib/sgg_ros/planner_node", *namespace), **options) as planner_node,
            ):
                times_s = json_from(_PROBE, "warehouse.json", rounds, *namespace, **options)
                for name, each_s in times_s.items():
                    node = planner_node if name == "sgg/search" else fusion_node
                    yield Row(f"{name}, {objects:,} objects", Timing.of(each_s, peak_mb(node.pid)))
