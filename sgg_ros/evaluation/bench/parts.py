"""The parts that can be benchmarked, and the machine that they run on."""

import os
from collections.abc import Callable, Iterator
from importlib.metadata import version

import numpy as np

from sgg_ros.evaluation.bench.fusion import fusion, memory
from sgg_ros.evaluation.bench.measure import Row
from sgg_ros.evaluation.bench.perception import Rig, agreement, through_cli, through_python
from sgg_ros.evaluation.bench.relations import relations
from sgg_ros.evaluation.bench.ros import through_ros
from sgg_ros.evaluation.bench.search import search
from sgg_ros.evaluation.bench.startup import startup
from sgg_ros.sensing.frame import Frame
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.simulator import Simulator
from sgg_ros.simulation.world import load_world

PARTS: dict[str, Callable[[Rig], Iterator[Row]]] = {
    "perception": through_python,
    "agreement": agreement,
    "relations": relations,
    "cli": through_cli,
    "ros": through_ros,
    "startup": startup,
    "fusion": fusion,
    "memory": memory,
    "search": search,
}


def rendered_frames(count: int = 40) -> list[Frame]:
    simulator, random = Simulator(load_world(None), RobotProfile()), np.random.default_rng(1000)
    frames = []
    for _ in range(count):
        simulator.pose = simulator.random_pose(random)
        frames.append(simulator.frame())
    return frames


def hardware() -> dict[str, object]:
    import openvino
    import torch

    return {
        "cpu": openvino.Core().get_property("CPU", "FULL_DEVICE_NAME").strip(),
        "cores": len(os.sched_getaffinity(0)),
        "gpu": torch.cuda.get_device_name() if torch.cuda.is_available() else None,
        **{library: version(library) for library in ("torch", "transformers", "openvino")},
    }
