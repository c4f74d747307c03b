"""An image with its true scene graph."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from PIL import ExifTags
from pydantic import Field

from sgg_ros.arrays import Floats
from sgg_ros.perception.relations.model import Regions
from sgg_ros.sensing.images import opened

MAX_OBJECTS = 500  # a network reads every pair
Side = Annotated[int, Field(ge=1, le=20_000)]


@dataclass(frozen=True, eq=False)
class AnnotatedImage:
    """An image's labelled boxes, and the relations between them."""

    name: str
    path: Path  # no file needs to be there until pixels are asked for
    size: tuple[float, float]  # width and height
    labels: list[str]
    boxes: Floats  # (N, 4): x0, y0, x1, y1
    relations: list[tuple[int, str, int]]  # subject's index, predicate, object's index
    features: Floats | None = None

    @property
    def regions(self) -> Regions:
        return Regions(self.labels, self.boxes, self.size, self.features)

    @property
    def triplets(self) -> list[tuple[str, str, str]]:
        return [(self.labels[s], predicate, self.labels[o]) for s, predicate, o in self.relations]


def count_triplets(images: list[AnnotatedImage]) -> Counter[tuple[str, str, str]]:
    return Counter(triplet for image in images for triplet in image.triplets)


def count_predicates(images: list[AnnotatedImage]) -> dict[str, int]:
    return dict(sorted(Counter(name for image in images for _, name, _ in image.relations).items()))


def labels_in(images: list[AnnotatedImage]) -> list[str]:
    return sorted({label for image in images for label in image.labels})


def size_of(photo: Path) -> tuple[int, int]:
    """Return a photo's upright width and height, from its header alone."""
    with opened(photo) as image:
        is_sideways = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        return (image.height, image.width) if is_sideways else image.size
