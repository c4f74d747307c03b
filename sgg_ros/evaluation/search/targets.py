"""Which things of a world can be searched for, and a world with only one of a label."""

from functools import cache

from sgg_ros.graph.vocabulary import FURNITURE_SIZE_M, common_name, kind_of
from sgg_ros.simulation.homes.stock import stock
from sgg_ros.simulation.world import Thing, World


@cache
def small_labels() -> tuple[str, ...]:
    """Return the labels of the small things that generated homes stock."""
    return tuple(sorted({piece.label for piece in stock().small_things.values() if piece.label}))


def label_of(thing: Thing) -> str:
    return common_name(thing.label or "")


def small_things(world: World) -> list[Thing]:
    """What can be carried off: the detector knows it, and it is neither furniture nor under anything."""
    fitted = {piece.label for piece in stock().furniture.values()} - set(small_labels())
    supports = {thing.rests_on for thing in world.things if thing.rests_on}
    return [
        thing
        for thing in world.things
        if (usual_m := kind_of(label_of(thing)).size_m)
        and max(thing.size_m or [usual_m]) < FURNITURE_SIZE_M
        and label_of(thing) not in fitted
        and thing.name not in supports
    ]


def without(world: World, label: str, but: Thing | None = None) -> World:
    """Remove the things of a label, except `but`, and whatever rests on them."""
    kept, gone = [], set[str | None]()
    for thing in world.things:
        if (label_of(thing) == label and thing is not but) or (thing.rests_on and thing.rests_on in gone):
            gone.add(thing.name)
        else:
            kept.append(thing)
    return world.model_copy(update={"things": tuple(kept)})
