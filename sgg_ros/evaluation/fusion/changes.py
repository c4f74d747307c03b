"""A second walk after small things were taken away or put elsewhere."""

from dataclasses import replace

import numpy as np

from sgg_ros.evaluation.fusion.scores import stands_for
from sgg_ros.evaluation.fusion.walk import TrueThing, Walk
from sgg_ros.fusion import Fusion
from sgg_ros.graph.vocabulary import kind_of
from sgg_ros.simulation.world import World

LOOKS = 3  # the graph must have followed a change by this clear look at its place
_PAUSE_S = 1.0  # between the two walks


def rearranged(world: World, seed: int) -> World:
    """A third of the small things move into the places of another third, which are gone. Ids stay."""
    things = list(world.things)
    supports = {thing.rests_on for thing in things} - {None}
    small = [
        index
        for index, thing in enumerate(things)
        if thing.label
        and thing.rests_on
        and thing.name not in supports
        and not kind_of(thing.label).is_furniture
    ]
    moved, gone, _ = np.array_split(np.random.default_rng(seed).permutation(small), 3)
    for one, other in zip(moved.tolist(), gone.tolist(), strict=False):
        place = things[other].model_dump(include={"position_m", "rests_on", "elevation_m"})
        # An unlabelled speck holds each place in the list.
        speck = things[one].model_copy(
            update={"label": None, "model": None, "parts": (), "size_m": (0.001,) * 3}
        )
        things[one], things[other] = speck, things[one].model_copy(update=place | {"name": None})
    return world.model_copy(update={"things": tuple(things)})


def corrections(
    fusion: Fusion, before: Walk, after: Walk, places_in_view: list[set[int]]
) -> dict[str, list[bool]]:
    """For each change that got LOOKS clear looks, whether the graph had followed it by the last of them.

    `fusion` has taken in `before`. `places_in_view` is what would have been in clear view on the second
    walk, had nothing changed.
    """
    left = [t for t in _only_in(before.truth, after.truth) if _is_listed(fusion, t)]
    arrived = [t for t in _only_in(after.truth, before.truth) if not _is_listed(fusion, t)]
    start_s = before.views[-1].graph.stamp_s + _PAUSE_S
    looks = dict.fromkeys([*left, *arrived], 0)
    followed: dict[str, list[bool]] = {"left": [], "arrived": []}
    for view, old_ids, new_ids in zip(after.views, places_in_view, after.in_clear_view, strict=True):
        fusion.update(replace(view, graph=replace(view.graph, stamp_s=view.graph.stamp_s + start_s)))
        for change, things, in_view in ("left", left, old_ids), ("arrived", arrived, new_ids):
            for thing in (thing for thing in things if thing.id in in_view):
                looks[thing] += 1
                if looks[thing] == LOOKS:
                    followed[change].append(_is_listed(fusion, thing) == (change == "arrived"))
    return followed


def _only_in(truth: list[TrueThing], other: list[TrueThing]) -> list[TrueThing]:
    return [t for t in truth if not any(t.label == o.label and o.gap_m(t.centre_m) < 0.4 for o in other)]


def _is_listed(fusion: Fusion, thing: TrueThing) -> bool:
    return any(stands_for(node, thing) for node in fusion.graph().objects)
