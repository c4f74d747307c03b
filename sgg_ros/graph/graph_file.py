"""The graph file: networkx node-link JSON, described in docs/formats.md."""

from pathlib import Path
from typing import Any

import numpy as np
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, FiniteFloat

from sgg_ros.errors import InputError, naming
from sgg_ros.files import read_json, reading, refuse_newer, write_json
from sgg_ros.graph.appearance import embeddings_from, word_vector_from
from sgg_ros.graph.local_graph import Relation
from sgg_ros.graph.scene_graph import Node, PastFind, RoomName, SceneGraph
from sgg_ros.settings import validate

FORMAT_VERSION = 1
MAX_NODES = 100_000  # a limit on input
MAX_EDGES = 1_000_000  # a limit on input


class _Edge(BaseModel):
    source: int
    target: int
    predicate: str
    score: float = Field(ge=0, le=1)


class _Points(BaseModel):
    id: int
    points: list[FiniteFloat] = []
    embedding: list[FiniteFloat] = []
    word_vector: list[FiniteFloat] = []


class _Shapes(BaseModel):
    nodes: list[_Points]


class _Header(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    format_version: int
    frame_id: str
    finds: list[PastFind] = []
    departed: list[Node] = []
    unnamed: list[Node] = []
    unplaced_names: list[RoomName] = []


class _File(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    graph: _Header
    nodes: list[Node]
    edges: list[_Edge] = Field(validation_alias=AliasChoices("edges", "links"))  # networkx writes either


def node_link(graph: SceneGraph) -> dict[str, Any]:
    """The file's contents, as `networkx.node_link_graph` takes them."""
    optional: dict[str, Any] = {
        "finds": [vars(find) for find in graph.finds],
        "departed": [_entry(graph, node) for node in graph.departed],
        "unnamed": [_entry(graph, node) for node in graph.unnamed],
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
    arrays = {"points": graph.points_m, "embedding": graph.embeddings, "word_vector": graph.word_vectors}
    given = {key: by_id[node.id] for key, by_id in arrays.items() if node.id in by_id}
    fields = {key: value for key, value in vars(node).items() if value is not None}
    return fields | {key: array.astype(float).round(3).ravel().tolist() for key, array in given.items()}


def save_graph(graph: SceneGraph, path: Path | str) -> None:
    _check_size(len(graph.nodes) + len(graph.departed) + len(graph.unnamed), len(graph.relations), path)
    write_json(node_link(graph), Path(path))


def load_graph(path: Path | str) -> SceneGraph:
    contents = _read(Path(path))
    file = validate(_File, contents, path)
    ids = {node.id for node in file.nodes}
    departed, unnamed = tuple(file.graph.departed), tuple(file.graph.unnamed)
    unlisted = departed + unnamed
    if len(ids | {node.id for node in unlisted}) < len(file.nodes) + len(unlisted):
        raise InputError(f"{path}: two nodes have the same id")
    if missing := {end for edge in file.edges for end in (edge.source, edge.target)} - ids:
        raise InputError(f"{path}: an edge names node {min(missing)}, which is not in the file")
    with naming(path):
        for node in (*file.nodes, *unlisted):
            node.checked()
        finds = tuple(find.checked() for find in file.graph.finds)
    if others := [node.id for node in unlisted if node.layer != "object"]:
        raise InputError(f"{path}: node {others[0]} is departed or unnamed, which only objects are")
    relations = tuple(Relation(edge.source, edge.predicate, edge.target, edge.score) for edge in file.edges)
    entries = contents["nodes"] + contents["graph"].get("departed", []) + contents["graph"].get("unnamed", [])
    arrays = validate(_Shapes, {"nodes": entries}, path).nodes
    if any(len(node.points) % 3 for node in arrays):
        raise InputError(f"{path}: a node's points are not a list of x, y, z, x, y, z...")
    points_m = {node.id: np.array(node.points).reshape(-1, 3) for node in arrays if node.points}
    vectors = {n.id: embeddings_from(n.embedding, f"{path}: node {n.id}")[0] for n in arrays if n.embedding}
    for_words = {
        n.id: word_vector_from(n.word_vector, f"{path}: node {n.id}") for n in arrays if n.word_vector
    }
    if len(set(map(len, for_words.values()))) > 1:
        raise InputError(f"{path}: its word vectors are not all of one length")
    frame_id, names = file.graph.frame_id, tuple(file.graph.unplaced_names)
    return SceneGraph(
        frame_id, tuple(file.nodes), relations, points_m, finds, vectors, departed, names, for_words, unnamed
    )


def _read(path: Path) -> Any:
    nodes = edges = 0

    def counted(entry: dict[str, Any]) -> dict[str, Any]:
        """Count entries during parsing, so that a large file is refused before it fills the memory."""
        nonlocal nodes, edges
        nodes, edges = nodes + ("id" in entry and "layer" in entry), edges + ("predicate" in entry)
        _check_size(nodes, edges, path)
        return entry

    contents = read_json(path, counted)
    with reading(path):
        header = contents.get("graph") if isinstance(contents, dict) else None
        if not isinstance(header, dict) or "format_version" not in header:
            raise ValueError("not a scene graph: it has no graph.format_version")
        refuse_newer(header, FORMAT_VERSION)
    return contents


def _check_size(nodes: int, edges: int, path: Path | str) -> None:
    if nodes > MAX_NODES or edges > MAX_EDGES:
        raise InputError(f"{path}: the graph is over the limit of {MAX_NODES:,} nodes or {MAX_EDGES:,} edges")
