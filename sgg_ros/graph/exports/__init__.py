"""A scene graph in other programs' formats (docs/formats.md)."""

from pathlib import Path

from sgg_ros.errors import InputError
from sgg_ros.files import replacing
from sgg_ros.graph.exports.dot import write_dot
from sgg_ros.graph.exports.graphml import write_graphml
from sgg_ros.graph.exports.ply import write_ply
from sgg_ros.graph.exports.spark_dsg import write_spark_dsg
from sgg_ros.graph.scene_graph import SceneGraph

_WRITERS = {
    ".graphml": write_graphml,
    ".dot": write_dot,
    ".gv": write_dot,
    ".ply": write_ply,
    ".json": write_spark_dsg,
}


def export_graph(graph: SceneGraph, path: Path | str) -> None:
    """The extension picks the format."""
    path = Path(path)
    write = _WRITERS.get(path.suffix.lower())
    if write is None:
        raise InputError(f"{path}: the extension must be one of {', '.join(_WRITERS)} (Spark-DSG)")
    with replacing(path) as draft:
        write(graph, draft)
