"""Commands that must answer at once."""

from collections.abc import Iterator

from sgg_ros.evaluation.bench.measure import SGG_ROS, Row, time_command
from sgg_ros.evaluation.bench.perception import Rig
from sgg_ros.evaluation.bench.warehouse import warehouse
from sgg_ros.graph.graph_file import save_graph


def startup(rig: Rig) -> Iterator[Row]:
    yield Row("--help", time_command([*SGG_ROS, "--help"], 10))
    for objects in 1000, 10_000:
        save_graph(warehouse(objects), rig.scratch / "graph.json")
        command = *SGG_ROS, "query", rig.scratch / "graph.json", "cup on table"
        yield Row(f"query on {objects:,} objects", time_command(command, 5))
