"""How far samples are from held-out graphs, and how near to the graphs that they were learnt from."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.linalg import block_diag

from sgg_ros.arrays import Floats
from sgg_ros.evaluation.intervals import interval_of_mean
from sgg_ros.research import graph_kernels
from sgg_ros.research.evaluation.independent_triplets import IndependentTriplets
from sgg_ros.research.room_data import Rooms, weighted_scans
from sgg_ros.research.room_graph import RoomGraph
from sgg_ros.research.varscene import TUNED_ON, train_varscene, tune_by_mmd

_SAMPLES = 1000  # graphs drawn from each model
_KERNELS = (*TUNED_ON, graph_kernels.paths)  # VarScene is not tuned on the last one


def score_sampling(training: Rooms, held_out: Rooms, seed: int) -> dict[str, Any]:
    """Squared MMD in thousandths, and the interval of VarScene's lead over each baseline."""
    random, (scans, shares) = np.random.default_rng(seed), weighted_scans(training)
    sources = [scans[index] for index in random.choice(len(scans), _SAMPLES, p=shares)]
    baselines = {
        name: IndependentTriplets(training, adds)
        for name, adds in [("triplets, ends added", True), ("triplets, edges dropped", False)]
    }
    samples = {name: [sampler.like(scan, random) for scan in sources] for name, sampler in baselines.items()}
    model = train_varscene(training, seed)
    samples["varscene, untuned"] = model.like(sources, random)
    tune_by_mmd(model, training, seed)
    samples |= {"varscene": model.like(sources, random), "training graphs": sources}

    by_room = {
        name: 1000 * np.array([squared_mmd(some, held_out, parts) for parts in _KERNELS])
        for name, some in samples.items()
    }
    rows = {
        name: {parts.__name__: round(mmd.mean(), 1) for parts, mmd in zip(_KERNELS, mmds, strict=True)}
        | {"mean": round(mmds.mean(), 1)}
        | _likeness(samples[name], scans)
        for name, mmds in by_room.items()
    }
    lead = {name: interval_of_mean((by_room[name] - by_room["varscene"]).mean(axis=0)) for name in baselines}
    return {**rows, "held-out graphs": _likeness(weighted_scans(held_out)[0], scans), "lead": lead}


def squared_mmd(samples: Sequence[RoomGraph], rooms: Rooms, parts: graph_kernels.Parts) -> Floats:
    """Each room's term of the unbiased estimate, which pairs no graph with itself or with its own rescan."""
    count, alike = len(samples), graph_kernels.kernel([*samples, *weighted_scans(rooms)[0]], parts)
    mean_of = block_diag(*(np.full(len(scans), 1 / len(scans)) for scans in rooms))
    own, real = alike[:count, :count], mean_of @ alike[count:, count:] @ mean_of.T
    return np.asarray(
        (own.sum() - own.trace()) / count / (count - 1)
        + (real.sum(axis=1) - real.diagonal()) / (len(rooms) - 1)
        - 2 * mean_of @ alike[count:, :count].mean(axis=1)
    )


def _likeness(samples: Sequence[RoomGraph], training: Sequence[RoomGraph]) -> dict[str, float]:
    """The cosine with the nearest training graph's triplets, and the percentage that have all its stars."""
    triplets, stars = (
        graph_kernels.cosines([*samples, *training], parts)[: len(samples), len(samples) :].max(axis=1)
        for parts in (graph_kernels.triplets, graph_kernels.stars)
    )
    return {"nearest": round(triplets.mean(), 2), "copies": round(100 * np.mean(stars > 0.9999), 1)}
