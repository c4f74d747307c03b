"""The graph file: networkx node-link JSON, described in docs/graphs.md."""

from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, FiniteFloat

from sgg_ros.errors import InputError
from sgg_ros.files import read_json, write_json
from sgg_ros.graph.local_graph import Relation
from sgg_ros.graph.scene_graph import Node, PastFind, SceneGraph
from sgg_ros.settings import validate

FORMAT_VERSION = 1


class _Header(BaseModel):
    format_version: int
    frame_id: str


class _Edge(BaseModel):
    source: int
    target: int
    predicate: str
    score: FiniteFloat


class _Points(BaseModel):
    id: int
    points: list[FiniteFloat] = []


class _Shapes(BaseModel):
    nodes: list[_Points]


class _Versioned(BaseModel):
    graph: _Header


class _FullHeader(_Header):
    model_config = ConfigDict(allow_inf_nan=False)

    finds: list[PastFind] = []


class _File(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    graph: _FullHeader
    nodes: list[Node]
    edges: list[_Edge]


def node_link(graph: SceneGraph) -> dict[str, Any]:
    """The file's contents, as `networkx.node_link_graph` takes them."""
    finds = {"finds": [vars(find) for find in graph.finds]} if graph.finds else {}
    return {
        "directed": True,
        "multigraph": True,
        "graph": {"format_version": FORMAT_VERSION, "frame_id": graph.frame_id, **finds},
        "nodes": [vars(node) | _points(graph, node) for node in graph.nodes],
        "edges": [
            {"source": edge.subject, "target": edge.object, "predicate": edge.predicate, "score": edge.score}
            for edge in graph.relations
        ],
    }


def to_networkx(graph: SceneGraph) -> Any:
    """A `networkx.MultiDiGraph` with the file's attributes."""
    import networkx

    return networkx.node_link_graph(node_link(graph), edges="edges")


def _points(graph: SceneGraph, node: Node) -> dict[str, Any]:
    if node.id not in graph.points_m:
        return {}
    return {"points": graph.points_m[node.id].astype(float).round(3).ravel().tolist()}


def save_graph(graph: SceneGraph, path: Path | str) -> None:
    write_json(node_link(graph), Path(path))


def load_graph(path: Path | str) -> SceneGraph:
    contents = read_json(Path(path))
    version = validate(_Versioned, contents, f"{path}: not a scene graph").graph.format_version
    if version > FORMAT_VERSION:
        raise InputError(f"{path}: format version {version} is newer than {FORMAT_VERSION}; upgrade sgg_ros")
    file = validate(_File, contents, path)
    ids = {node.id for node in file.nodes}
    if len(ids) < len(file.nodes):
        raise InputError(f"{path}: two nodes have the same id")
    if missing := {end for edge in file.edges for end in (edge.source, edge.target)} - ids:
        raise InputError(f"{path}: an edge names node {min(missing)}, which is not in the file")
    relations = tuple(Relation(edge.source, edge.predicate, edge.target, edge.score) for edge in file.edges)
    shapes = [node for node in validate(_Shapes, contents, path).nodes if node.points]
    if any(len(node.points) % 3 for node in shapes):
        raise InputError(f"{path}: a node's points are not a list of x, y, z, x, y, z...")
    points_m = {node.id: np.array(node.points).reshape(-1, 3) for node in shapes}
    return SceneGraph(file.graph.frame_id, tuple(file.nodes), relations, points_m, tuple(file.graph.finds))
