"""Export to GraphML, for Gephi, yEd and Cytoscape. It has only single values, so vectors are split."""

import json
from pathlib import Path

import networkx as nx

from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.text import printable


def write_graphml(graph: SceneGraph, path: Path) -> None:
    network = nx.MultiDiGraph(frame_id=printable(graph.frame_id))
    network.add_nodes_from((node.id, _values(node)) for node in graph.nodes)
    # The key becomes the edge's id, which must be unique in the file.
    for key, edge in enumerate(graph.relations):
        predicate = printable(edge.predicate)
        network.add_edge(edge.subject, edge.object, f"e{key}", predicate=predicate, score=float(edge.score))
    nx.write_graphml(network, path)


def _values(node: Node) -> dict[str, str | float]:
    texts = {**node.attributes, "layer": node.layer, "label": node.label}
    if node.outline:
        texts["outline"] = json.dumps(node.outline)
    numbers = dict(zip(("x", "y", "z", "size_x", "size_y", "size_z"), node.position + node.size, strict=True))
    numbers.update(confidence=node.confidence, last_seen_s=node.last_seen_s, uncertainty_m=node.uncertainty_m)
    return {
        **{printable(name): printable(text) for name, text in texts.items()},
        **{name: float(number) for name, number in numbers.items()},
    }
