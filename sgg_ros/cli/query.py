"""`sgg-ros query`."""

from pathlib import Path
from typing import Annotated

import typer

from sgg_ros.cli.terminal import AsJson, metres, report


def query(
    graph: Annotated[Path, typer.Argument(help="A saved graph.")],
    text: Annotated[list[str], typer.Argument(help='For example "cup on table".')],
    as_json: AsJson = False,
) -> None:
    """List the objects of a saved graph that match a description."""
    from sgg_ros.graph.graph_file import load_graph
    from sgg_ros.graph.query import query as matching

    nodes = matching(load_graph(graph), " ".join(text))
    lines = [
        f"{node.label} {node.id} at {metres(node.position)}, confidence {node.confidence:.2f}"
        for node in nodes
    ]
    report(as_json, [vars(node) for node in nodes], lines or ["nothing matches"])
    raise typer.Exit(0 if nodes else 1)
