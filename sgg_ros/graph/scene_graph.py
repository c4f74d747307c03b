"""The global scene graph: a snapshot of everything fused so far."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sgg_ros.graph.local_graph import Relation

Vector = tuple[float, float, float]


@dataclass(frozen=True)
class Node:
    """`position` and `size` are the centre and sides of a box along the map's axes. Metres, z up."""

    id: int
    layer: str
    label: str
    position: Vector
    size: Vector
    confidence: float
    last_seen_s: float = 0.0
    attributes: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class SceneGraph:
    """A node keeps its id for as long as it lives, and no id is used twice."""

    frame_id: str = "map"
    nodes: tuple[Node, ...] = ()
    relations: tuple[Relation, ...] = ()
