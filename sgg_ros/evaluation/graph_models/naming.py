"""Each object of each held-out scan is masked in turn, and named from the rest of its graph."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special

from sgg_ros.arrays import Floats, Ints
from sgg_ros.evaluation.graph_models.neighbour_counts import NeighbourCounts, truth, tuned
from sgg_ros.evaluation.intervals import interval_of_mean
from sgg_ros.graph.room_graph import RoomGraph
from sgg_ros.search.priors.lagraph import MASK
from sgg_ros.training.lagraph import train_lagraph
from sgg_ros.training.unlabelled import Rooms, weighed

_FOLDS = 3
_COLUMNS = ("top_1", "top_5", "log_likelihood")


def score_naming(training: Rooms, held_out: Rooms, seed: int) -> dict[str, Any]:
    """Means over rooms, and the interval of LaGraph's lead."""
    folds = [
        (
            [room for index, room in enumerate(training) if index % _FOLDS != k],
            weighed(training[k::_FOLDS])[0],
        )
        for k in range(_FOLDS)
    ]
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
    return {
        **{
            name: dict(zip(_COLUMNS, rooms.mean(axis=0).round(2).tolist(), strict=True))
            for name, rooms in by_room.items()
        },
        "lead": dict(zip(_COLUMNS, map(interval_of_mean, lead.T), strict=True)),
    }


def scores(log_chances: Floats, rows: Ints) -> Floats:
    """A label that training never saw, in row -1, is a miss, and has no likelihood. A tie is a miss too."""
    true = log_chances[np.arange(len(rows)), rows]
    ranks = np.where(rows >= 0, (log_chances >= true[:, None]).sum(axis=1), np.inf)
    likelihood = true[rows >= 0].sum() / max(np.count_nonzero(rows >= 0), 1)
    return np.array([100 * np.mean(ranks <= 1), 100 * np.mean(ranks <= 5), likelihood])
