"""The global scene graph: a snapshot of everything fused so far."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sgg_ros.arrays import Floats
from sgg_ros.graph.local_graph import Relation

Vector = tuple[float, float, float]


@dataclass(frozen=True)
class Node:
    """`position` and `size` are the centre and sides of a box along the map's axes. Metres, z up.

    `layer` is building, room, surface or object. `uncertainty_m` is a standard deviation of the position.
    `outline` is the plan of a room or surface, as x and y of its corners.
    """

    id: int
    layer: str
    label: str
    position: Vector
    size: Vector
    confidence: float
    last_seen_s: float = 0.0
    attributes: Mapping[str, str] = field(default_factory=dict)
    uncertainty_m: float = 0.0
    outline: tuple[tuple[float, float], ...] = ()


@dataclass(frozen=True)
class SceneGraph:
    """A node keeps its id for as long as it lives. `points_m` holds (N, 3) samples of the objects, by id."""

    frame_id: str = "map"
    nodes: tuple[Node, ...] = ()
    relations: tuple[Relation, ...] = ()
    points_m: Mapping[int, Floats] = field(default_factory=dict, compare=False)
