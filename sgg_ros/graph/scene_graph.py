"""The global scene graph: a snapshot of everything fused so far."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.graph.local_graph import Relation
from sgg_ros.graph.vocabulary import MAX_TEXT_LENGTH

Vector = tuple[float, float, float]
RoomName = tuple[str, tuple[float, float]]  # and a point in that room
LAYERS = "building", "room", "surface", "object"
_LARGEST = 1e30  # more would overflow in exports
_LARGEST_ID = 2**62  # messages hold 64 bits, and fusion counts on from the largest id


@dataclass(frozen=True)
class Node:
    """An object, a surface, a room or the building, as its `layer` says.

    `position` and `size` are the centre and sides of a box along the map's axes, in metres with z up.
    `uncertainty_m` is a standard deviation of the position. `outline` is the plan of a room or surface.
    `approach` is the x, y and yaw from which a camera has seen an object best.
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
    approach: Vector | None = None

    @classmethod
    def around(cls, id: int, layer: str, label: str, box_m: Floats, confidence: float, **more: Any) -> "Node":
        """Make a node from the (2, 3) lowest and highest corner of its box, to the millimetre."""
        low_m, high_m = box_m.tolist()
        x, y, z = (round((low + high) / 2, 3) for low, high in zip(low_m, high_m, strict=True))
        dx, dy, dz = (round(high - low, 3) for low, high in zip(low_m, high_m, strict=True))
        return cls(id, layer, label, (x, y, z), (dx, dy, dz), round(confidence, 3), **more)

    def checked(self) -> "Node":
        """Return a node that came from a file or a message, or refuse it if fusion could not have made it."""
        corners = (side_m for corner in self.outline for side_m in corner)
        numbers = (
            *self.position,
            *self.size,
            self.last_seen_s,
            self.uncertainty_m,
            *corners,
            *(self.approach or ()),
        )
        if self.layer not in LAYERS:
            fault = f"the layer {self.layer[:40]!r}, which is none of {', '.join(LAYERS)}"
        elif abs(self.id) > _LARGEST_ID:
            fault = f"an id beyond {_LARGEST_ID:g}"
        elif not all(abs(number) <= _LARGEST for number in numbers):
            fault = f"a number beyond {_LARGEST:g}, or one that is not finite"
        elif not 0 <= self.confidence <= 1:
            fault = "a confidence outside 0 to 1"
        # Fusion gives a negative height to furniture that it sees below the floor, as down a stairwell.
        elif min(*self.size[:2], self.uncertainty_m) < 0:
            fault = "a negative size or uncertainty"
        else:
            return self
        raise InputError(f"node {self.id} has {fault}")


@dataclass(frozen=True)
class PastFind:
    """Where a search found a thing of this label.

    If the label is a name, such as "dad's table", `seen_as` is the detector's own label, or empty.
    """

    label: str
    position: Vector
    seen_as: str = ""

    def checked(self) -> "PastFind":
        """Return a find that came from a file or a message, or refuse it if no search could have made it."""
        has_label = self.label and max(len(self.label), len(self.seen_as)) <= MAX_TEXT_LENGTH
        if has_label and all(abs(side_m) <= _LARGEST for side_m in self.position):
            return self
        raise InputError(f"a find needs a label of up to {MAX_TEXT_LENGTH} characters, and a finite position")


@dataclass(frozen=True)
class SceneGraph:
    """The nodes and relations of a whole building. A node keeps its id for as long as it lives.

    `points_m` holds (N, 3) samples of the nodes, and `embeddings` their appearance, by id. `departed` objects
    have left their place and may reappear. `finds` run from oldest to newest, and stay when the things have
    gone. `unplaced_names` are users' names for rooms that a growing map has yet to reach.
    `word_vectors` can be compared with any words. They also find the `unnamed` things, which no label fits.
    """

    frame_id: str = "map"
    nodes: tuple[Node, ...] = ()
    relations: tuple[Relation, ...] = ()
    points_m: Mapping[int, Floats] = field(default_factory=dict, compare=False)
    finds: tuple[PastFind, ...] = ()
    embeddings: Mapping[int, Floats] = field(default_factory=dict, compare=False)
    departed: tuple[Node, ...] = ()
    unplaced_names: tuple[RoomName, ...] = ()
    word_vectors: Mapping[int, Floats] = field(default_factory=dict, compare=False)
    unnamed: tuple[Node, ...] = ()

    def layer(self, name: str) -> tuple[Node, ...]:
        return tuple(node for node in self.nodes if node.layer == name)

    @property
    def objects(self) -> tuple[Node, ...]:
        return self.layer("object")
