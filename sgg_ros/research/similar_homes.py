"""New homes like the user's: VarScene draws rooms after saved graphs, and stock pieces furnish them."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np

from sgg_ros.graph.room_kinds import signs_in
from sgg_ros.graph.vocabulary import ROOMS
from sgg_ros.research.room_data import saved_homes
from sgg_ros.research.room_graph import CABINET, FLOOR, RoomGraph
from sgg_ros.simulation.homes import assemble
from sgg_ros.simulation.homes.floor_space import FloorSpace
from sgg_ros.simulation.homes.furnishing import add_group, drawing
from sgg_ros.simulation.homes.layout import NoSpace, Plot, lay_out
from sgg_ros.simulation.homes.small_things import put_down
from sgg_ros.simulation.homes.stock import Group, Item, Piece, stock
from sgg_ros.simulation.world import World

MAX_ROOMS = 12  # in a new home
_TABLE = "dining table"
_CHAIR = "chair"
_LAYOUTS = 3  # floor plans tried; the one that leaves out the fewest things is kept
_BETA = 0.25  # VarScene's weight on its priors; at 1, toilets turn up in bedrooms


def home_like(rooms: Sequence[RoomGraph], random: Random) -> tuple[World, Counter[str]]:
    """A home with these rooms, and the labels of what it has no model or no space for."""
    rooms = random.sample(rooms, min(len(rooms), MAX_ROOMS))
    kinds = list(stock().rooms)
    plan = sorted(((_kind(room), room) for room in rooms), key=lambda entry: kinds.index(entry[0]))
    # A room needs a door, so a lone one gets a hall.
    if len(plan) == 1 or not stock().rooms[plan[0][0]].shared:
        plan.insert(0, ("hall", RoomGraph((), ())))
    homes = list[tuple[World, Counter[str]]]()
    while len(homes) < _LAYOUTS:
        try:
            plots, doors = lay_out([kind for kind, _ in plan], random, anywhere=True)
        except NoSpace:
            continue
        furnished = [_furnish(plot, room, random) for plot, (_, room) in zip(plots, plan, strict=True)]
        left_out = Counter(label for _, labels in furnished for label in labels)
        homes.append((assemble([space for space, _ in furnished], doors, random), left_out))
    return min(homes, key=lambda home: home[1].total())


def _kind(room: RoomGraph) -> str:
    """Name the room by the signs that fusion uses, or else by its number of chairs."""
    signs = dict(zip(ROOMS, signs_in(room.labels).tolist(), strict=True))
    signs = {kind: signs[kind] for kind in ("kitchen", "living room", "bedroom", "bathroom")}
    if max(signs.values()) >= 1:
        return max(signs, key=signs.__getitem__)
    return "dining room" if room.labels.count(_CHAIR) > 2 else "study"


def _furnish(plot: Plot, room: RoomGraph, random: Random) -> tuple[FloorSpace, list[str]]:
    space, draw, supports = FloorSpace(plot), drawing(plot, random), room.supports
    small = {piece.label for piece in stock().small_things.values()}
    on_floor = {node for node, (_, under) in supports.items() if room.labels[under] == FLOOR}
    loads = Counter(under for _, under in supports.values())
    pieces = {
        node: max(names, key=_area_m2) if loads[node] > 1 else random.choice(names)
        for node in room.things
        if (names := _pieces(room.labels[node], plot))
        and (room.labels[node] not in small or node in on_floor or node not in supports)
    }
    items: dict[int, Item] = {}
    # A TV or a microwave comes with what it stands on.
    stands = {
        supports[node][1]: node
        for node, name in pieces.items()
        if stock().furniture[name].carries
        and room.labels[node] != CABINET
        and node in supports
        and room.labels[supports[node][1]] == CABINET
    }
    # The largest first, while there is space for them.
    for node in sorted(pieces, key=lambda node: (room.labels[node] == _CHAIR, -_area_m2(pieces[node]))):
        if node in items or node in stands:
            continue
        seats = [other for other in _seats(room, node) if other not in items]
        smallest = min(_pieces(room.labels[node], plot), key=_area_m2)
        attempts = (pieces[node], len(seats)), (smallest, len(seats)), (smallest, 0)
        for piece, count in dict.fromkeys(attempts):
            first = len(space.items)
            if add_group(_group(piece, count), space, draw, random):
                placed = space.items[first:]
                chairs = [item for item in placed[1:] if item.piece.label == _CHAIR]
                items |= {node: placed[0], **dict(zip(seats, chairs, strict=False))}
                break
    items |= {stand: items[node] for stand, node in stands.items() if node in items}

    left_out = [room.labels[node] for node in pieces if node not in items]
    for node in room.things:
        if node not in pieces and not _put(room.labels[node], supports.get(node), items, space, random):
            left_out.append(room.labels[node])
    return space, left_out


def _pieces(label: str, plot: Plot) -> list[str]:
    """The furniture that can stand for a label: that of this kind of room, if it has any."""
    furniture = stock().furniture
    carried = {piece.carries for piece in furniture.values()}
    names = [name for name, piece in furniture.items() if name not in carried and label == _label_of(piece)]
    usual = {name for group in plot.rules.groups for name in (*group.row, group.before, group.opposite)}
    return [name for name in names if name in usual] or names


def _label_of(piece: Piece) -> str | None:
    """Return what the robot's graph would call the piece."""
    load = stock().furniture[piece.carries].label if piece.carries else None
    return piece.label or load or (CABINET if piece.receptacle else None)


def _area_m2(piece: str) -> float:
    return math.prod(map(float, stock().furniture[piece].models[0]["size_m"][:2]))


def _seats(room: RoomGraph, node: int) -> list[int]:
    return [
        other for other in room.beside(node) if (room.labels[node], room.labels[other]) == (_TABLE, _CHAIR)
    ]


def _group(piece: str, seats: int) -> Group:
    """Group a piece with its chairs. Four or more go round a table, as many on each side."""
    if not seats or piece == "coffee table":
        return Group(row=(piece,))
    chair = "office chair" if piece == "desk" else "dining chair"
    return Group(row=(piece,), before=chair, count=seats // 2 if seats > 3 else seats, island=seats > 3)


def _put(
    label: str, rests: tuple[str, int] | None, items: dict[int, Item], space: FloorSpace, random: Random
) -> bool:
    """Put a small thing on its support, or on another if that is missing or full, or else on the floor."""
    names = [name for name, piece in stock().small_things.items() if piece.label == label]
    if not names:
        return False
    item = stock().small_things[name := random.choice(names)].draw(name, random)
    tops = [top for top in space.items if top.piece.receptacle and rests]
    random.shuffle(tops)
    tops.sort(key=lambda top: not rests or top is not items.get(rests[1]))
    return any(put_down(item, top, space, random) for top in [*tops, None])


def generate_home_like(graphs: Sequence[Path], seed: int) -> tuple[World, Counter[str]]:
    """A home with a new room for each room of one of the graphs, and the labels of what was left out."""
    homes = saved_homes(graphs)
    from sgg_ros.research.varscene import train_varscene, tune_by_mmd  # torch, once the graphs have passed

    rooms, random = [[room] for home in homes for room in home], Random(seed)
    model = train_varscene(rooms, 0, _BETA)
    tune_by_mmd(model, rooms, 0)
    return home_like(model.like(random.choice(homes), np.random.default_rng(seed)), random)
