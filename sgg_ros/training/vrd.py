"""The annotations of Visual Relationship Detection (Lu, Krishna, Bernstein and Fei-Fei, ECCV 2016)."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import BaseModel, NonNegativeInt, RootModel

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.files import read_json
from sgg_ros.settings import validate

CREDIT = "Visual Relationship Detection (Lu, Krishna, Bernstein and Fei-Fei, ECCV 2016)"


@dataclass(frozen=True, eq=False)
class AnnotatedImage:
    """`boxes` is (N, 4): x0, y0, x1, y1. A relation is subject index, predicate, object index."""

    labels: list[str]
    boxes: Floats
    relations: list[tuple[int, str, int]]


class _Thing(BaseModel, frozen=True):
    category: NonNegativeInt
    bbox: tuple[float, float, float, float]  # ymin, ymax, xmin, xmax


class _Triplet(BaseModel):
    subject: _Thing
    predicate: NonNegativeInt
    object: _Thing


def read_vrd(folder: Path, split: str) -> list[AnnotatedImage]:
    labels, predicates = (
        validate(RootModel[list[str]], read_json(folder / name), folder / name).root
        for name in ("objects.json", "predicates.json")
    )
    path = folder / f"annotations_{split}.json"
    images = validate(RootModel[dict[str, list[_Triplet]]], read_json(path), path).root
    try:
        return [_image(triplets, labels, predicates) for triplets in images.values() if triplets]
    except IndexError as error:
        raise InputError(f"{path}: it uses a class that objects.json or predicates.json lacks") from error


def _image(triplets: list[_Triplet], labels: list[str], predicates: list[str]) -> AnnotatedImage:
    things = list(dict.fromkeys(thing for triplet in triplets for thing in (triplet.subject, triplet.object)))
    return AnnotatedImage(
        [labels[thing.category] for thing in things],
        np.array([thing.bbox for thing in things])[:, [2, 0, 3, 1]],
        [(things.index(t.subject), predicates[t.predicate], things.index(t.object)) for t in triplets],
    )
