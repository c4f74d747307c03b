"""The home generator's weights, from Housekeep's rankings. The planner's prior must never use them."""

from pathlib import Path

import numpy as np
from pydantic import BaseModel

from sgg_ros.arrays import Ints
from sgg_ros.files import reading
from sgg_ros.settings import read_json_as
from sgg_ros.simulation.homes.small_things import FLOOR, PlaceWeights, Weights
from sgg_ros.simulation.homes.stock import stock

CREDIT = "Housekeep (Kant et al., ECCV 2022; yashkant/housekeep, MIT), ranked by Mechanical Turk workers"
_IMPLAUSIBLE_SHARE = 0.5  # a place is ruled out if this share of the people called it implausible
# Housekeep's receptacles that hide what is in them.
_CONTAINERS = {"basket", "bottom_cabinet", "chest", "top_cabinet"}
_APPLIANCES = {"dishwasher", "dryer", "fridge", "microwave", "oven", "washer"}


class _Rankings(BaseModel):
    """`ranks[place][object][person]`: 1 is the best tidy place, -1 the likeliest untidy, 0 implausible."""

    objects: list[str]
    room_receptacles: list[str]
    ranks: list[list[list[int]]]


def weigh_places(folder: Path) -> PlaceWeights:
    path = folder / "human_ranks.json"
    rankings = read_json_as(_Rankings, path)
    with reading(path):
        ranks = np.array(rankings.ranks)
        if ranks.shape[:-1] != (len(rankings.room_receptacles), len(rankings.objects)):
            raise ValueError(
                "ranks needs a row for each of room_receptacles and a column for each of objects"
            )
        columns = {name: rankings.objects.index(name) for name in stock().small_things}
    rooms, offered = {kind.housekeep for kind in stock().rooms.values()}, _offered_places()
    tidy: Weights = {}
    untidy: Weights = {}
    total = closed = unbuilt = 0.0
    for place, row in zip(rankings.room_receptacles, ranks, strict=True):
        room, _, receptacle = place.partition("|")
        for name, column in columns.items() if room in rooms else ():
            votes = row[column]
            if np.mean(votes == 0) >= _IMPLAUSIBLE_SHARE:
                continue
            belongs, strays = _weight(votes), _weight(-votes)
            total += belongs
            if strays and place in offered:
                untidy.setdefault(place, {})[name] = strays
            # The bare floor stands in for a carpet only as a place where things are dropped.
            if belongs and place in offered and receptacle != FLOOR:
                tidy.setdefault(place, {})[name] = belongs
            elif receptacle in _CONTAINERS | _APPLIANCES:
                closed += belongs
            else:
                unbuilt += belongs
    closed, unbuilt = (round(part / (total or 1), 3) for part in (closed, unbuilt))
    return PlaceWeights(source=CREDIT, closed_share=closed, unbuilt_share=unbuilt, tidy=tidy, untidy=untidy)


def _weight(ranks: Ints) -> float:
    """The mean reciprocal of the positive ranks, times their share: single votes are often wild."""
    return round(float(np.sum(1 / ranks[ranks > 0]) / len(ranks) * np.mean(ranks > 0)), 4)


def _offered_places() -> set[str]:
    return {
        f"{kind.housekeep}|{receptacle}"
        for kind in stock().rooms.values()
        for group in kind.groups
        for piece in (*group.row, group.before, group.opposite)
        if piece
        for receptacle in (stock().furniture[piece].receptacle, FLOOR)
        if receptacle
    }
