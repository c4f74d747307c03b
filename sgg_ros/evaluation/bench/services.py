"""The nodes' services, and the acceptance of a search goal, as a caller waits for them, by graph size."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sgg_ros.evaluation.bench.measure import Row, Timing, json_from, peak_mb, running
from sgg_ros.evaluation.bench.ros import built_prefix, seclusion
from sgg_ros.evaluation.bench.warehouse import warehouse
from sgg_ros.graph.graph_file import save_graph

_PROBE = "sgg_ros.nodes.bench.services_probe"


def services(_: object, sizes: Sequence[int] = (100, 1_000, 10_000), rounds: int = 5) -> Iterator[Row]:
    prefix = built_prefix("services")
    for objects in sizes:
        namespace, environment = seclusion()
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
