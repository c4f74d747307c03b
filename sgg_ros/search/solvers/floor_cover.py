"""The fewest stops from which a look around sees most of the floor plan."""

import numpy as np

from sgg_ros.arrays import Ints, Mask
from sgg_ros.search.pomdp.problem import Decision
from sgg_ros.search.pomdp.routes import ONWARD, count_bits
from sgg_ros.search.viewpoints.lattice import Look

_SHARE = 0.95  # of the visible floor plan, that the stops must see
_TABLE_M = 0.8  # the height at which it is sampled
_MOST_POINTS = 8000  # samples, which bounds the time in a large building


def floor_cover(decision: Decision, range_m: float, barred: Mask) -> Ints:
    """Positions, none of them `barred`. Greedy, since the exact answer is a set cover; then pruned."""
    places, open_ = decision.visibility.places, np.tile(~barred[:, None], len(decision.lattice.yaws_rad))
    cells = np.flatnonzero((~places.is_solid | places.is_furnished) & decision.allowed)
    cells = cells[:: 1 + len(cells) // _MOST_POINTS]
    points_m = np.column_stack(
        [places.centres_m[cells], np.full(len(cells), min(_TABLE_M, decision.profile.camera_height_m / 1.5))]
    )
    shows = np.bitwise_or.reduce(
        decision.visibility.shows(points_m, np.full(len(cells), range_m), None, open_), axis=1
    )

    def seen(positions: list[int] | Mask) -> int:
        return int(count_bits(np.bitwise_or.reduce(shows[positions])[None])[0])

    wanted, stops, unseen = _SHARE * seen(~barred), list[int](), np.bitwise_or.reduce(shows)
    while seen(stops) < wanted:
        stops.append(int(count_bits(shows & unseen).argmax()))
        unseen &= ~shows[stops[-1]]
    for stop in stops.copy():
        if seen(others := [other for other in stops if other != stop]) >= wanted:
            stops = others
    return np.array(stops, np.int64)


def look_around(decision: Decision, position: int) -> list[Look]:
    """Drive there, and turn one way until the picture has been all around."""
    headings = len(decision.lattice.yaws_rad)
    arrival_rad = decision.poses((Look(position, ONWARD),))[0].yaw_rad
    first = round(arrival_rad / decision.lattice.yaws_rad[1])
    steps = np.linspace(0, headings - 2, 4)[1:].round().astype(int).tolist()
    return [Look(position, (first + step) % headings) for step in steps]
