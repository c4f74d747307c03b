"""The nodes of a VirtualHome scene graph, as boxes in the map frame."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from sgg_ros.arrays import Floats
from sgg_ros.files import read_json
from sgg_ros.settings import validate
from sgg_ros.simulation.world import Coordinate

_Length = Annotated[float, Field(ge=0, le=1000)]
# Unity's y is up and its axes are left-handed. Swapping two axes mends both, and mirrors nothing.
_MAP_AXES = [0, 2, 1]


class _Box(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    center: tuple[Coordinate, Coordinate, Coordinate]
    size: tuple[_Length, _Length, _Length]


class _Node(BaseModel):
    id: int
    class_name: str = Field(min_length=1)
    category: str
    states: list[str] = []
    bounding_box: _Box | None = None


class _Graph(BaseModel):
    nodes: list[_Node] = Field(max_length=5000)

    @model_validator(mode="before")
    @classmethod
    def _refuse_other_documents(cls, values: Any) -> Any:
        if not isinstance(values, dict) or "nodes" not in values:
            raise ValueError("not a VirtualHome scene graph, which has the key 'nodes'")
        return values


@dataclass(frozen=True, eq=False)
class SceneNode:
    """A room or an object of the scene. `low_m` and `high_m` are opposite corners of its box."""

    id: int
    kind: str
    category: str
    closed: bool
    low_m: Floats
    high_m: Floats

    @property
    def centre_m(self) -> Floats:
        return (self.low_m + self.high_m) / 2

    @property
    def size_m(self) -> Floats:
        return self.high_m - self.low_m

    def is_over(self, other: "SceneNode") -> bool:
        """Whether its middle lies within the other's footprint."""
        return bool((np.abs(self.centre_m - other.centre_m) <= other.size_m / 2)[:2].all())


def nearby(nodes: list[SceneNode], others: list[SceneNode], gap_m: float) -> Iterator[list[SceneNode]]:
    """For each node, the others whose footprints come within the gap of its own, in their order."""
    corners_m = np.reshape([(other.low_m[:2], other.high_m[:2]) for other in others], (-1, 2, 2))
    for node in nodes:
        gaps_m = np.maximum(corners_m[:, 0] - node.high_m[:2], node.low_m[:2] - corners_m[:, 1])
        yield [others[index] for index in np.flatnonzero(gaps_m.max(axis=1) <= gap_m)]


def read_nodes(path: Path) -> tuple[list[SceneNode], int]:
    """The nodes with a box, and the number without: VirtualHome's scripts add things with no place."""
    listed, nodes = validate(_Graph, read_json(path), path).nodes, []
    for node in listed:
        if box := node.bounding_box:
            centre_m, half_m = np.take(box.center, _MAP_AXES), np.take(box.size, _MAP_AXES) / 2
            # Other releases write `wine_glass` and `floor`.
            kind, closed = node.class_name.lower().replace("_", "").strip(), "CLOSED" in node.states
            nodes.append(
                SceneNode(node.id, kind, node.category, closed, centre_m - half_m, centre_m + half_m)
            )
    return nodes, len(listed) - len(nodes)
