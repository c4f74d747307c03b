"""How alike two room graphs are, by their histograms of small parts."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import shortest_path

from sgg_ros.arrays import Floats
from sgg_ros.research.room_graph import NEXT_TO, RoomGraph

Parts = Callable[[RoomGraph], Iterator[Hashable]]


def labels(room: RoomGraph) -> Iterator[Hashable]:
    return (room.labels[node] for node in room.things)


def triplets(room: RoomGraph) -> Iterator[tuple[str, str, str]]:
    for subject, predicate, target in room.edges:
        ends = [room.labels[subject], room.labels[target]]
        one, other = sorted(ends) if predicate == NEXT_TO else ends
        yield one, predicate, other


def stars(room: RoomGraph) -> Iterator[Hashable]:
    """Each thing with all its neighbours: one round of Weisfeiler and Lehman's relabelling."""
    around: list[list[tuple[str, bool, str]]] = [[] for _ in room.labels]
    for subject, predicate, target in room.edges:
        around[subject].append((predicate, predicate != NEXT_TO, room.labels[target]))
        around[target].append((predicate, False, room.labels[subject]))
    return ((room.labels[node], *sorted(around[node])) for node in room.things)


def paths(room: RoomGraph) -> Iterator[Hashable]:
    """Each two connected nodes, with the number of edges between them."""
    joined = np.zeros((len(room.labels),) * 2)
    for subject, _, target in room.edges:
        joined[subject, target] = 1
    hops = np.triu(shortest_path(joined, directed=False))
    for one, other in np.argwhere((hops > 0) & np.isfinite(hops)).tolist():
        yield *sorted([room.labels[one], room.labels[other]]), hops[one, other]


def cosines(rooms: Sequence[RoomGraph], parts: Parts) -> Floats:
    """Return the (N, N) cosines between the rooms' histograms."""
    columns: dict[Hashable, int] = {}
    counts = Counter(
        (row, columns.setdefault(part, len(columns)))
        for row, room in enumerate(rooms)
        for part in parts(room)
    )
    cells, shape = np.array(list(counts), int).reshape(-1, 2).T, (len(rooms), len(columns) + 1)
    histograms = sparse.csr_array((list(counts.values()), tuple(cells)), shape, float)
    products = (histograms @ histograms.T).toarray()
    lengths = np.sqrt(products.diagonal()).clip(min=1)
    return np.asarray(products / lengths / lengths[:, None])


def kernel(rooms: Sequence[RoomGraph], parts: Parts) -> Floats:
    """Return an (N, N) Gaussian kernel on the unit histograms. With cosines, MMD would compare only means."""
    return np.exp(2 * cosines(rooms, parts) - 2)
