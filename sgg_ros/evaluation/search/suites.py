"""The suites of `sgg-ros eval search`: how a seed becomes a trial (docs/suites.md)."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

from sgg_ros.config import Config
from sgg_ros.errors import InputError
from sgg_ros.evaluation.search.starts import posed
from sgg_ros.evaluation.search.targets import label_of, small_things, without
from sgg_ros.evaluation.search.trial import Trial
from sgg_ros.simulation.homes import generate_home
from sgg_ros.simulation.world import load_world

SUITES = ("homes",)


def draw_trial(suite: str, seed: int, config: Config, worlds: Sequence[Path] = ()) -> Trial:
    """The same arguments give the same trial, in any process."""
    path = worlds[seed % len(worlds)] if worlds else None
    name, world = (path.stem, load_world(path)) if path else (f"home {seed}", generate_home(seed))
    things = small_things(world)
    for index in Random(f"target {seed}").sample(things, len(things)):
        target = label_of(world.things[index])
        if trial := posed(seed, name, without(world, target, [index]), target, config):
            return trial
    raise world.mistake("things", "no small labelled thing is in clear view from anywhere")


def check_suite(suite: str, worlds: Sequence[Path] = ()) -> None:
    if suite not in SUITES:
        raise InputError(f"unknown suite {suite!r}; there are {', '.join(SUITES)}")
    for path in worlds:
        load_world(path)


def describe_suite(suite: str, worlds: Sequence[Path] = ()) -> dict[str, Any]:
    return {"name": suite, "sha256": {p.name: hashlib.sha256(p.read_bytes()).hexdigest() for p in worlds}}
