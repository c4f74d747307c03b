"""What kind each room is, from its size and shape, the furniture in it, and what the other rooms are."""

from collections.abc import Collection, Sequence

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.graph.scene_graph import Node
from sgg_ros.search.priors.habits import ROOMS, rooms_of

_COUNT = np.array([2.0 if kind == "bedroom" else 1.0 for kind in ROOMS])  # rooms of each kind in a home
_SMALL_M2 = 8.0  # below which a room is a bathroom or a hall
_LONG = 2.5  # the ratio of its sides above which a room is a hall
_TELLING = 5.0  # the odds that such a size or shape gives; an estimate
_MISTAKEN = 0.04  # the share of labels that say nothing of their room


def room_kinds(rooms: Sequence[Node], areas_m2: Floats, contents: Sequence[Collection[str]]) -> Floats:
    """(rooms, len(ROOMS)): the chance that each room is of each kind."""
    # Only a bathroom or a hall is small, and only a hall is long.
    is_long = np.array([max(room.size[:2]) > _LONG * min(room.size[:2]) for room in rooms])
    odds = np.ones((len(rooms), len(ROOMS)))
    odds[:, ROOMS.index("bathroom")] = np.where(areas_m2 < _SMALL_M2, _TELLING, 1 / _TELLING)
    odds[:, ROOMS.index("hall")] = np.where(
        is_long, _TELLING, np.where(areas_m2 < _SMALL_M2, 1, 1 / _TELLING)
    )
    for index, (room, labels) in enumerate(zip(rooms, contents, strict=True)):
        for label in sorted(labels):
            odds[index] *= rooms_of(label) + _MISTAKEN
        if room.label in ROOMS:
            odds[index, ROOMS.index(room.label)] *= 1 / (1.02 - room.confidence)
    # Once the kitchen has been found, no other room is likely to be one.
    expected, shares = _COUNT * max(len(rooms) / _COUNT.sum(), 1), _COUNT.copy()
    for _ in range(4):
        kinds = odds * shares
        kinds /= kinds.sum(axis=1, keepdims=True)
        shares *= (expected / (kinds.sum(axis=0) + 0.1)) ** 0.7
    return np.asarray(kinds)
