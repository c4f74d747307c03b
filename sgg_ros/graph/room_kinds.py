"""What kind each room is: from its size and shape, its contents, its images, and what the others are."""

from collections.abc import Collection, Sequence
from functools import lru_cache

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.graph.scene_graph import Node
from sgg_ros.graph.vocabulary import ROOMS, kind_name, room_signs

_COUNT = np.array([2.0 if kind == "bedroom" else 1.0 for kind in ROOMS])  # rooms of each kind in a home
_SMALL_M2 = 8.0  # below which a room is a bathroom or a hall
_LONG = 2.5  # the ratio of its sides above which a room is a hall
_TELLING = 5.0  # the odds that such a size or shape gives; an estimate
_MAX_BALANCE = 3.0  # the most that the other rooms change the odds of a kind, since not all are homes


def signs_in(labels: Collection[str]) -> Floats:
    """The log odds that things with these labels give to each of ROOMS."""
    return _signs_in(frozenset(labels))


@lru_cache(maxsize=1024)
def _signs_in(labels: frozenset[str]) -> Floats:
    names = sorted(set(map(kind_name, labels)))
    return np.array([sum(room_signs()[kind].get(name, 0.0) for name in names) for kind in ROOMS], float)


def room_kinds(rooms: Sequence[Node], areas_m2: Floats, evidence: Floats) -> Floats:
    """(rooms, len(ROOMS)): the chance that each room is of each kind, given such `evidence` in log odds."""
    is_long = np.array([max(room.size[:2]) > _LONG * min(room.size[:2]) for room in rooms])
    odds = np.exp(evidence - evidence.max(axis=1, keepdims=True))
    odds[:, ROOMS.index("bathroom")] *= np.where(areas_m2 < _SMALL_M2, _TELLING, 1 / _TELLING)
    odds[:, ROOMS.index("hall")] *= np.where(
        is_long, _TELLING, np.where(areas_m2 < _SMALL_M2, 1, 1 / _TELLING)
    )
    # Once the kitchen has been found, no other room is likely to be one.
    expected, balance = _COUNT * max(len(rooms) / _COUNT.sum(), 1), np.ones(len(ROOMS))
    for _ in range(4):
        kinds = odds * _COUNT * balance
        kinds /= kinds.sum(axis=1, keepdims=True)
        balance *= (expected / (kinds.sum(axis=0) + 0.1)) ** 0.7
        balance = np.clip(balance / np.median(balance), 1 / _MAX_BALANCE, _MAX_BALANCE)
    return np.asarray(kinds)
