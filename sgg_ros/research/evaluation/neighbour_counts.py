"""The baseline for LaGraph: smoothed counts of what is found with each neighbour, as a product of experts."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product

import numpy as np
from scipy import optimize, special

from sgg_ros.arrays import Floats, Ints
from sgg_ros.research.lagraph import word_vectors
from sgg_ros.research.room_data import Rooms, weighted_scans
from sgg_ros.research.room_graph import NEXT_TO, RoomGraph

_EXPERTS = ("support", "load", NEXT_TO, "sibling", "room")  # kinds of neighbour, as in `_clues`
Clues = list[list[tuple[str, str]]]  # for each expert: how each neighbour is related, and its label


def _clues(room: RoomGraph, node: int) -> Clues:
    supports, labels = room.supports, room.labels
    others = [other for other in room.things if other != node]
    clues = [
        [(supports[node][0], labels[supports[node][1]])] if node in supports else [],
        [(predicate, labels[load]) for load, (predicate, under) in supports.items() if under == node],
        [("", labels[other]) for other in room.beside(node)],
        [("", labels[other]) for other in others if supports.get(other, ()) == supports.get(node)],
        [("", labels[other]) for other in others],
    ]
    return [sorted(set(some)) or [("none", "")] for some in clues]


class NeighbourCounts:
    """Counts labels by their neighbours, backed off to similar labels and then to the relation alone."""

    def __init__(self, rooms: Rooms) -> None:
        things = [
            (scan, node, share * len(rooms))
            for scan, share in zip(*weighted_scans(rooms), strict=True)
            for node in scan.things
        ]
        self.labels = sorted({scan.labels[node] for scan, node, _ in things})
        seen = np.zeros(len(self.labels))
        counts = [defaultdict[tuple[str, str], Floats](lambda: np.zeros_like(seen)) for _ in _EXPERTS]
        for scan, node, worth in things:
            seen[row := self.labels.index(scan.labels[node])] += worth
            for table, clues in zip(counts, _clues(scan, node), strict=True):
                for clue in clues:
                    table[clue][row] += worth
        self._clues = [list(table) for table in counts]
        self._counts = [np.array(list(table.values())) for table in counts]
        self._usual = seen / seen.sum()

    def features(self, rooms: Sequence[RoomGraph], strength: float, power: float) -> Floats:
        """(things, labels, F): the log share of each label, each expert's log lift, and repeated labels."""
        clues = [_clues(room, node) for room in rooms for node in room.things]
        columns = [np.tile(np.log(self._usual), (len(clues), 1))]
        for expert in range(len(_EXPERTS)):
            asked = sorted({clue for some in clues for clue in some[expert]})
            lifts = dict(zip(asked, self._log_lifts(expert, asked, strength, power), strict=True))
            sums = np.array([sum(lifts[clue] for clue in some[expert]) for some in clues])
            named = [{label for _, label in some[expert]} for some in clues]
            repeats = np.array([[label in names for label in self.labels] for names in named])
            columns += [sums, sums / [[len(some[expert])] for some in clues], repeats]
        return np.stack(columns, axis=2, dtype=np.float32)

    def _log_lifts(self, expert: int, asked: list[tuple[str, str]], strength: float, power: float) -> Floats:
        counts, seen = self._counts[expert], self._clues[expert]
        related = np.array([[a[0] == b[0] for b in seen] for a in asked])
        same = np.array([[a == b for b in seen] for a in asked])
        alike = (word_vectors([a[1] for a in asked]) @ word_vectors([b[1] for b in seen]).T).clip(0) ** power
        chances = self._usual
        for shares in related, related * ~same * alike, same:
            pooled = shares @ counts
            chances = (pooled + strength * chances) / (pooled.sum(axis=1, keepdims=True) + strength)
        return np.asarray(np.log(chances / self._usual))


def truth(scans: Sequence[RoomGraph], labels: Sequence[str]) -> Ints:
    """Each thing's place among the labels, or -1."""
    row = {label: row for row, label in enumerate(labels)}
    return np.array([row.get(scan.labels[node], -1) for scan in scans for node in scan.things])


def tuned(folds: Sequence[tuple[Rooms, Sequence[RoomGraph]]]) -> tuple[float, float, Floats]:
    """The smoothing and the features' weights under which each fold's held-out scans are likeliest."""
    models = [(NeighbourCounts(training), held_out) for training, held_out in folds]
    fits = []
    for smoothing in product((0.3, 1, 3, 10, 30), (2, 4, 8)):
        data = [(model.features(scans, *smoothing), truth(scans, model.labels)) for model, scans in models]
        fits.append((*_fit(data), smoothing))
    _, weights, (strength, power) = min(fits, key=lambda fit: fit[0])
    return strength, power, weights


def _fit(folds: list[tuple[Floats, Ints]]) -> tuple[float, Floats]:
    known = [(features[rows >= 0].astype(float), rows[rows >= 0]) for features, rows in folds]
    true = sum(features[np.arange(len(rows)), rows].sum(axis=0) for features, rows in known)

    def loss(weights: Floats) -> tuple[float, Floats]:
        value, slope = weights @ (weights - true), 2 * weights - true
        for features, _ in known:
            logits = np.tensordot(features, weights, 1)
            totals = special.logsumexp(logits, axis=1, keepdims=True)
            value, slope = value + totals.sum(), slope + np.tensordot(np.exp(logits - totals), features, 2)
        return float(value), slope

    fit = optimize.minimize(loss, np.eye(known[0][0].shape[2])[0], jac=True, method="L-BFGS-B", tol=1e-5)
    return fit.fun, fit.x
