"""`sgg-ros show`."""

from pathlib import Path
from typing import Annotated

import typer

from sgg_ros.cli.terminal import AsJson, report


def show(
    graph: Annotated[Path, typer.Argument(help="A saved graph.")],
    out: Annotated[Path | None, typer.Option(help="The page. [default: the graph's name with .html]")] = None,
    as_json: AsJson = False,
) -> None:
    """Write an offline web page with a 3D view of a saved graph and a search box."""
    from sgg_ros.files import check_output
    from sgg_ros.graph.graph_file import load_graph
    from sgg_ros.views.graph_page import write_graph_page

    scene = load_graph(graph)
    out = out or graph.with_suffix(".html")
    check_output(out, [graph])
    write_graph_page(scene, graph.name, out)
    report(as_json, {"out": str(out)}, [f"open {out.resolve().as_uri()}"])
