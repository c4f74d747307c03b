"""The planner's placement counts, from ProcTHOR's databases."""

from pathlib import Path

from pydantic import BaseModel, RootModel

from sgg_ros.files import read_json
from sgg_ros.search.priors.placements import PlacementCounts
from sgg_ros.settings import validate

CREDIT = "ProcTHOR (Deitke et al., NeurIPS 2022; allenai/procthor, Apache-2.0)"
_ROOMS = {
    "inKitchens": "kitchen",
    "inLivingRooms": "living room",
    "inBedrooms": "bedroom",
    "inBathrooms": "bathroom",
}


class _Placed(BaseModel):
    count: int


class _Rooms(BaseModel):
    inKitchens: dict[str, float | None]
    inLivingRooms: dict[str, float | None]
    inBedrooms: dict[str, float | None]
    inBathrooms: dict[str, float | None]


def count_placements(folder: Path) -> PlacementCounts:
    path = folder / "receptacles.json"
    on: dict[str, dict[str, float]] = {}
    for furniture, things in validate(
        RootModel[dict[str, dict[str, _Placed]]], read_json(path), path
    ).root.items():
        for thing, placed in things.items():
            on.setdefault(thing, {})[furniture] = placed.count
    path = folder / "placement-annotations.json"
    rooms: dict[str, dict[str, float]] = {}
    for room, weights in validate(_Rooms, read_json(path), path):
        for thing, weight in weights.items():
            if weight:
                rooms.setdefault(thing, {})[_ROOMS[room]] = weight
    return PlacementCounts(source=CREDIT, on=on, rooms=rooms)
