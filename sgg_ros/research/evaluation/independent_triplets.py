"""The baseline for VarScene: graphs put together from triplets that are drawn independently."""

import numpy as np

from sgg_ros.research.room_data import Rooms, weighted_scans
from sgg_ros.research.room_graph import FLOOR, NEXT_TO, WALL, RoomGraph


class IndependentTriplets:
    """Draws each thing with its support as one triplet. `next to` joins things that are already there."""

    def __init__(self, rooms: Rooms, adds: bool) -> None:
        """If it `adds`, an end that is not in the graph is put in; otherwise the edge is left out."""
        self._adds, (scans, shares) = adds, weighted_scans(rooms)
        weights = [np.repeat(shares, [len(kind(scan)) for scan in scans]) for kind in (_resting, _beside)]
        self._chances = [some / some.sum() for some in weights]
        self._pools = [[triplet for scan in scans for triplet in kind(scan)] for kind in (_resting, _beside)]

    def like(self, scan: RoomGraph, random: np.random.Generator) -> RoomGraph:
        """Draw a graph with as many triplets of each kind as the scan has."""
        resting, beside = (
            [pool[index] for index in random.choice(len(pool), len(kind(scan)), p=chances)] if pool else []
            for pool, chances, kind in zip(self._pools, self._chances, (_resting, _beside), strict=True)
        )
        labels = [*(subject for subject, _, _ in resting), FLOOR, WALL]

        def node(label: str, besides: int) -> int:
            found = [index for index, name in enumerate(labels) if name == label and index != besides]
            if not found and self._adds:
                labels.append(label)
                return len(labels) - 1
            return int(random.choice(found or [-1]))

        edges = [(index, how, node(under, index)) for index, (_, how, under) in enumerate(resting) if how]
        edges += [(first := node(one, -1), NEXT_TO, node(other, first)) for one, _, other in beside]
        return RoomGraph.of(dict(enumerate(labels)), edges)


def _resting(scan: RoomGraph) -> list[tuple[str, str, str]]:
    supports = {node: (how, scan.labels[under]) for node, (how, under) in scan.supports.items()}
    return [(scan.labels[node], *supports.get(node, ("", ""))) for node in scan.things]


def _beside(scan: RoomGraph) -> list[tuple[str, str, str]]:
    return [(scan.labels[one], how, scan.labels[other]) for one, how, other in scan.edges if how == NEXT_TO]
