"""The nodes' services, and the acceptance of a search goal, as a caller waits for them, by graph size."""

import os
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from sgg_ros.errors import InputError
from sgg_ros.evaluation.bench.measure import Row, Timing, json_from, peak_mb, running
from sgg_ros.evaluation.bench.ros import install_prefix
from sgg_ros.evaluation.bench.warehouse import warehouse
from sgg_ros.graph.graph_file import save_graph


def services(_: object, sizes: Sequence[int] = (100, 1_000, 10_000), rounds: int = 5) -> Iterator[Row]:
    prefix = install_prefix()
    if prefix is None:
        raise InputError("the services part needs the nodes: run `make ros` and source install/setup.bash")
    for objects in sizes:
        # A namespace of its own, on this computer alone, keeps it away from any robot.
        namespace = "--ros-args", "-r", f"__ns:=/bench_{uuid.uuid4().hex}"
        with TemporaryDirectory() as folder:
            save_graph(warehouse(objects), Path(folder, "warehouse.json"))
            own = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "XDG_STATE_HOME": folder}
            options = {"env": os.environ | own, "cwd": folder}
            fusion = prefix / "lib/sgg_ros/fusion_node", *namespace, "-p", "graph_folder:=."
            with (
                running(fusion, **options) as fusion_node,
                running((prefix / "lib/sgg_ros/planner_node", *namespace), **options) as planner_node,
            ):
                probe = "sgg_ros.nodes.bench.services_probe", "warehouse.json", rounds, *namespace
                times_s = json_from(*probe, **options)
                for name, each_s in times_s.items():
                    node = planner_node if name == "sgg/search" else fusion_node
                    yield Row(f"{name}, {objects:,} objects", Timing.of(each_s, peak_mb(node.pid)))
