"""Where each kind of thing is kept, from counts: on which furniture, and in which rooms."""

from functools import cache

import numpy as np
from pydantic import BaseModel

from sgg_ros.arrays import Floats
from sgg_ros.files import DATA, read_json
from sgg_ros.graph.vocabulary import kind_of


class PlacementCounts(BaseModel):
    """`on[thing][furniture]` and `rooms[thing][room]`, in the data set's own class names."""

    source: str
    on: dict[str, dict[str, float]]
    rooms: dict[str, dict[str, float]]


@cache
def lifts(target: str, landmark: str) -> tuple[float, float]:
    """How many times likelier than usual the target is at the landmark's furniture, and in its room."""
    counts = _shipped()
    # Furniture stands for itself; a small landmark stands for the furniture it is usually on.
    is_furniture = {name: {name: 1.0} for row in counts.on.values() for name in row}
    return (
        _lift(
            target, landmark, counts.on, counts.on | (is_furniture if kind_of(landmark).is_furniture else {})
        ),
        _lift(target, landmark, counts.rooms, counts.rooms),
    )


def _lift(
    target: str, landmark: str, targets: dict[str, dict[str, float]], landmarks: dict[str, dict[str, float]]
) -> float:
    columns = sorted({column for row in targets.values() for column in row})
    usual = _shares(list(targets), targets, columns)
    wanted, seen = (
        _shares(kind_of(target).like, targets, columns),
        _shares(kind_of(landmark).like, landmarks, columns),
    )
    if not wanted.any() or not seen.any():
        return 1.0
    # Homes are untidier than the counts.
    return float(0.15 + 0.85 * (wanted / np.maximum(usual, 1e-3)) @ seen)


def _shares(names: list[str], table: dict[str, dict[str, float]], columns: list[str]) -> Floats:
    rows = np.array([[table.get(name, {}).get(column, 0.0) for column in columns] for name in names])
    total = (rows / np.maximum(rows.sum(axis=-1, keepdims=True), 1e-9)).sum(axis=0)
    return np.asarray(total / max(total.sum(), 1e-9))


@cache
def _shipped() -> PlacementCounts:
    return PlacementCounts.model_validate(read_json(DATA / "placement_counts.json"))
