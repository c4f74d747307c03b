"""A small graph with every layer and relation, and labels that look like code."""

import numpy as np

from sgg_ros.graph.local_graph import Relation
from sgg_ros.graph.scene_graph import Node, SceneGraph

AWKWARD = ["</script><script>document.title='x'</script><!--", '"; x \\N &amp; café\\', "=1+1 $data", "a\nb"]


def _thing(number, label, position, size, color):
    return Node(number, "object", label, position, size, 0.5 + number / 100, 2.5, {"color": color})


def _plan(number, layer, label, position, size):
    (x, y, _), (dx, dy, _) = position, np.divide(size, 2).tolist()
    outline = (x - dx, y - dy), (x + dx, y - dy), (x + dx, y + dy), (x - dx, y + dy)
    return Node(number, layer, label, position, size, 1.0, outline=outline)


_NODES = (
    Node(0, "building", "building", (4, 2, 1.25), (8, 4, 2.5), 1.0),
    _plan(1, "room", "kitchen", (2, 2, 1.25), (4, 4, 2.5)),
    _plan(2, "room", "living room", (6, 2, 1.25), (4, 4, 2.5)),
    _plan(3, "surface", "surface", (2, 2, 0.75), (1.6, 0.9, 0)),
    _thing(4, "dining table", (2, 2, 0.375), (1.6, 0.9, 0.75), "brown"),
    _thing(5, "cup", (1.5, 2, 0.8), (0.1, 0.1, 0.1), "red"),
    _thing(6, "cup", (2.5, 2.2, 0.8), (0.1, 0.1, 0.1), "grey"),
    _thing(7, "cup", (6, 3, 0.5), (0.1, 0.1, 0.1), "red"),
    _thing(8, "couch", (6, 3.3, 0.4), (2, 0.9, 0.8), "blue"),
    _thing(9, "orange", (2, 1.8, 0.04), (0.08, 0.08, 0.08), "orange"),
    *(
        _thing(10 + n, label, (5 + n * 0.7, 1, 0.2), (0.3, 0.3, 0.4), "black")
        for n, label in enumerate(AWKWARD)
    ),
)
_EDGES = {
    "in": [(1, 0), (2, 0), (3, 1), (4, 1), (5, 1), (6, 1), (9, 1), (7, 2), (8, 2)],
    "on": [(5, 4), (6, 4), (5, 3), (6, 3), (7, 8)],
    "part of": [(3, 4)],
    "door to": [(1, 2), (2, 1)],
    "under": [(9, 4)],
    "next to": [(5, 6)],
}
HOME = SceneGraph(
    "map",
    _NODES,
    tuple(Relation(a, predicate, b, 0.9) for predicate, pairs in _EDGES.items() for a, b in pairs),
    {5: np.array([[1.51, 2.01, 0.81]])},
)


def photo(labels, *triplets):
    nodes = [
        Node(n, "object", label, (0, 0, 0), (0, 0, 0), 1.0, 0, {"color": "black"})
        for n, label in enumerate(labels)
    ]
    return SceneGraph(nodes=tuple(nodes), relations=tuple(Relation(*triplet, 0.5) for triplet in triplets))
