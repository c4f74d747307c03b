"""The suites of `sgg-ros eval search`: how a seed becomes a trial (docs/suites.md)."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import Any

from sgg_ros.config import Config
from sgg_ros.errors import InputError
from sgg_ros.evaluation.data_sets import data_set, fetched
from sgg_ros.evaluation.search.belongings import BELONGINGS, OF_BELONGINGS, belongings_trial
from sgg_ros.evaluation.search.memories import MOVED_SHARE, after_a_while, remember
from sgg_ros.evaluation.search.starts import trial_with_start
from sgg_ros.evaluation.search.targets import label_of, small_labels, small_things, without
from sgg_ros.evaluation.search.trial import Trial
from sgg_ros.files import DATA, sha256_of
from sgg_ros.simulation.homes import generate_home
from sgg_ros.simulation.homes.moving import moved_anywhere
from sgg_ros.simulation.homes.small_things import place_weights
from sgg_ros.simulation.imports import import_world
from sgg_ros.simulation.imports.office import furnished_office
from sgg_ros.simulation.world import Thing, World, load_world

SUITES = ("homes", "virtualhome", "office", "remembered", "misleading", "absent", *OF_BELONGINGS)
_FETCHED = ("virtualhome", "office")  # Each from the data set of its name.

_apartment = lru_cache(maxsize=4)(import_world)


def draw_trial(suite: str, seed: int, config: Config, worlds: Sequence[Path] = ()) -> Trial:
    """Return a seed's trial, which is the same in any process. `worlds` replace the generated homes."""
    _check_arguments(suite, worlds)
    name, stocked = _world(suite, seed, worlds)
    if suite in OF_BELONGINGS:
        return belongings_trial(suite, seed, name, stocked, config)
    random = Random(f"target {seed}")
    if suite == "absent":
        label = random.choice(small_labels())
        if trial := trial_with_start(seed, name, without(stocked, label), label, config):
            return trial
        raise stocked.mistake("start", "no place within reach fits the robot")

    for target in _targets(stocked, random, label_first=suite == "virtualhome"):
        before = without(stocked, label_of(target), but=target)
        world = _at_the_search(suite, before, target, random)
        if world and (trial := trial_with_start(seed, name, world, label_of(target), config)):
            memory = remember(before, seed, config) if suite == "remembered" else None
            return replace(trial, memory=memory, moved=target not in world.things)
    raise stocked.mistake("things", "none is a small thing with a detector's label that the robot could find")


def check_suite(suite: str, worlds: Sequence[Path] = ()) -> None:
    """Say, before any work is done, what is wrong or has to be fetched."""
    _check_arguments(suite, worlds)
    if suite in _FETCHED:
        fetched(suite)
    for world in map(load_world, worlds):
        if suite not in ("absent", *OF_BELONGINGS) and not small_things(world):
            raise world.mistake("things", "none is a small thing with a detector's label, to search for")


def describe_suite(suite: str, worlds: Sequence[Path] = ()) -> dict[str, Any]:
    """Say, for a run's record, what the suite's trials are made from, and what was left out."""
    _check_arguments(suite, worlds)
    stock = [] if worlds or suite == "virtualhome" else [DATA / "homes.yaml", DATA / "home_weights.json"]
    about: dict[str, Any] = {"name": suite, "sha256": {path.name: sha256_of(path) for path in stock}}
    if suite in OF_BELONGINGS:
        about["sha256"][BELONGINGS.name] = sha256_of(BELONGINGS)
    if worlds:
        about["worlds"] = [{"name": path.name, "sha256": sha256_of(path)} for path in worlds]
    if stock:
        about["left_out"] = place_weights().model_dump(include={"closed_share", "unbuilt_share"})
    if suite in _FETCHED:
        data = fetched(suite)
        about |= {"source": data.url, "sha256": about["sha256"] | data.sha256}
    if suite == "virtualhome":
        apartments = {name: _apartment(data.path / name) for name in data.sha256}
        about["things"] = {name: len(world.things) for name, (world, _) in apartments.items()}
        about["left_out"] = {name: dict(left_out) for name, (_, left_out) in apartments.items()}
    if suite == "remembered":
        about["moved_share"] = MOVED_SHARE
    return about


def _check_arguments(suite: str, worlds: Sequence[Path]) -> None:
    if suite not in SUITES:
        raise InputError(f"unknown suite {suite!r}; there are {', '.join(SUITES)}")
    if worlds and suite in _FETCHED:
        raise InputError(f"the suite {suite} has its own worlds; leave out --suite or --world")


def _world(suite: str, seed: int, worlds: Sequence[Path]) -> tuple[str, World]:
    if worlds:
        path = worlds[seed % len(worlds)]
        return path.stem, load_world(path)
    if suite == "virtualhome":
        names = list(data_set(suite).sha256)
        name = names[seed % len(names)]
        return name.removesuffix("_graph.json"), _apartment(fetched(suite).path / name)[0]
    if suite == "office":
        return f"office {seed}", furnished_office(fetched(suite).path, seed)
    return f"home {seed}", generate_home(seed)


def _targets(world: World, random: Random, label_first: bool) -> list[Thing]:
    """The small things in a random order. With `label_first`, a shelf of books counts as one."""
    things = small_things(world)
    things = random.sample(things, len(things))
    if label_first:
        labels = sorted(set(map(label_of, things)))
        random.shuffle(labels)
        things.sort(key=lambda thing: labels.index(label_of(thing)))
    return things


def _at_the_search(suite: str, world: World, target: Thing, random: Random) -> World | None:
    if suite == "misleading":
        return moved_anywhere(world, target, random)
    return after_a_while(world, random) if suite == "remembered" else world
