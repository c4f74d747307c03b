"""Furniture goes into a room group by group, each at the first random place where it fits."""

from collections import Counter
from collections.abc import Callable
from random import Random

from sgg_ros.simulation.homes.floor_space import FloorSpace
from sgg_ros.simulation.homes.layout import NoSpace, Plot
from sgg_ros.simulation.homes.stock import Group, Item, stock

_TRIES = 40  # random places for one group; chosen
_ROOM_TRIES = 6  # fresh starts for one room; chosen
_SEAM_M = 0.02  # between pieces in a row; chosen
_SEAT_M = 0.58  # of a table, for each chair; estimate


def furnish(plot: Plot, random: Random) -> FloorSpace:
    for _ in range(_ROOM_TRIES):
        space, draw = FloorSpace(plot), drawing(plot, random)
        wanted = [group for group in plot.rules.groups if random.random() < group.chance]
        if all(add_group(group, space, draw, random) or group.chance < 1 for group in wanted):
            return space
    raise NoSpace


def stand(
    items: list[Item], space: FloorSpace, random: Random, far: list[Item], island: bool = False
) -> bool:
    """Find a wall for items with their backs on the x axis; the `far` ones face them from across the room."""
    half_m = max(abs(x_m) for item in items + far for x_m in item.footprint[::2])
    for _ in range(_TRIES):
        yaw_deg, length_m, depth_m = space.wall(random)
        slack_m = length_m / 2 - half_m
        if island:
            x_m, y_m = random.uniform(-0.5, 0.5), random.uniform(-0.4, 0.4) + items[0].depth_m / 2
        else:
            # Overshooting and clipping puts many things into corners, as people do.
            x_m, y_m = min(max(random.uniform(-1.5, 1.5), -1), 1) * slack_m, depth_m / 2
        placed = [item.moved(x_m, y_m) for item in items] + [item.moved(x_m, -y_m, 180) for item in far]
        if space.add(placed, yaw_deg):
            return True
    return False


def add_group(group: Group, space: FloorSpace, draw: Callable[[str], Item], random: Random) -> bool:
    row = _side_by_side([draw(name) for name in group.row[:: random.choice([1, -1])]])
    items = _with_loads(row, draw)
    if group.before:
        alike, host = draw(group.before), row[0]
        count = min(group.count, int(host.width_m / _SEAT_M))
        away_m = host.depth_m / 2 + group.gap_m + alike.depth_m / 2
        for yaw_deg in (180, 0) if group.island else (180,):
            for seat in range(count):
                x_m = (seat - (count - 1) / 2) * _SEAT_M
                items.append(alike.moved(x_m, away_m).moved(*host.thing.position_m, yaw_deg))
    far = _with_loads(_side_by_side([draw(group.opposite)]), draw) if group.opposite else []
    return stand(items, space, random, far, group.island)


def _side_by_side(items: list[Item]) -> list[Item]:
    row, x_m = [], -sum(item.width_m + _SEAM_M for item in items) / 2
    for item in items:
        row.append(item.moved(x_m + (item.width_m + _SEAM_M) / 2, -item.depth_m / 2))
        x_m += item.width_m + _SEAM_M
    return row


def _with_loads(row: list[Item], draw: Callable[[str], Item]) -> list[Item]:
    items = list(row)
    for item in row:
        if item.piece.carries:
            load, (x_m, y_m) = draw(item.piece.carries), item.thing.position_m
            if load.thing.elevation_m:
                items.append(load.moved(x_m, -load.depth_m / 2))
            else:
                items.append(load.moved(x_m, y_m).changed(rests_on=item.thing.name))
    return items


def drawing(plot: Plot, random: Random) -> Callable[[str], Item]:
    """Draws pieces by name, and gives each a name that is unique in the home."""
    drawn = Counter[str]()

    def draw(piece: str) -> Item:
        drawn[piece] += 1
        number = f" {drawn[piece]}" if drawn[piece] > 1 else ""
        return stock().furniture[piece].draw(f"{plot.room.name}/{piece}{number}", random)

    return draw
