"""A room as labels and edges, without geometry: what the robot's graphs and 3DSSG's have in common."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.graph.vocabulary import coco_kind_of, common_name

SUPPORT = ("on", "in", "attached to")  # the predicates by which one node rests on another
NEXT_TO = "next to"
FLOOR = "floor"
WALL = "wall"
CABINET = "cabinet"  # what a low surface is taken for, if no detected furniture owns it
SHELF = "shelf"  # what a high one is taken for
_SHELF_M = 1.1  # the height above which such a surface is a shelf
_SMALLEST_M2 = 0.2  # a smaller surface with nothing on it is left out

Edge = tuple[int, str, int]


@dataclass(frozen=True)
class RoomGraph:
    """One room's labels and edges. A node has one support at most, and `next to` is given once a pair."""

    labels: tuple[str, ...]
    edges: tuple[Edge, ...]  # their ends are indices of `labels`

    @classmethod
    def of(cls, labels: Mapping[int, str], edges: Iterable[Edge]) -> "RoomGraph":
        """Build it from nodes by id. Only a node's first support counts, and other predicates are dropped."""
        index = {key: number for number, key in enumerate(labels)}
        supports: dict[int, Edge] = {}
        beside = set()
        for subject, predicate, target in edges:
            if subject != target and subject in index and target in index:
                one, other = index[subject], index[target]
                if predicate in SUPPORT:
                    supports.setdefault(one, (one, predicate, other))
                elif predicate == NEXT_TO:
                    beside.add((min(one, other), NEXT_TO, max(one, other)))
        return cls(tuple(labels.values()), tuple(sorted([*supports.values(), *beside])))

    @property
    def things(self) -> list[int]:
        return [node for node, label in enumerate(self.labels) if label not in (FLOOR, WALL)]

    def beside(self, node: int) -> list[int]:
        return [a + b - node for a, predicate, b in self.edges if predicate == NEXT_TO and node in (a, b)]

    @property
    def supports(self) -> dict[int, tuple[str, int]]:
        return {node: (predicate, other) for node, predicate, other in self.edges if predicate != NEXT_TO}


def room_graphs(graph: SceneGraph) -> list[tuple[RoomGraph, dict[int, int]]]:
    """Each room that holds something, and the index of the node that stands for each surface, by its id.

    A graph without rooms is one room. A surface is its furniture, or else a cabinet or a shelf.
    """
    rooms = {room.id for room in graph.layer("room")}
    surfaces = {surface.id: surface for surface in graph.layer("surface")}
    objects = {node.id: common_name(node.label) for node in graph.objects}
    edges = [(edge.subject, edge.predicate, edge.object) for edge in graph.relations]
    room_of = {node: room for node, predicate, room in edges if predicate == "in" and room in rooms}
    owners = {part: whole for part, predicate, whole in edges if predicate == "part of" and whole in objects}
    laden = {support for _, predicate, support in edges if predicate == "on"}
    labels = objects | {
        key: SHELF if surface.position[2] > _SHELF_M else CABINET
        for key, surface in surfaces.items()
        if key not in owners and (key in laden or surface.size[0] * surface.size[1] >= _SMALLEST_M2)
    }
    floor = min([*objects, *surfaces], default=0) - 1
    edges = [(a, predicate, owners.get(b, b)) for a, predicate, b in edges if b in labels or b in owners]
    edges += [
        (key, "on", floor)
        for key, label in labels.items()
        if label == CABINET or coco_kind_of(label).on_floor
    ]

    contents: dict[int | None, dict[int, str]] = {}
    for key, label in labels.items():
        if key in room_of or not rooms:
            contents.setdefault(room_of.get(key), {floor: FLOOR})[key] = label
    return _shared_out(list(contents.values()), edges, {key: owners.get(key, key) for key in surfaces})


def _shared_out(
    rooms: list[dict[int, str]], edges: list[Edge], stands_for: dict[int, int]
) -> list[tuple[RoomGraph, dict[int, int]]]:
    """Deal the edges and surfaces out to the rooms in one pass, which keeps the time linear."""
    places = defaultdict[int, list[tuple[int, int]]](list)  # room and index; the floor is in each room
    for room, held in enumerate(rooms):
        for index, key in enumerate(held):
            places[key].append((room, index))
    own_edges: list[list[Edge]] = [[] for _ in rooms]
    for edge in edges:
        for room, _ in places[edge[0]]:
            own_edges[room].append(edge)
    tops: list[dict[int, int]] = [{} for _ in rooms]
    for surface, key in stands_for.items():
        for room, index in places[key]:
            tops[room][surface] = index
    return list(zip(map(RoomGraph.of, rooms, own_edges), tops, strict=True))
