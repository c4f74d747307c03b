"""LaGraph and VarScene beside their baselines, on rooms of 3DSSG that none of them has seen."""

from pathlib import Path
from typing import Any

import numpy as np

from sgg_ros.errors import InputError
from sgg_ros.research.evaluation.naming import score_naming
from sgg_ros.research.evaluation.sampling import score_sampling
from sgg_ros.research.room_data import scanned_rooms

_TRAINING = 0.7  # the share of the rooms that is not held out
_FEWEST_ROOMS = 10  # fewer cannot be split into folds and a held-out part


def evaluate_graph_models(folder: Path, seed: int) -> dict[str, Any]:
    """Train and score both models. The seed changes the networks and the samples, but not the split."""
    rooms = scanned_rooms(folder)
    if len(rooms) < _FEWEST_ROOMS:
        raise InputError(f"{folder}: its scans are of {len(rooms)} rooms; it takes {_FEWEST_ROOMS}")
    shuffled = [rooms[index] for index in np.random.default_rng(0).permutation(len(rooms))]
    cut = round(_TRAINING * len(rooms))
    parts = {"training": shuffled[:cut], "held_out": shuffled[cut:]}
    return {
        **{name: {"rooms": len(part), "scans": sum(map(len, part))} for name, part in parts.items()},
        "naming": score_naming(parts["training"], parts["held_out"], seed),
        "sampling": score_sampling(parts["training"], parts["held_out"], seed),
    }
