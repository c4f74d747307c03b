"""The annotations of Visual Relationship Detection (Lu, Krishna, Bernstein and Fei-Fei, ECCV 2016)."""

from pathlib import Path

import numpy as np
from pydantic import BaseModel, NonNegativeInt, RootModel

from sgg_ros.errors import InputError
from sgg_ros.files import read_json
from sgg_ros.graph.vocabulary import Term
from sgg_ros.settings import validate
from sgg_ros.training.relations.annotated import AnnotatedImage, Side, size_of

CREDIT = "Visual Relationship Detection (Lu, Krishna, Bernstein and Fei-Fei, ECCV 2016)"


class _Thing(BaseModel, frozen=True):
    category: NonNegativeInt
    bbox: tuple[float, float, float, float]  # ymin, ymax, xmin, xmax


class _Triplet(BaseModel):
    subject: _Thing
    predicate: NonNegativeInt
    object: _Thing


class _Size(BaseModel):
    width: Side
    height: Side


def read_vrd(folder: Path, split: str) -> list[AnnotatedImage]:
    """An image with neither a listed size nor a photo is taken to end where its boxes do."""
    labels, predicates = (
        validate(RootModel[list[Term]], read_json(folder / name), folder / name).root
        for name in ("objects.json", "predicates.json")
    )
    path, metadata = folder / f"annotations_{split}.json", folder / f"{split}_image_metadata.json"
    images = validate(RootModel[dict[str, list[_Triplet]]], read_json(path), path).root
    sizes = validate(RootModel[dict[str, _Size]], read_json(metadata) if metadata.exists() else {}, metadata)

    def annotated(name: str, triplets: list[_Triplet]) -> AnnotatedImage:
        things = list(dict.fromkeys(thing for t in triplets for thing in (t.subject, t.object)))
        boxes = np.reshape([thing.bbox for thing in things], (-1, 4))[:, [2, 0, 3, 1]]
        photo, size = folder / f"sg_{split}_images" / name, tuple(boxes[:, 2:].max(axis=0, initial=1))
        if name in sizes.root:
            size = sizes.root[name].width, sizes.root[name].height
        elif photo.exists():
            size = size_of(photo)
        return AnnotatedImage(
            name,
            photo,
            size,
            [labels[thing.category] for thing in things],
            boxes,
            [(things.index(t.subject), predicates[t.predicate], things.index(t.object)) for t in triplets],
        )

    try:
        return [annotated(name, triplets) for name, triplets in images.items()]
    except IndexError as error:
        raise InputError(f"{path}: it uses a class that objects.json or predicates.json lacks") from error
