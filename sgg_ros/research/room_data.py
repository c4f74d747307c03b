"""What LaGraph and VarScene learn from: the rooms of 3DSSG, and those of the robot's saved graphs."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.sparse.csgraph import connected_components

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.graph.graph_file import load_graph
from sgg_ros.graph.vocabulary import MAX_TEXT_LENGTH
from sgg_ros.research.room_graph import FLOOR, NEXT_TO, WALL, RoomGraph, room_graphs
from sgg_ros.training.placement_counts import label_of
from sgg_ros.training.scanned_rooms import CREDIT, INSIDE, RESTING, SCANS, Scan, read_scans

MAX_ROOM_NODES = 200  # a limit, since the pairs in a room grow with its square
LIMITS = {"rooms": 500, "nodes": 5000, "edges": 20_000, "labels": 500}  # of all the graph files together
# "Same as", "bigger than" and the like give a label away, and left and right depend on the viewer.
_PREDICATES = {
    **dict.fromkeys(RESTING, "on"),
    **dict.fromkeys((*INSIDE, "build in", "hanging in"), "in"),
    **dict.fromkeys(("attached to", "hanging on"), "attached to"),
    "close by": NEXT_TO,
}
_SAME_ROOM = 0.35  # two scans are of one room if they share this much of the smaller one's objects

Rooms = Sequence[Sequence[RoomGraph]]  # for each physical room, its scans


def weighted_scans(rooms: Rooms) -> tuple[list[RoomGraph], Floats]:
    """Return all scans and their shares. A room counts once, however often it was scanned."""
    shares = [1 / len(scans) / len(rooms) for scans in rooms for _ in scans]
    return [scan for scans in rooms for scan in scans], np.array(shares)


def scanned_rooms(folder: Path) -> list[list[RoomGraph]]:
    """Group 3DSSG's scans by room. It does not say which are rescans, but they keep their objects' ids."""
    scans = [scan for scan in read_scans(folder) if set(scan.named.values()) - {FLOOR}]
    if not scans:
        raise InputError(f"{folder}: its scans hold no objects")
    things = [{item for item in scan.named.items() if item[1] != FLOOR} for scan in scans]
    shared = np.array([[len(a & b) / min(len(a), len(b)) for a in things] for b in things])
    count, room_of = connected_components(shared >= _SAME_ROOM, directed=False)
    return [[_graph(scans[scan]) for scan in np.flatnonzero(room_of == room)] for room in range(count)]


def _graph(scan: Scan) -> RoomGraph:
    """Return a scan's graph, with all its floors as one node, and all its walls as another."""
    merged = {key: {FLOOR: -1, WALL: -2}.get(name, key) for key, name in scan.objects.items()}
    labels = {-1: FLOOR, -2: WALL} | {k: label_of(name) for k, name in scan.named.items() if name != FLOOR}
    edges = [
        (subject, _PREDICATES.get(predicate, ""), merged.get(target, target))
        for subject, target, _, predicate in sorted(scan.relations)
    ]
    return RoomGraph.of(labels, edges)


def rooms_in(path: Path) -> tuple[list[list[RoomGraph]], str]:
    """The rooms of a graph file, or of a folder that holds 3DSSG, graph files or both; and their credit."""
    files = sorted(path.glob("*.json")) if path.is_dir() else [path]
    own = [file for file in files if file != path / SCANS]
    if not files:
        raise InputError(f"{path}: it holds no .json file, of 3DSSG or of a graph")
    rooms, credit = [[room] for home in saved_homes(own) for room in home], ["saved graphs"] * bool(own)
    if own != files:
        rooms, credit = [*scanned_rooms(path), *rooms], [CREDIT, *credit]
    return rooms, "; ".join(credit)


def saved_homes(paths: Sequence[Path]) -> list[list[RoomGraph]]:
    """For each graph file, its rooms."""
    homes, totals, labels = [], Counter[str](), set[str]()
    for path in paths:
        graph = load_graph(path)
        labels |= {node.label for node in graph.objects}
        totals.update(rooms=len(graph.layer("room")) or 1, nodes=len(graph.nodes), edges=len(graph.relations))
        totals["labels"] = len(labels)
        for name, limit in LIMITS.items():
            if totals[name] > limit:
                raise InputError(f"{path}: the graphs have more than {limit} {name} in all")
        if any(len(label) > MAX_TEXT_LENGTH for label in labels):
            raise InputError(f"{path}: a label is longer than {MAX_TEXT_LENGTH} characters")
        rooms = [room for room, _ in room_graphs(graph) if room.things]
        if not rooms:
            raise InputError(f"{path}: it has no room with anything in it")
        if max(len(room.things) for room in rooms) > MAX_ROOM_NODES:
            raise InputError(f"{path}: a room has more than {MAX_ROOM_NODES} objects and surfaces")
        homes.append(rooms)
    return homes
