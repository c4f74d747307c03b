"""What kind each room is, from its size and shape, the furniture in it, and what the other rooms are."""

from collections.abc import Collection, Sequence

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.graph.scene_graph import Node
from sgg_ros.search.priors.habits import ROOMS, rooms_of

# For each kind: its usual area in square metres, length over width, and number in a home of seven rooms.
_USUAL = {
    "kitchen": (13, 1.35, 1),
    "dining room": (15, 1.25, 0.5),
    "living room": (23, 1.3, 1),
    "bedroom": (14, 1.25, 2),
    "bathroom": (6, 1.35, 1.3),
    "office": (11, 1.25, 0.5),
    "hall": (11, 3.2, 0.7),
}
_AREA_M2, _ASPECT, COUNT = np.array([_USUAL[kind] for kind in ROOMS]).T
_AREA_SPREAD, _ASPECT_SPREAD = 0.4, 0.3
_MISTAKEN = 0.04  # the share of labels that say nothing of their room


def room_kinds(rooms: Sequence[Node], areas_m2: Floats, contents: Sequence[Collection[str]]) -> Floats:
    """(rooms, len(ROOMS)): the chance that each room is of each kind."""
    aspects = np.array([max(room.size[:2]) / max(min(room.size[:2]), 0.1) for room in rooms])
    misfit = (np.log(np.maximum(areas_m2, 1)[:, None] / _AREA_M2) / _AREA_SPREAD) ** 2
    misfit += (np.log(np.maximum(aspects, 1)[:, None] / _ASPECT) / _ASPECT_SPREAD) ** 2
    odds = (1 + misfit / 5) ** -3.5  # heavy tails: a mansion's kitchen is still a kitchen
    for index, (room, labels) in enumerate(zip(rooms, contents, strict=True)):
        for label in sorted(labels):
            odds[index] *= rooms_of(label) + _MISTAKEN
        if room.label in ROOMS:
            odds[index, ROOMS.index(room.label)] *= 1 / (1.02 - room.confidence)
    # Once the kitchen has been found, no other room is likely to be one.
    expected, shares = COUNT * max(len(rooms) / COUNT.sum(), 1), COUNT.copy()
    for _ in range(4):
        kinds = odds * shares
        kinds /= kinds.sum(axis=1, keepdims=True)
        shares *= (expected / (kinds.sum(axis=0) + 0.1)) ** 0.7
    return np.asarray(kinds)
