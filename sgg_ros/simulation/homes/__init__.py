"""Furnished homes, made from a seed."""

from random import Random

from sgg_ros.simulation.homes.floor_space import FloorSpace
from sgg_ros.simulation.homes.furnishing import furnish
from sgg_ros.simulation.homes.layout import NoSpace, draw_kinds, lay_out
from sgg_ros.simulation.homes.small_things import scatter
from sgg_ros.simulation.world import FORMAT_VERSION, Door, Start, World


def generate_home(seed: int) -> World:
    """4 to 10 furnished rooms that the default robot can reach. The same seed gives the same home."""
    random = Random(seed)
    # Drawn once, or large homes, which run out of space more often, would be rare.
    room_count = random.randint(4, 10)
    while True:
        try:
            return _draw_home(room_count, random)
        except NoSpace:
            continue


def _draw_home(room_count: int, random: Random) -> World:
    plots, doors = lay_out(draw_kinds(room_count, random), random)
    spaces = [furnish(plot, random) for plot in plots]
    scatter(spaces, random)
    return assemble(spaces, doors, random)


def assemble(spaces: list[FloorSpace], doors: list[Door], random: Random) -> World:
    return World(
        format_version=FORMAT_VERSION,
        start=_start(random.choice(spaces), random),
        rooms=tuple(space.plot.room for space in spaces),
        doors=tuple(doors),
        things=tuple(item.thing for space in spaces for item in space.items),
    )


def _start(space: FloorSpace, random: Random) -> Start:
    x_m, y_m = random.choice(space.reachable_m(space.solids).round(2).tolist())
    return Start(position_m=(x_m, y_m), yaw_deg=random.randrange(-180, 180))
