"""Export to Spark-DSG's JSON (version 1.1.3), for Hydra's tools, without that large library."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from sgg_ros.errors import InputError
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.graph.wireframe import label_color

# The layer, partition and letter of a node's symbol. Surfaces, which Hydra lacks, lie beside the objects.
_PLACES = {"object": (2, 0, "O"), "surface": (2, 1, "S"), "room": (4, 0, "R"), "building": (5, 0, "B")}
_LAYER_NAMES = {"OBJECTS": (2, 0), "SURFACES": (2, 1), "PLACES": (3, 0), "ROOMS": (4, 0), "BUILDINGS": (5, 0)}
_UNTURNED = {"w": 1.0, "x": 0.0, "y": 0.0, "z": 0.0}  # the identity quaternion
_INDEX_BITS = 56  # of a node's symbol, under its letter; from Spark-DSG's format


def write_spark_dsg(graph: SceneGraph, path: Path) -> None:
    symbols = {node.id: _symbol(node) for node in graph.nodes}
    classes = {label: index for index, label in enumerate(sorted({node.label for node in graph.nodes}))}
    keys = {name: {"layer": layer, "partition": part} for name, (layer, part) in _LAYER_NAMES.items()}
    labelspace = [[index, label] for label, index in classes.items()]
    labelspaces = {f"_l{layer}p{partition}": labelspace for layer, partition, _ in _PLACES.values()}
    contents = {
        "SPARK_DSG_header": {"project_name": "main", "version": {"major": 1, "minor": 1, "patch": 3}},
        "directed": False,
        "multigraph": False,
        "layer_keys": list(keys.values()),
        "layer_names": keys | {"AGENTS": keys["OBJECTS"]},
        "metadata": {"frame_id": graph.frame_id, "labelspaces": labelspaces},
        "nodes": [_node(node, symbols[node.id], classes[node.label]) for node in graph.nodes],
        "edges": _edges(graph, symbols),
    }
    path.write_text(json.dumps(contents) + "\n")


def _symbol(node: Node) -> int:
    if node.layer not in _PLACES or not 0 <= node.id < 2**_INDEX_BITS:
        raise InputError(f"Spark-DSG cannot hold node {node.id} of layer {node.layer!r}")
    return ord(_PLACES[node.layer][2]) << _INDEX_BITS | node.id


def _node(node: Node, symbol: int, label_index: int) -> dict[str, Any]:
    attributes = {
        "type": "SemanticNodeAttributes",
        "name": node.label,
        "semantic_label": label_index,
        "semantic_feature": {"rows": 0, "cols": 0, "data": None},
        "position": node.position,
        "bounding_box": {
            "type": "AABB",
            "dimensions": node.size,
            "world_P_center": node.position,
            "world_R_center": _UNTURNED,
        },
        "color": dict(zip("rgba", (*label_color(node.label), 255), strict=True)),
        "last_update_time_ns": max(0, round(node.last_seen_s * 1e9)),
        "is_active": False,
        "is_predicted": False,
        "metadata": {
            **node.attributes,
            "confidence": node.confidence,
            "uncertainty_m": node.uncertainty_m,
            "outline": node.outline,
        },
    }
    if node.layer == "room":
        attributes.update(type="RoomNodeAttributes", semantic_class_probabilities={})
    elif node.layer != "building":
        attributes.update(
            type="ObjectNodeAttributes", mesh_connections=[], registered=False, world_R_object=_UNTURNED
        )
    layer, partition, _ = _PLACES[node.layer]
    return {"id": symbol, "layer": layer, "partition": partition, "attributes": attributes}


def _edges(graph: SceneGraph, symbols: dict[int, int]) -> list[dict[str, Any]]:
    """One edge for each related pair, as Spark-DSG requires. Its metadata lists all their relations."""
    between: dict[tuple[int, int], list[dict[str, Any]]] = defaultdict(list)
    for edge in graph.relations:
        ends = symbols[edge.subject], symbols[edge.object]
        between[min(ends), max(ends)].append(vars(edge))
    return [
        {
            "source": source,
            "target": target,
            "info": {
                "type": "EdgeAttributes",
                "weighted": True,
                "weight": max(relation["score"] for relation in relations),
                "metadata": {"relations": relations},
            },
        }
        for (source, target), relations in between.items()
        if source != target
    ]
