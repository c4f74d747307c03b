"""LaGraph's network (Xie, Xu and Ji, ICML 2022), which names a masked node from the graph around it.

The same lines run on NumPy for the planner, and on torch in `lagraph_training`. Unlike the paper's, the
encoder has a weight for each predicate and direction and sees the room's mean. The decoder scores word
vectors, so any label can be asked about, and learns how much things come in sets.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Field
from scipy import sparse, special

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.graph.vocabulary import plain
from sgg_ros.graph.word_vectors import DIMENSIONS, shipped_words
from sgg_ros.research.room_graph import NEXT_TO, SUPPORT, RoomGraph
from sgg_ros.tensor_file import read_tensors, write_tensors

MASK = "<mask>"  # the label of a node that is to be named
LAYERS = 2  # of message passing; stored weights depend on it
LINKS = 2 * len(SUPPORT) + 1  # each way along a support, and next to


class LaGraphHeader(BaseModel):
    """The JSON header of a LaGraph file."""

    format_version: Literal[1]
    model: Literal["lagraph"]
    labels: list[str] = Field(min_length=1)
    width: int
    source: str


def shapes(labels: int, width: int) -> dict[str, tuple[int, ...]]:
    layers = {f"layer{layer}": ((LINKS + 2) * width, width) for layer in range(LAYERS)}
    decoder = {"bias": (labels,), "repeat": (2,)}
    return {"words": (DIMENSIONS, width), "own": (labels, width), "mask": (width,), **layers, **decoder}


@dataclass(frozen=True)
class Wiring:
    """Sparse matrices that join the N nodes of some rooms."""

    links: Any  # (N * LINKS, N): each node's neighbours of each kind
    members: Any  # (rooms, N)
    rooms: Any  # (N, rooms)
    siblings: Any  # (groups, N): the nodes of a room that have one support, or none
    groups: Any  # (N, groups)

    @classmethod
    def of(cls, rooms: Sequence[RoomGraph]) -> "Wiring":
        rows, columns, support_of, first = list[int](), list[int](), list[tuple[int, str, int]](), 0
        for room in rooms:
            supports = room.supports
            support_of += [(first, *supports.get(node, ("", 0))) for node in range(len(room.labels))]
            for subject, predicate, target in room.edges:
                up = LINKS - 1 if predicate == NEXT_TO else 2 * SUPPORT.index(predicate)
                rows += [(first + subject) * LINKS + up, (first + target) * LINKS + min(up + 1, LINKS - 1)]
                columns += [first + target, first + subject]
            first += len(room.labels)
        # Between a sum and a mean: the count shows, but a crowded floor does not drown the rest.
        shares = np.bincount(np.array(rows, int))[rows] ** -0.5
        links = sparse.csr_array((shares, (rows, columns)), (first * LINKS, first), np.float32)
        room_of = np.repeat(np.arange(len(rooms)), [len(room.labels) for room in rooms])
        group_of = {support: group for group, support in enumerate(dict.fromkeys(support_of))}
        members, siblings = (
            sparse.csr_array((np.ones(first, np.float32), (owner, np.arange(first))))
            for owner in (room_of, [group_of[support] for support in support_of])
        )
        return cls(links, members, members.T.tocsr(), siblings, siblings.T.tocsr())


def encode(
    weights: Mapping[str, Any],
    vectors: Any,
    masked: Any,
    wiring: Wiring,
    noise: Callable[[Any], Any] = lambda states: states,
) -> Any:
    """Return (N, width) states from the labels' (N, width) `vectors`, hidden where `masked` (N, 1) is 1."""
    shown = vectors * (1 - masked)
    room = wiring.rooms @ (wiring.members @ shown / (wiring.members @ (1 - masked) + 1))
    states = shown + masked * weights["mask"]
    for layer in range(LAYERS):
        matrix, width = weights[f"layer{layer}"], states.shape[1]
        messages = (wiring.links @ noise(states)).reshape(len(states), -1)
        update = noise(states) @ matrix[:width] + noise(room) @ matrix[width : 2 * width]
        update = update + messages @ matrix[2 * width :]
        states = states + (update if layer == LAYERS - 1 else update.clip(min=0))
    return states


def repeats(weights: Mapping[str, Any], shown: Any, wiring: Wiring) -> Any:
    """(N, labels): what a label gains by being `shown` (N, labels) in the room, and on the same support."""
    in_room = wiring.rooms @ (weights["repeat"][0] * (wiring.members @ shown).clip(max=1))
    return in_room + wiring.groups @ (weights["repeat"][1] * (wiring.siblings @ shown).clip(max=1))


def word_vectors(labels: Sequence[str]) -> Floats:
    return np.array([shipped_words().of(plain(label)) for label in labels], np.float32)


class LaGraph:
    """A trained LaGraph, which runs on NumPy."""

    def __init__(self, header: LaGraphHeader, weights: dict[str, Floats]) -> None:
        self.header, self.weights = header, weights
        self._row = {label: row for row, label in enumerate(header.labels)}
        self.embeddings = word_vectors(header.labels) @ weights["words"] + weights["own"]

    @classmethod
    def read(cls, path: Path) -> "LaGraph":
        header, weights = read_tensors(LaGraphHeader, path)
        if {name: array.shape for name, array in weights.items()} != shapes(len(header.labels), header.width):
            raise InputError(f"{path}: its weights do not fit LaGraph")
        return cls(header, weights)

    def write(self, path: Path) -> None:
        write_tensors(self.header, self.weights, path)

    def vector(self, label: str) -> Floats:
        """Return a label's embedding. A label that training never saw is known by its word alone."""
        if label in self._row:
            return np.asarray(self.embeddings[self._row[label]])
        return np.asarray(word_vectors([label])[0] @ self.weights["words"])

    def log_chances(self, rooms: Sequence[RoomGraph], extra: Sequence[str] = ()) -> Floats:
        """For each node labelled MASK: the log chance of each of `header.labels`, then of each `extra`."""
        labels = [label for room in rooms for label in room.labels]
        vector_of = {label: self.vector(label) for label in set(labels)}
        masked = np.array([[label == MASK] for label in labels], np.int8)
        wiring = Wiring.of(rooms)
        states = encode(self.weights, np.array([vector_of[label] for label in labels]), masked, wiring)
        shown = np.array(labels)[:, None] == [*self.header.labels, *extra]
        vectors = np.array([*self.embeddings, *map(self.vector, extra)])
        bias = np.append(self.weights["bias"], [self.weights["bias"].min()] * len(extra))
        logits = states @ vectors.T + bias + repeats(self.weights, shown, wiring)
        return np.asarray(special.log_softmax(logits[masked[:, 0] > 0], axis=1))
