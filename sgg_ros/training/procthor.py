"""Where things are kept, from ProcTHOR's databases."""

from itertools import permutations
from pathlib import Path

from pydantic import BaseModel, Field, NonNegativeFloat, PositiveInt

from sgg_ros.settings import read_json_as
from sgg_ros.training.placement_counts import CAP, PlacementCounts, label_of

CREDIT = "ProcTHOR (Deitke et al., NeurIPS 2022; allenai/procthor, Apache-2.0)"
_USUAL = 2.0  # a room's weight is 0 (never), 1 (sometimes) or 2 (usually)
_COUNTS_PER_WEIGHT = CAP / _USUAL  # the weights are its authors' rules, not a sample
# Its side tables stand in every room, and only those in bedrooms are nightstands.
_SIDE_TABLE = {
    "kitchen": "table",
    "living room": "coffee table",
    "bedroom": "nightstand",
    "bathroom": "cabinet",
}
# A kind of room that ProcTHOR lacks: the two that it resembles, and the receptacle that marks it.
_RELATED = {
    "dining room": ("kitchen", "living room", "DiningTable"),
    "office": ("living room", "bedroom", "Desk"),
    "hall": ("living room", "bedroom", "Floor"),
}


class _Placed(BaseModel):
    count: PositiveInt
    p: float = Field(gt=0)  # per receptacle


class _Annotations(BaseModel):
    inKitchens: dict[str, NonNegativeFloat | None]
    inLivingRooms: dict[str, NonNegativeFloat | None]
    inBedrooms: dict[str, NonNegativeFloat | None]
    inBathrooms: dict[str, NonNegativeFloat | None]
    onFloor: dict[str, bool | None]
    isPickupable: dict[str, bool | None]

    def rooms(self, thing: str) -> dict[str, float]:
        columns = {
            "kitchen": self.inKitchens,
            "living room": self.inLivingRooms,
            "bedroom": self.inBedrooms,
            "bathroom": self.inBathrooms,
        }
        return {room: column.get(thing) or 0.0 for room, column in columns.items()}


def tally_procthor(folder: Path) -> tuple[PlacementCounts, set[str]]:
    """The counts, and the labels of small things."""
    receptacles = read_json_as(dict[str, dict[str, _Placed]], folder / "receptacles.json")
    notes = read_json_as(_Annotations, folder / "placement-annotations.json")

    tally = PlacementCounts()
    for things in receptacles.values():
        for (thing, placed), (other, beside) in permutations(things.items(), 2):
            tally.beside[label_of(thing), label_of(other)] += placed.count * beside.p / 2
    for thing, on_floor in notes.onFloor.items():
        on = {name: float(row[thing].count) for name, row in receptacles.items() if thing in row}
        rooms = notes.rooms(thing)
        is_furniture = not on and not notes.isPickupable.get(thing)
        if on_floor:
            # The floor is allowed but never counted: give it as much as all receptacles together.
            on["Floor"] = max(sum(on.values()), CAP / 2)
        for receptacle, count in on.items():
            if receptacle == "SideTable" and any(rooms.values()):
                for room, weight in rooms.items():
                    share = weight / sum(rooms.values())
                    tally.put(label_of(thing), label_of(_SIDE_TABLE[room]), count * share)
            else:
                tally.put(label_of(thing), label_of(receptacle), count)
        for room, (first, second, mark) in _RELATED.items():
            if is_furniture or not on:
                rooms[room] = 2 * _USUAL if thing == mark else min(rooms[first], rooms[second]) / 2
            else:
                rooms[room] = (rooms[first] + rooms[second]) / 2 * on.get(mark, 0.0) / max(on.values())
        for room, weight in rooms.items():
            if weight:
                tally.rooms[label_of(thing), room] += _COUNTS_PER_WEIGHT * weight
    return tally, {label_of(thing) for thing, small in notes.isPickupable.items() if small}
