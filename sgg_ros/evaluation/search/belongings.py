"""The trials about people's own things, which a photo shows or a word names (docs/suites.md)."""

from dataclasses import replace
from functools import cache
from random import Random
from typing import Any

from sgg_ros.config import Config
from sgg_ros.evaluation.search.starts import trial_with_start
from sgg_ros.evaluation.search.targets import without
from sgg_ros.evaluation.search.trial import Trial
from sgg_ros.files import DATA
from sgg_ros.settings import Settings, read_yaml
from sgg_ros.simulation.homes.moving import moved_by_habit
from sgg_ros.simulation.snapshot import snapshot
from sgg_ros.simulation.world import Thing, World

BY_EXAMPLE = ("lookalikes", "classless")  # the suites whose trials have a photo
OF_BELONGINGS = (*BY_EXAMPLE, "words")  # with the suite that only names its things
BELONGINGS = DATA / "belongings.yaml"
_OF_A_CLASS = 4  # the most things of the target's label in a trial
_TRIES = 20  # to place them so that the target can be seen


class _Belongings(Settings):
    lookalikes: dict[str, tuple[dict[str, Any], ...]]
    classless: dict[str, dict[str, Any]]


def belongings_trial(suite: str, seed: int, name: str, home: World, config: Config) -> Trial:
    """Draw a trial, with the labels in turn. The photo shows the first thing of that label in its world."""
    random, stocked = Random(f"belongings {seed}"), _belongings()
    kinds = stocked.lookalikes if suite == "lookalikes" else {k: (v,) for k, v in stocked.classless.items()}
    label = list(kinds)[seed % len(kinds)]
    drawn = random.sample(kinds[label], min(len(kinds[label]), _OF_A_CLASS))
    things = [Thing(label=label, position_m=(0, 0), **keys) for keys in drawn]
    for _ in range(_TRIES):
        world: World | None = without(home, label)
        for thing in things:
            world = world and moved_by_habit(world, thing, random)
        if world and (trial := trial_with_start(seed, name, world, label, config)):
            photo = snapshot(things[0], Random(f"photo {seed}")) if suite in BY_EXAMPLE else None
            return replace(trial, photo=photo)
    raise home.mistake("things", f"there is no place for {len(things)} of {label!r} that the robot could see")


@cache
def _belongings() -> _Belongings:
    return read_yaml(_Belongings, BELONGINGS)
