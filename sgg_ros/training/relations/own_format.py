"""Scene graphs as `sgg-ros detect --json` prints them: a user's annotations, or a tool's guesses."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.graph.vocabulary import Term
from sgg_ros.settings import read_json_as, written_path
from sgg_ros.training.relations.annotated import AnnotatedImage, Side, size_of

_Pixel = Annotated[float, Field(ge=-1e6, le=1e6)]


class _Entry(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)


class _Object(_Entry):
    id: str
    label: Term
    box: tuple[_Pixel, _Pixel, _Pixel, _Pixel]

    @model_validator(mode="after")
    def _has_corners(self) -> "_Object":
        if self.box[0] > self.box[2] or self.box[1] > self.box[3]:
            raise ValueError("a box is x0, y0, x1, y1: two corners, and not a corner and a size")
        return self


class _Relation(_Entry):
    subject: str
    predicate: Term
    object: str
    score: float = 1.0


class ImageGraph(_Entry):
    """One image's entry in such a file."""

    image: str
    width: Side | None = None
    height: Side | None = None
    objects: list[_Object]
    relations: list[_Relation]

    @model_validator(mode="after")
    def _has_its_objects(self) -> "ImageGraph":
        ids = Counter(thing.id for thing in self.objects)
        for id, count in ids.most_common(1):
            if count > 1:
                raise ValueError(f"two objects have the id {id}")
        if unknown := {end for each in self.relations for end in (each.subject, each.object)} - ids.keys():
            raise ValueError(f"a relation names the id {min(unknown)}, which no object has")
        return self

    @property
    def labels(self) -> list[str]:
        return [thing.label for thing in self.objects]

    @property
    def boxes(self) -> Floats:
        return np.reshape([thing.box for thing in self.objects], (-1, 4))

    @property
    def indexed(self) -> list[tuple[int, str, int]]:
        """The relations, between places in `objects`."""
        index = {thing.id: number for number, thing in enumerate(self.objects)}
        return [(index[each.subject], each.predicate, index[each.object]) for each in self.relations]


def read_graphs(path: Path) -> list[ImageGraph]:
    graphs = read_json_as(list[ImageGraph], path)
    for name, count in Counter(graph.image for graph in graphs).most_common(1):
        if count > 1:
            raise InputError(f"{path}: {name} is listed twice")
    return graphs


def read_own(folder: Path, split: str) -> list[AnnotatedImage]:
    images = []
    for graph in read_graphs(folder / f"{split}.json"):
        path = folder / written_path(graph.image.replace("\\", "/"))
        size = (graph.width, graph.height) if graph.width and graph.height else size_of(path)
        images.append(AnnotatedImage(graph.image, path, size, graph.labels, graph.boxes, graph.indexed))
    return images
