"""Carrying a small thing to another place, in a generated home or in any other world."""

from itertools import compress
from random import Random

import numpy as np

from sgg_ros.graph.vocabulary import common_name
from sgg_ros.simulation.homes.rectangle import Rectangle
from sgg_ros.simulation.homes.small_things import FLOOR, draw_weights, place_on
from sgg_ros.simulation.homes.stock import Item, Piece, stock
from sgg_ros.simulation.world import Room, Thing, World

Place = tuple[Room, Item | None]  # The top of a piece of furniture, or else the room's floor.

_TRIES = 30  # random places for one thing; chosen
_TOPS_M = (0.3, 1.3)  # the lowest and highest top of a plain box that things are put on; chosen
_CLEAR_M = 1.0  # of doors and of the start


def moved_anywhere(world: World, thing: Thing, random: Random) -> World | None:
    """The world with the thing on any other top, all being as likely; None if there is no space."""
    places = _places(world, thing)
    tops = [place for place in places if place[1]]
    return moved_to(world, thing, random.choices(tops or places, k=_TRIES) if places else [], random)


def moved_by_habit(world: World, thing: Thing, random: Random) -> World | None:
    """The world with the thing where the generator might also have put it."""
    places = _places(world, thing)
    if not any(chances := _chances(thing, places, random)):
        return moved_anywhere(world, thing, random)
    return moved_to(world, thing, random.choices(places, chances, k=_TRIES), random)


def unlikeliest_tops(world: World, thing: Thing, random: Random) -> list[Place]:
    """The other tops, from the one on which the generator would least often put the thing."""
    tops = [place for place in _places(world, thing) if place[1]]
    random.shuffle(tops)
    return [tops[index] for index in np.argsort(_chances(thing, tops, random), kind="stable")]


def _chances(thing: Thing, places: list[Place], random: Random) -> list[float]:
    weights, label = draw_weights(random), common_name(thing.label or "")
    alike = [name for name, piece in stock().small_things.items() if piece.label == label]
    name = next((name for name in alike if _has_model(stock().small_things[name], thing)), "".join(alike[:1]))
    kinds = [(room.name, item.piece.receptacle if item else FLOOR) for room, item in places]
    return [
        sum(weights.get(f"{word}|{receptacle}", {}).get(name, 0) for word in _housekeep_rooms(room))
        / kinds.count((room, receptacle))
        for room, receptacle in kinds
    ]


def _housekeep_rooms(name: str) -> list[str]:
    kind = stock().rooms.get(name.rstrip("0123456789 "))
    return [kind.housekeep] if kind else sorted({kind.housekeep for kind in stock().rooms.values()})


def _has_model(piece: Piece, thing: Thing) -> bool:
    return any(keys["model"] == thing.model for keys in piece.models)


def _item(thing: Thing) -> Item:
    """The thing with its piece, which a world file does not give, but its name and model tell."""
    pieces = {name: piece for name, piece in stock().furniture.items() if _has_model(piece, thing)}
    called = (thing.name or "").rpartition("/")[2].rstrip("0123456789 ")
    if pieces:
        return Item(pieces.get(called) or next(iter(pieces.values())), thing)
    width_m, depth_m, height_m = thing.size_m or (0, 0, 0)
    # Of a shape, only the first box is taken for its top, and only if it is the whole top.
    level = not thing.boxes_m or np.allclose(thing.boxes_m[0][3:], (width_m, depth_m, height_m))
    is_top = _TOPS_M[0] <= height_m + (thing.elevation_m or 0) <= _TOPS_M[1] and min(width_m, depth_m) >= 0.3
    is_plain = not (thing.model or thing.rests_on) and level
    return Item(Piece(models=(), receptacle="table" if is_top and is_plain else None), thing)


def _places(world: World, thing: Thing) -> list[Place]:
    """All places but the one where the thing is."""
    tops = [item for item in map(_item, world.things) if item.piece.receptacle and item.thing is not thing]
    tops = [item for item in tops if not (thing.rests_on and item.thing.name == thing.rests_on)]
    places, positions_m = list[Place](), np.reshape([item.thing.position_m for item in tops], (-1, 2))
    for room in world.rooms:
        places += [(room, item) for item in compress(tops, room.contains(positions_m))]
        if thing.rests_on or not room.contains(np.array(thing.position_m)):
            places.append((room, None))
    return places


def moved_to(world: World, thing: Thing, places: list[Place], random: Random) -> World | None:
    """The world with the thing in the first of these places that has space."""
    others = [other for other in world.things if other is not thing]
    unknown = Piece(models=())
    items = [Item(unknown, other) for other in others]
    item = Item(unknown, thing).changed(position_m=(0, 0), yaw_deg=0, elevation_m=None, rests_on=None)
    for room, top in places:
        if top:
            named = top.changed(name=top.thing.name or f"top at {top.thing.position_m}")
            placed = place_on(named, item, items, random)
        else:
            placed = _place_by_a_wall(room, item, items, world, random)
        if placed:
            things = [named.thing if top and other is top.thing else other for other in others]
            return world.model_copy(update={"things": (*things, placed.thing)})
    return None


def _place_by_a_wall(room: Room, item: Item, others: list[Item], world: World, random: Random) -> Item | None:
    kept_clear = [door.position_m for door in world.doors] + [world.start.position_m]
    taken = [
        *(other.footprint.grown(0.05 if other.thing.size_m else _CLEAR_M) for other in others),
        *(Rectangle(*wall_m) for wall_m in world.walls_m),
        *(Rectangle.at(position_m).grown(_CLEAR_M) for position_m in kept_clear),
    ]
    for _ in range(_TRIES):
        start_m, end_m = random.choice(room.edges_m)
        yaw_deg = round(float(np.degrees(np.arctan2(*(start_m - end_m)[::-1]))))
        x_m, y_m = (start_m + random.random() * (end_m - start_m)).tolist()
        placed = item.moved(0, -item.depth_m / 2 - random.uniform(0.11, 0.36)).moved(x_m, y_m, yaw_deg)
        indoors = room.contains(np.array(placed.footprint.grown(0.06).corners_m)).all()
        if indoors and not any(map(placed.footprint.grown(0.01).overlaps, taken)):
            return placed
    return None
