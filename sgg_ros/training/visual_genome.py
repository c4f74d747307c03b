"""Where things are kept, from the triplet counts of Visual Genome's 150-class subset (training split)."""

import csv
from pathlib import Path

import numpy as np
from pydantic import BaseModel, PositiveInt

from sgg_ros.arrays import Floats
from sgg_ros.files import reading
from sgg_ros.search.priors.habits import SUPPORTS
from sgg_ros.settings import validate
from sgg_ros.training.placement_counts import PlacementCounts, label_of

CREDIT = "Visual Genome (labelled by its crowd workers; Krishna et al., IJCV 2017)"
_RESTING = {"on", "sitting on", "laying on", "lying on", "standing on"}  # its predicates for "on"
# The classes for which "in" means that a thing rests there.
_HOLLOW = {"shelf", "sink", "bed", "chair", "bowl", "basket", "vase", "pot", "cup", "box"}
# Its predicates for things that are close to each other.
_BESIDE = {"near", "and", "at", "against", "behind", "in front of", "above", "over", "under", "between"}
# The things of a home. The rest are outdoors, or parts ("leg on table"), and would distort chance.
_INDOORS = {
    "bag", "banana", "basket", "bed", "bench", "book", "boot", "bottle", "bowl", "box", "cabinet", "cat",
    "chair", "clock", "coat", "counter", "cup", "curtain", "desk", "dog", "flower", "food", "fork", "fruit",
    "glass", "glove", "hat", "jacket", "lamp", "laptop", "orange", "paper", "person", "phone", "pillow",
    "pizza", "plant", "plate", "pot", "screen", "shelf", "shoe", "sink", "table", "toilet", "towel",
    "umbrella", "vase", "vegetable",
}  # fmt: skip
_TABLES = np.isin(SUPPORTS, ["table", "coffee table", "nightstand"])  # the columns that its "table" may mean
_UNNAMED = np.isin(SUPPORTS, ["couch", "floor"])  # the columns that it has no class for


class _Triplet(BaseModel):
    subject: str
    predicate: str
    object: str
    count: PositiveInt


def tally_triplets(folder: Path) -> PlacementCounts:
    path, tally = folder / "triplet_counts_train.csv", PlacementCounts()
    with reading(path), path.open(encoding="utf-8-sig", newline="") as file:
        try:
            rows = list(csv.DictReader(file))
        except csv.Error as error:
            raise ValueError(error) from error
    for row in rows:
        triplet = validate(_Triplet, row, path)
        if {triplet.subject, triplet.object} <= _INDOORS:
            pair = label_of(triplet.subject), label_of(triplet.object)
            if triplet.predicate in _RESTING or (triplet.predicate == "in" and triplet.object in _HOLLOW):
                tally.put(*pair, triplet.count)
            elif triplet.predicate in _BESIDE:
                tally.beside[pair] += triplet.count
    return tally


def refine_supports(counts: Floats, shares: Floats) -> Floats:
    """Fill in what its classes cannot say, from the `shares` that others give. All are (labels, supports).

    Its "table" is any table, and it has no class for a couch or the floor.
    """
    refined = counts.copy()
    tables = shares[:, _TABLES]
    refined[:, _TABLES] = counts[:, _TABLES].sum(axis=1)[:, None] * tables / tables.sum(axis=1)[:, None]
    refined *= shares[:, ~_UNNAMED].sum(axis=1, keepdims=True)
    refined[:, _UNNAMED] = counts.sum(axis=1, keepdims=True) * shares[:, _UNNAMED]
    return refined
