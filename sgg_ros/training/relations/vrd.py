"""The annotations of Visual Relationship Detection (Lu, Krishna, Bernstein and Fei-Fei, ECCV 2016)."""

from pathlib import Path

import numpy as np
from pydantic import BaseModel, NonNegativeInt

from sgg_ros.errors import InputError
from sgg_ros.graph.vocabulary import Term
from sgg_ros.settings import read_json_as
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
    """Read a split. An image with neither a listed size nor a photo is taken to end where its boxes do."""
    labels = read_json_as(list[Term], folder / "objects.json")
    predicates = read_json_as(list[Term], folder / "predicates.json")
    path, metadata = folder / f"annotations_{split}.json", folder / f"{split}_image_metadata.json"
    images = read_json_as(dict[str, list[_Triplet]], path)
    sizes = read_json_as(dict[str, _Size], metadata) if metadata.exists() else {}

    def annotated(name: str, triplets: list[_Triplet]) -> AnnotatedImage:
        things = list(dict.fromkeys(thing for t in triplets for thing in (t.subject, t.object)))
        boxes = np.reshape([thing.bbox for thing in things], (-1, 4))[:, [2, 0, 3, 1]]
        photo, size = folder / f"sg_{split}_images" / name, tuple(boxes[:, 2:].max(axis=0, initial=1))
        if name in sizes:
            size = sizes[name].width, sizes[name].height
        elif photo.exists():
            size = size_of(photo)
        row = {thing: index for index, thing in enumerate(things)}
        relations = [(row[t.subject], predicates[t.predicate], row[t.object]) for t in triplets]
        return AnnotatedImage(name, photo, size, [labels[t.category] for t in things], boxes, relations)

    try:
        return [annotated(name, triplets) for name, triplets in images.items()]
    except IndexError as error:
        raise InputError(f"{path}: it uses a class that objects.json or predicates.json lacks") from error
