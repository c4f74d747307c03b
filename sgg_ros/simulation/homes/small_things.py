"""Small things go on open surfaces, by weights derived from Housekeep's rankings."""

from collections import Counter
from functools import cache
from random import Random

from pydantic import Field

from sgg_ros.files import DATA
from sgg_ros.settings import Settings, read_json_as
from sgg_ros.simulation.homes.floor_space import FloorSpace
from sgg_ros.simulation.homes.furnishing import stand
from sgg_ros.simulation.homes.stock import Item, stock

FLOOR = "carpet"  # Housekeep's nearest receptacle.
TIDY_SHARE = 0.8  # of the draws, that use Housekeep's ranks for a tidy home; chosen
_REPEAT = 0.3  # Each copy makes the next this much less likely, or homes would fill with vases.
_APART_M = 0.06  # the least gap between things on one top; chosen
_TRIES = 12  # random places for one thing; chosen

Weights = dict[str, dict[str, float]]


class PlaceWeights(Settings):
    """How likely each object is in each `room|receptacle`, in Housekeep's words, if it is plausible there."""

    source: str
    closed_share: float = Field(description="Of the tidy weight, what lay in closed furniture.")
    unbuilt_share: float = Field(description="What lay on open receptacles that homes do not offer.")
    tidy: Weights
    untidy: Weights


@cache
def place_weights() -> PlaceWeights:
    return read_json_as(PlaceWeights, DATA / "home_weights.json")


def scatter(spaces: list[FloorSpace], random: Random) -> None:
    copies = Counter[str]()
    # In a random order, so that no kind of room always has first pick.
    for space in random.sample(spaces, len(spaces)):
        for _ in range(random.randint(2, 4)):
            if name := _add_one(space, draw_weights(random), copies, random):
                copies[name] += 1


def draw_weights(random: Random) -> Weights:
    return place_weights().tidy if random.random() < TIDY_SHARE else place_weights().untidy


def _add_one(space: FloorSpace, weights: Weights, copies: Counter[str], random: Random) -> str | None:
    """The Housekeep object that was added, if any found a place."""
    surfaces = {FLOOR: list[Item]()}
    for item in space.items:
        if item.piece.receptacle:
            surfaces.setdefault(item.piece.receptacle, []).append(item)
    options = {
        (name, receptacle): weight * _REPEAT ** copies[name]
        for receptacle in surfaces
        for name, weight in weights.get(f"{space.plot.rules.housekeep}|{receptacle}", {}).items()
    }
    drawn = random.choices(list(options), list(options.values()), k=_TRIES) if options else []
    for name, receptacle in drawn:
        item = stock().small_things[name].draw(name, random)
        support = None if receptacle == FLOOR else random.choice(surfaces[receptacle])
        if put_down(item, support, space, random):
            return name
    return None


def put_down(item: Item, support: Item | None, space: FloorSpace, random: Random) -> bool:
    """Add an item to the room, on a support or else on the floor by a wall, if there is space."""
    if support is None:
        return stand([item.moved(0, -item.depth_m / 2 - random.uniform(0.05, 0.3))], space, random, [])
    if placed := place_on(support, item, space.items, random):
        space.items.append(placed)
    return placed is not None


def place_on(support: Item, item: Item, around: list[Item], random: Random) -> Item | None:
    """The item, which is at the origin, on a free part of the support's top."""
    top = support.area(*support.piece.top)
    others = [other.footprint for other in around if other.thing.rests_on == support.thing.name]
    for _ in range(_TRIES):
        # Roughly facing the room, as a clock or a laptop would.
        yaw_deg = support.thing.yaw_deg + random.randint(-30, 30)
        x_m, y_m = random.uniform(top.x0_m, top.x1_m), random.uniform(top.y0_m, top.y1_m)
        placed = item.moved(round(x_m, 2), round(y_m, 2), yaw_deg)
        if top.holds(placed.footprint) and not any(map(placed.footprint.grown(_APART_M).overlaps, others)):
            return placed.changed(rests_on=support.thing.name)
    return None
