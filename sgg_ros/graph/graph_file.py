"""The graph file: networkx node-link JSON, described in docs/graphs.md."""

from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, FiniteFloat

from sgg_ros.errors import InputError
from sgg_ros.files import read_json, write_json
from sgg_ros.graph.appearance import embeddings_from
from sgg_ros.graph.local_graph import Relation
from sgg_ros.graph.scene_graph import Node, PastFind, RoomName, SceneGraph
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
    embedding: list[FiniteFloat] = []


class _Shapes(BaseModel):
    nodes: list[_Points]


class _Versioned(BaseModel):
    graph: _Header


class _FullHeader(_Header):
    model_config = ConfigDict(allow_inf_nan=False)

    finds: list[PastFind] = []
    departed: list[Node] = []
    unplaced_names: list[RoomName] = []


class _File(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    graph: _FullHeader
    nodes: list[Node]
    edges: list[_Edge]


def node_link(graph: SceneGraph) -> dict[str, Any]:
    """The file's contents, as `networkx.node_link_graph` takes them."""
    optional: dict[str, Any] = {
        "finds": [vars(find) for find in graph.finds],
        "departed": [_entry(graph, node) for node in graph.departed],
        "unplaced_names": graph.unplaced_names,
    }
    given = {key: value for key, value in optional.items() if value}
    return {
        "directed": True,
        "multigraph": True,
        "graph": {"format_version": FORMAT_VERSION, "frame_id": graph.frame_id, **given},
        "nodes": [_entry(graph, node) for node in graph.nodes],
        "edges": [
            {"source": edge.subject, "target": edge.object, "predicate": edge.predicate, "score": edge.score}
            for edge in graph.relations
        ],
    }


def to_networkx(graph: SceneGraph) -> Any:
    """A `networkx.MultiDiGraph` with the file's attributes."""
    import networkx

    return networkx.node_link_graph(node_link(graph), edges="edges")


def _entry(graph: SceneGraph, node: Node) -> dict[str, Any]:
    arrays = {"points": graph.points_m.get(node.id), "embedding": graph.embeddings.get(node.id)}
    return vars(node) | {
        key: array.astype(float).round(3).ravel().tolist()
        for key, array in arrays.items()
        if array is not None
    }


def save_graph(graph: SceneGraph, path: Path | str) -> None:
    write_json(node_link(graph), Path(path))


def load_graph(path: Path | str) -> SceneGraph:
    contents = read_json(Path(path))
    version = validate(_Versioned, contents, f"{path}: not a scene graph").graph.format_version
    if version > FORMAT_VERSION:
        raise InputError(f"{path}: format version {version} is newer than {FORMAT_VERSION}; upgrade sgg_ros")
    file = validate(_File, contents, path)
    ids = {node.id for node in file.nodes}
    departed = tuple(file.graph.departed)
    if len(ids | {node.id for node in departed}) < len(file.nodes) + len(departed):
        raise InputError(f"{path}: two nodes have the same id")
    if missing := {end for edge in file.edges for end in (edge.source, edge.target)} - ids:
        raise InputError(f"{path}: an edge names node {min(missing)}, which is not in the file")
    relations = tuple(Relation(edge.source, edge.predicate, edge.target, edge.score) for edge in file.edges)
    entries = validate(
        _Shapes, {"nodes": contents["nodes"] + contents["graph"].get("departed", [])}, path
    ).nodes
    shapes = [node for node in entries if node.points]
    if any(len(node.points) % 3 for node in shapes):
        raise InputError(f"{path}: a node's points are not a list of x, y, z, x, y, z...")
    points_m = {node.id: np.array(node.points).reshape(-1, 3) for node in shapes}
    embeddings = {
        n.id: embeddings_from(n.embedding, f"{path}: node {n.id}")[0] for n in entries if n.embedding
    }
    finds, names = tuple(file.graph.finds), tuple(file.graph.unplaced_names)
    return SceneGraph(
        file.graph.frame_id, tuple(file.nodes), relations, points_m, finds, embeddings, departed, names
    )
