"""Where things are kept, from 3DSSG's scene graphs of scanned rooms."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import permutations
from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field

from sgg_ros.arrays import Floats
from sgg_ros.search.priors.habits import ROOMS
from sgg_ros.settings import read_json_as
from sgg_ros.training.placement_counts import PlacementCounts, label_of

CREDIT = "3DSSG (labelled by Wald, Dhamo, Navab and Tombari, CVPR 2020; no licence stated)"
SCANS = "relationships_validation.json"
_WORTH = 1 / 3  # of one sighting, since 3RScan scans a room about three times
# 3DSSG's classes for the room's shell, and those that do not say what a thing is.
_NO_KIND = {"wall", "ceiling", "shower wall", "shower floor", "item", "object", "objects", "clutter"}
RESTING = ("standing on", "lying on", "supported by")  # 3DSSG's predicates for "on"
INSIDE = ("standing in", "lying in")  # and for "in"
# The classes from which the inference of room kinds starts.
_SIGNS = {
    "kitchen": {"stove", "oven", "refrigerator", "kitchen counter", "kitchen cabinet"},
    "dining room": {"dining table", "dining chair"},
    "living room": {"sofa", "couch", "tv stand"},
    "bedroom": {"bed", "nightstand", "bedside table"},
    "bathroom": {"toilet", "bathtub", "shower", "bath cabinet", "washing machine"},
    "office": {"desk", "computer desk", "monitor", "printer"},
    "hall": {"shoe rack", "stair"},
}


class _Part(BaseModel):
    """A part of a scan, as the file has it: nine objects and the relations among them."""

    scan: str
    objects: dict[int, str]
    relationships: list[tuple[int, int, int, str]]


class _File(BaseModel):
    scans: list[_Part] = Field(min_length=1)


@dataclass
class Scan:
    """One scan of a room: its objects' classes by id, and its relations as 3DSSG lists them."""

    objects: dict[int, str] = field(default_factory=dict)
    relations: set[tuple[int, int, int, str]] = field(default_factory=set)

    @property
    def named(self) -> dict[int, str]:
        """The floor, and the objects whose class says what they are."""
        return {key: name for key, name in self.objects.items() if name not in _NO_KIND}


def read_scans(folder: Path) -> list[Scan]:
    scans = defaultdict[str, Scan](Scan)
    for part in read_json_as(_File, folder / SCANS).scans:
        scans[part.scan].objects |= part.objects
        scans[part.scan].relations.update(part.relationships)
    return list(scans.values())


def tally_scans(folder: Path) -> PlacementCounts:
    scans, tally = read_scans(folder), PlacementCounts()
    for scan in scans:
        _count_relations(tally, {key: label_of(name) for key, name in scan.named.items()}, scan.relations)
    _count_rooms(tally, [set(scan.named.values()) - {"floor"} for scan in scans])
    return tally


def _count_relations(
    tally: PlacementCounts, labels: dict[int, str], relations: set[tuple[int, int, int, str]]
) -> None:
    close, resting_on = set(), defaultdict(set)
    for subject, target, _, predicate in relations:
        if subject not in labels or target not in labels or labels[subject] == "floor":
            continue
        if predicate == "close by" and labels[target] != "floor":
            close |= {(subject, target), (target, subject)}
        elif predicate in RESTING or (predicate in INSIDE and labels[target] == "shelf"):
            resting_on[target].add(subject)
    for support, things in sorted(resting_on.items()):
        for thing in things:
            tally.put(labels[thing], labels[support], _WORTH)
        if labels[support] != "floor":
            close.update(permutations(things, 2))
    for thing, other in close:
        tally.beside[labels[thing], labels[other]] += _WORTH / 2


def _count_rooms(tally: PlacementCounts, scans: list[set[str]]) -> None:
    names = sorted(set().union(*scans))
    if not names:
        return
    seen = np.array([[name in scan for name in names] for scan in scans], dtype=float)
    signs = np.array([[name in _SIGNS[room] for room in ROOMS] for name in names], dtype=float)
    for name, rates, sightings in zip(names, _rates(seen, signs), seen.sum(axis=0), strict=True):
        for room, rate in zip(ROOMS, rates, strict=True):
            tally.rooms[label_of(name), room] += _WORTH * sightings * rate / rates.sum()


def _rates(seen: Floats, signs: Floats) -> Floats:
    """(classes, rooms): how often a room of each kind holds each class, from `seen` (scans, classes).

    EM for probabilistic latent semantic analysis (Hofmann 1999): a scan is a mixture of kinds, since many are
    open-plan. A scan with signs mixes only the kinds that they stand for.
    """
    mixture = seen @ signs
    mixture[~mixture.any(axis=1)] = 1.0
    classes = signs + ~signs.any(axis=1, keepdims=True) + 0.01
    for _ in range(10):
        blame = mixture[:, None, :] * classes
        blame *= seen[..., None] / blame.sum(axis=2, keepdims=True)
        mixture, counts = blame.sum(axis=1) + 1e-9, blame.sum(axis=0) + 1e-9
        mixture /= mixture.sum(axis=1, keepdims=True)
        classes = counts / counts.sum(axis=0)
    # Five more scans of each kind, so that a kind with few does not claim all that they happen to hold.
    return np.asarray(counts / (mixture.sum(axis=0) + 5))
