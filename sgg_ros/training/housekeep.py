"""The home generator's weights, from Housekeep's rankings. The planner's prior must never use them."""

from pathlib import Path

import numpy as np
from pydantic import BaseModel

from sgg_ros.arrays import Ints
from sgg_ros.files import read_json, reading
from sgg_ros.settings import validate
from sgg_ros.simulation.homes.small_things import FLOOR, PlaceWeights, Weights
from sgg_ros.simulation.homes.stock import stock

CREDIT = "Housekeep (Kant et al., ECCV 2022; yashkant/housekeep, MIT), ranked by Mechanical Turk workers"
_CLOSED = {
    "basket",
    "bottom_cabinet",
    "chest",
    "dishwasher",
    "dryer",
    "fridge",
    "microwave",
    "oven",
    "top_cabinet",
    "washer",
}


class _Rankings(BaseModel):
    """`ranks[place][object][person]`: 1 is the best tidy place, -1 the likeliest untidy, 0 implausible."""

    objects: list[str]
    room_receptacles: list[str]
    ranks: list[list[list[int]]]


def weigh_places(folder: Path) -> PlaceWeights:
    path = folder / "human_ranks.json"
    rankings = validate(_Rankings, read_json(path), path)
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
            belongs, weight = _verdict(row[column])
            if weight and place in offered:
                (tidy if belongs else untidy).setdefault(place, {})[name] = round(weight, 3)
            if belongs:
                total += weight
                closed += weight * (receptacle in _CLOSED)
                unbuilt += weight * (receptacle not in _CLOSED and place not in offered)
    closed, unbuilt = (round(part / (total or 1), 3) for part in (closed, unbuilt))
    return PlaceWeights(source=CREDIT, closed_share=closed, unbuilt_share=unbuilt, tidy=tidy, untidy=untidy)


def _verdict(ranks: Ints) -> tuple[bool, float]:
    """Whether most say it belongs there, and the mean reciprocal rank; 0 if half find it implausible."""
    if np.mean(ranks == 0) >= 0.5:
        return False, 0.0
    belongs = bool(np.mean(ranks > 0) > 0.5)
    agreeing = ranks[ranks > 0] if belongs else -ranks[ranks < 0]
    return belongs, float(np.sum(1 / agreeing) / len(ranks))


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
