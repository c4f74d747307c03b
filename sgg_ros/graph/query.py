"""Queries such as "red cup on a table"."""

from typing import Any

from sgg_ros.graph.language.lookalikes import Compare, with_lookalikes
from sgg_ros.graph.language.parser import parse
from sgg_ros.graph.language.refusals import check_answerable
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.graph.spatial import SpatialRelations


def query(graph: SceneGraph, text: str, compare: Compare | None = None) -> list[Node]:
    """The nodes that the first noun of `text` stands for, most confident first.

    With `compare`, a noun need not be a label. Raises `InputError` for a text that is not understood, or that
    could never match.
    """
    if compare:
        marked = with_lookalikes(graph, text, compare)
        return query(marked, text) if marked else []
    check_answerable(description := parse(text, graph), graph)
    return description.nodes(graph)


def with_places(nodes: list[Node], graph: SceneGraph) -> list[dict[str, Any]]:
    """Each node's fields, with the labels of its `room` and of what it is `on`, or None."""
    relations, objects = SpatialRelations(graph), {node.id: node for node in graph.objects}
    ids, entries = frozenset(objects), []
    for node in nodes:
        under = relations.stored("on")[node.id] & ids or relations.among(node.id, "on", ids)
        support = max(
            map(objects.__getitem__, sorted(under)), key=lambda each: each.position[2], default=None
        )
        room = next((room.label for room in relations.rooms_of(node)), None)
        entries.append(vars(node) | {"room": room, "on": support and support.label})
    return entries
