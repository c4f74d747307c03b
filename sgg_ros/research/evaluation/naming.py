"""Each object of each held-out scan is masked in turn, and named from the rest of its graph."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special

from sgg_ros.arrays import Floats, Ints
from sgg_ros.evaluation.intervals import interval_of_mean
from sgg_ros.research.evaluation.neighbour_counts import NeighbourCounts, truth, tuned
from sgg_ros.research.lagraph import MASK
from sgg_ros.research.lagraph_training import train_lagraph
from sgg_ros.research.room_data import Rooms, weighted_scans
from sgg_ros.research.room_graph import RoomGraph

_FOLDS = 3  # of the cross-validation that tunes the baseline
_COLUMNS = ("top_1", "top_5", "log_likelihood")


def score_naming(training: Rooms, held_out: Rooms, seed: int) -> dict[str, Any]:
    """Means over rooms, and the interval of LaGraph's lead."""
    folds = []
    for fold in range(_FOLDS):
        others = [room for index, room in enumerate(training) if index % _FOLDS != fold]
        folds.append((others, weighted_scans(training[fold::_FOLDS])[0]))
    counts, (strength, power, weights) = NeighbourCounts(training), tuned(folds)
    model = train_lagraph(training, "", seed)

    def by_counts(scans: Sequence[RoomGraph]) -> Floats:
        logits = counts.features(scans, strength, power) @ weights
        return scores(special.log_softmax(logits, axis=1), truth(scans, counts.labels))

    def by_lagraph(scans: Sequence[RoomGraph]) -> Floats:
        masked = [
            replace(scan, labels=(*scan.labels[:node], MASK, *scan.labels[node + 1 :]))
            for scan in scans
            for node in scan.things
        ]
        return scores(model.log_chances(masked), truth(scans, model.header.labels))

    rows = {"neighbour counts": by_counts, "lagraph": by_lagraph}
    by_room = {name: np.array(list(map(score, held_out))) for name, score in rows.items()}
    lead = by_room["lagraph"] - by_room["neighbour counts"]
    table = {name: rooms.mean(axis=0).round(2).tolist() for name, rooms in by_room.items()}
    table["lead"] = list(map(interval_of_mean, lead.T))
    return {name: dict(zip(_COLUMNS, row, strict=True)) for name, row in table.items()}


def scores(log_chances: Floats, rows: Ints) -> Floats:
    """Return top 1, top 5 and log-likelihood. A tie is a miss, as is an unseen label (row -1)."""
    true = log_chances[np.arange(len(rows)), rows]
    ranks = np.where(rows >= 0, (log_chances >= true[:, None]).sum(axis=1), np.inf)
    likelihood = true[rows >= 0].sum() / max(np.count_nonzero(rows >= 0), 1)
    return np.array([100 * np.mean(ranks <= 1), 100 * np.mean(ranks <= 5), likelihood])
