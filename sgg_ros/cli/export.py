"""`sgg-ros export`."""

from pathlib import Path
from typing import Annotated

import typer

from sgg_ros.cli.terminal import AsJson, report


def export(
    graph: Annotated[Path, typer.Argument(help="A saved graph.")],
    out: Annotated[Path, typer.Option(help="A .graphml, .dot, .ply or Spark-DSG .json file.")],
    as_json: AsJson = False,
) -> None:
    """Write a saved graph in another format."""
    from sgg_ros.files import check_output
    from sgg_ros.graph.exports import export_graph
    from sgg_ros.graph.graph_file import load_graph

    check_output(out, [graph])
    export_graph(load_graph(graph), out)
    report(as_json, {"out": str(out)}, [f"wrote {out}"])
