"""Export to DOT, for Graphviz."""

from pathlib import Path

from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.text import printable

_SHAPES = {"building": "house", "room": "box", "surface": "parallelogram"}  # Graphviz's, by layer
# Graphviz reads both backslash escapes and HTML entities in a label.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n"})


def write_dot(graph: SceneGraph, path: Path) -> None:
    nodes = [
        f"  {node.id} [label={_quoted(node.label)}, shape={_SHAPES.get(node.layer, 'ellipse')}];"
        for node in graph.nodes
    ]
    edges = [f"  {e.subject} -> {e.object} [label={_quoted(e.predicate)}];" for e in graph.relations]
    path.write_text("\n".join(["digraph scene {", "  rankdir=BT;", *nodes, *edges, "}\n"]), "utf-8")


def _quoted(text: str) -> str:
    return f'"{printable(text).translate(_ESCAPES)}"'
