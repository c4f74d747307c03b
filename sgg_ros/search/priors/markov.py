"""SARP's bias (Amiri, Chandan and Zhang, RA-L 2022): belief propagation on the graph. See `docs/sarp.md`.

Each object is a variable that says whether it is really there, and has another beside it that says whether
the target is with it. Unlike in the paper, the graph's relations come from 3D geometry.
"""

from collections.abc import Callable

import numpy as np

from sgg_ros.arrays import Floats, Ints
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.graph.vocabulary import common_name
from sgg_ros.search.environment.elevation_map import ElevationMap
from sgg_ros.search.priors import Prior
from sgg_ros.search.priors.habits import together
from sgg_ros.sensing.poses import gap_to_box_m

_BASE_RATE = 0.05  # the chance that the target is with an object, before any evidence
_SHARED = 1.5  # how much likelier the target is with a thing when it is with a related one
_REACH_M = 1.2  # from an object, within which its odds weigh on the cells
_LANDMARK = 1.5  # how much likelier the target is by any object than far from all
_ROUNDS = 10  # of belief propagation


class MarkovPrior(Prior):
    """Weighs the cells around each object by the odds that the target is with that object."""

    def __init__(self, label: str, terrain: ElevationMap, graph: Callable[[], SceneGraph]) -> None:
        super().__init__(label, terrain, graph)
        self._remembered = {node.id for node in graph().objects}

    def weights(self) -> Floats:
        graph = self.graph()
        # This search's own sightings of the target are counted by the belief.
        name = common_name(self.label)
        self._nodes = [n for n in graph.objects if n.id in self._remembered or common_name(n.label) != name]
        index = {node.id: number for number, node in enumerate(self._nodes)}
        related = {
            (index[r.subject], index[r.object])
            for r in graph.relations
            if {r.subject, r.object} <= index.keys()
        }
        pairs = np.array(sorted({tuple(sorted(pair)) for pair in related}), int).reshape(-1, 2)
        marginals = propagate(*self._network(pairs))[len(self._nodes) :, 1]
        self._odds = marginals / (1 - marginals) * (1 - _BASE_RATE) / _BASE_RATE
        votes, voters = np.zeros((2, self.places.count))
        for node, odds in zip(self._nodes, self._odds, strict=True):
            cells = self.places.near(np.array(node.position[:2]), max(node.size[:2]) / 2 + _REACH_M)
            gaps_m = gap_to_box_m(self.places.centres_m[cells], node.position[:2], node.size[:2])
            weights = (1 - gaps_m / _REACH_M).clip(0) ** 2
            votes[cells] += weights * _LANDMARK * odds
            voters[cells] += weights
        return self.at_their_heights((votes + 0.2) / (voters + 0.2))

    def reason(self, cell: int, layer: int) -> str:
        point_m = self.places.centres_m[cell]
        near = [
            (odds, node.label)
            for node, odds in zip(self._nodes, self._odds, strict=True)
            if odds > 1 and gap_to_box_m(point_m, node.position[:2], node.size[:2]) < _REACH_M
        ]
        return f"often near the {max(near)[1]}" if near else super().reason(cell, layer)

    def _network(self, pairs: Ints) -> tuple[Floats, Ints, Floats]:
        """Variables 0 to N are the objects, and N to 2N the target's being with each."""
        nodes, count = self._nodes, len(self._nodes)
        chances = np.array([min(node.confidence, 0.99) for node in nodes] + [_BASE_RATE] * count)
        potentials = [_lift(nodes[one].label, nodes[other].label) for one, other in pairs.tolist()]
        potentials += [np.array([[1, 1], [1, _SHARED]])] * len(pairs)
        potentials += [_lift(node.label, self.label) for node in nodes]
        edges = np.vstack([pairs, pairs + count, np.arange(count)[:, None] + (0, count)])
        return np.column_stack([1 - chances, chances]), edges, np.reshape(potentials, (-1, 2, 2))


def _lift(label: str, other: str) -> Floats:
    """The counts' joint table over its margins. A thing is always with itself."""
    if common_name(label) == common_name(other):
        return np.array([[1.0, 1.0], [1.0, 100.0]])
    joint = together(label, other)
    return np.asarray(joint / np.outer(joint.sum(axis=1), joint.sum(axis=0)))


def propagate(unary: Floats, edges: Ints, potentials: Floats) -> Floats:
    """Loopy sum-product: (V, 2) marginals from (V, 2) and (E, 2, 2) potentials on (E, 2) edges."""
    senders, receivers = np.vstack([edges, edges[:, ::-1]]).T
    potentials = np.concatenate([potentials, potentials.transpose(0, 2, 1)])
    messages, beliefs = np.zeros((len(senders), 2)), np.log(unary)
    for _ in range(_ROUNDS):
        without_reply = beliefs[senders] - np.roll(messages, len(edges), axis=0)
        sent = np.einsum(
            "es,esr->er", np.exp(without_reply - without_reply.max(axis=1, keepdims=True)), potentials
        )
        messages, beliefs = np.log(sent / sent.sum(axis=1, keepdims=True)), np.log(unary)
        np.add.at(beliefs, receivers, messages)
    marginals = np.exp(beliefs - beliefs.max(axis=1, keepdims=True)).clip(1e-9)
    return np.asarray(marginals / marginals.sum(axis=1, keepdims=True))
