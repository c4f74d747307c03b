"""One offline HTML page of a graph. Its markup and scripts are in `data/graph_page/`."""

from pathlib import Path
from typing import Any

import numpy as np

from sgg_ros.graph.language.matching import SIZES, nouns_of
from sgg_ros.graph.language.parser import JOINERS, words_of
from sgg_ros.graph.language.refusals import refusal_of
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.graph.spatial import SpatialRelations
from sgg_ros.graph.vocabulary import ARTICLES, adjectives, common_name
from sgg_ros.graph.wireframe import label_color, wires_m
from sgg_ros.views.page import write_page


def write_graph_page(graph: SceneGraph, title: str, path: Path) -> None:
    write_page("graph_page", ("search.js", "scene.js", "page.js"), page_data(graph, title), path)


def page_data(graph: SceneGraph, title: str) -> dict[str, Any]:
    """Work out the meaning of words and the relations here, so that the page only looks them up."""
    vocabulary, wordings = words_of(graph)
    refusals = {predicate: refusal_of(predicate, graph) for predicate in sorted(set(wordings.values()))}
    relations, ids = SpatialRelations(graph), frozenset(node.id for node in graph.nodes)
    return {
        "title": title,
        "frame": graph.frame_id,
        "nodes": [_node(node) for node in sorted(graph.nodes, key=lambda node: -node.confidence)],
        "edges": [(str(edge.subject), edge.predicate, str(edge.object)) for edge in graph.relations],
        "articles": ARTICLES,
        "adjectives": adjectives(),
        "sizes": sorted(SIZES),
        "joiners": JOINERS,
        "refusals": list(refusals.items()),
        "nouns": [(name, common_name(label)) for name, label in vocabulary.names.items()],
        "wordings": sorted(wordings.items(), key=lambda wording: -len(wording[0])),
        "related": [
            (f"{node.id} {predicate}", list(map(str, sorted(to))))
            for node in graph.nodes
            for predicate, refusal in refusals.items()
            if not refusal and (to := relations.among(node.id, predicate, ids))
        ],
    }


def _node(node: Node) -> dict[str, Any]:
    wires = wires_m(node).round(3)
    return {
        "id": str(node.id),  # JavaScript would round a large number
        "layer": node.layer,
        "label": node.label,
        "nouns": nouns_of(node),
        "attributes": dict(node.attributes),
        "confidence": round(node.confidence, 2),
        "position": np.round(node.position, 3).tolist(),
        "size": np.round(node.size, 3).tolist(),
        "outlined": bool(node.outline),
        "wires": wires.ravel().tolist(),
        # A room's name and lines belong on its floor, where it is drawn.
        "anchor": [*node.position[:2], wires[0, 0, 2] if node.outline else node.position[2]],
        "ink": "#{:02x}{:02x}{:02x}".format(*label_color(node.label)),
    }
