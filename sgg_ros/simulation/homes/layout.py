"""The floor plan: rooms are added one by one, each against a room that it opens off."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations, product
from random import Random

from sgg_ros.simulation.homes.rectangle import Rectangle
from sgg_ros.simulation.homes.stock import RoomKind, stock
from sgg_ros.simulation.world import Door, Room

_MODULE_M = 0.3  # Sides are multiples of it, so that walls often line up.
_JAMB_M = 0.25  # the least wall on each side of a door; chosen
_DOOR_WALL_M = 1.45  # The least shared wall that takes a door and its jambs.
_SECOND_DOOR_CHANCE = 0.6  # that two shared rooms side by side get a door; chosen
_UNUSUAL_RANK = 6  # Far behind the usual ways in.


class NoSpace(Exception):
    """A room, or something it must have, does not fit: draw another home."""


@dataclass(frozen=True, eq=False)
class Plot:
    """A room while the home is made."""

    kind: str
    room: Room
    outline: Rectangle
    doors: list[Door] = field(default_factory=list)

    @property
    def rules(self) -> RoomKind:
        return stock().rooms[self.kind]


def lay_out(kinds: list[str], random: Random, anywhere: bool = False) -> tuple[list[Plot], list[Door]]:
    """Place the rooms and doors. With `anywhere`, a room may open off any other, whatever its kind."""
    plots, doors = list[Plot](), list[Door]()
    for kind, name in zip(kinds, room_names(kinds), strict=True):
        outline, host = _site(stock().rooms[kind], plots, anywhere, random)
        plots.append(Plot(kind, _decorated(name, stock().rooms[kind], outline, random), outline))
        if host:
            doors.append(_join(host, plots[-1], random))
    # Loops, so that there is more than one way round.
    for a, b in combinations([plot for plot in plots if plot.rules.shared], 2):
        apart = not set(a.doors) & set(b.doors) and a.outline.shared_edge_m(b.outline) >= _DOOR_WALL_M
        if apart and random.random() < _SECOND_DOOR_CHANCE:
            doors.append(_join(a, b, random))
    return plots, doors


def room_names(kinds: list[str]) -> list[str]:
    """A name for each room: its kind, with a number if the kind is repeated."""
    return [
        kind if kinds.count(kind) == 1 else f"{kind} {kinds[: index + 1].count(kind)}"
        for index, kind in enumerate(kinds)
    ]


def draw_kinds(room_count: int, random: Random) -> list[str]:
    """Draw the rooms' kinds, in the order in which they are built."""
    kinds = ["living room", "kitchen", "bedroom", "bathroom"]
    if room_count >= 6 or (room_count == 5 and random.random() < 0.5):
        kinds.append("hall")
    more = ["dining room", "study", "bedroom", "bedroom"] + ["bathroom", "bedroom"] * (room_count >= 8)
    kinds += random.sample(more, room_count - len(kinds))
    return sorted(kinds, key=list(stock().rooms).index)


def _site(
    rules: RoomKind, plots: list[Plot], anywhere: bool, random: Random
) -> tuple[Rectangle, Plot | None]:
    """A snug place for a new room, and the room it is entered from."""
    width_m, length_m = (
        round(random.uniform(*range_m) / _MODULE_M) * _MODULE_M for range_m in (rules.width_m, rules.length_m)
    )
    if not plots:
        return Rectangle(0, 0, *random.choice([(width_m, length_m), (length_m, width_m)])), None
    hosts = [plot for plot in plots if anywhere or plot.kind in rules.opens_off]
    sites = [
        (outline, host)
        for host, size_m in product(hosts, [(width_m, length_m), (length_m, width_m)])
        for outline in _beside(host.outline, size_m, plots)
        if outline.shared_edge_m(host.outline) >= _DOOR_WALL_M
        and not any(outline.overlaps(plot.outline) for plot in plots)
    ]
    if not sites:
        raise NoSpace

    def merit(site: tuple[Rectangle, Plot]) -> float:
        snugness = sum(site[0].shared_edge_m(plot.outline) for plot in plots) / (width_m + length_m)
        rank = rules.opens_off.index(site[1].kind) if site[1].kind in rules.opens_off else _UNUSUAL_RANK
        return snugness - 0.4 * rank + random.uniform(0, 0.3)

    return max(sites, key=merit)


def _beside(host: Rectangle, size_m: tuple[float, float], plots: list[Plot]) -> Iterator[Rectangle]:
    """Outlines against a side of the host, with one end in line with a wall that is already there."""
    dx, dy = size_m
    xs = sorted({round(x - back, 3) for plot in plots for x in plot.outline[::2] for back in (0, dx)})
    ys = sorted({round(y - back, 3) for plot in plots for y in plot.outline[1::2] for back in (0, dy)})
    for x, y in [*product(xs, (host.y0_m - dy, host.y1_m)), *product((host.x0_m - dx, host.x1_m), ys)]:
        yield Rectangle(x, y, x + dx, y + dy)


def _decorated(name: str, rules: RoomKind, outline: Rectangle, random: Random) -> Room:
    floor = random.choice(rules.floors)
    return Room(
        name=name,
        corners_m=outline.corners_m,
        floor=floor,
        floor_color=random.choice(stock().floor_colors[floor]),
        wall_color=random.choice(stock().wall_colors),
    )


def _join(a: Plot, b: Plot, random: Random) -> Door:
    wall = a.outline.common(b.outline)
    length_m = max(wall.size_m)
    widths_m = [0.9, 1.0, 1.2, 1.4] if a.rules.shared and b.rules.shared else [0.9]
    width_m = random.choice([width_m for width_m in widths_m if width_m + 2 * _JAMB_M < length_m])
    # Mostly near a corner, which leaves the wall to the furniture.
    spare_m = length_m - width_m - 2 * _JAMB_M
    along_m = round(_JAMB_M + width_m / 2 + random.betavariate(0.4, 0.4) * spare_m, 1)
    x_m, y_m = (
        round(low + along_m * side / length_m, 3) for low, side in zip(wall[:2], wall.size_m, strict=True)
    )
    door = Door(position_m=(x_m, y_m), width_m=width_m)
    a.doors.append(door)
    b.doors.append(door)
    return door
