"""Queries such as "red cup on a table"."""

from sgg_ros.graph.language.parser import parse
from sgg_ros.graph.language.refusals import check_answerable
from sgg_ros.graph.scene_graph import Node, SceneGraph


def query(graph: SceneGraph, text: str) -> list[Node]:
    """The nodes that the first noun of `text` stands for, most confident first.

    Raises `InputError` for a text that is not understood, or that could never match.
    """
    check_answerable(description := parse(text, graph), graph)
    return description.nodes(graph)
