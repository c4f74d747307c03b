"""The data sets of relations, by name."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sgg_ros.errors import InputError
from sgg_ros.training import visual_genome
from sgg_ros.training.relations import own_format, vg150, vrd
from sgg_ros.training.relations.annotated import MAX_OBJECTS, AnnotatedImage

VALIDATION = 0.1  # the share of the training split that is held out by default


@dataclass(frozen=True)
class RelationDataSet:
    """How to read one data set of relations, and how it is usually trained on and scored."""

    reader: Callable[[Path, str], list[AnnotatedImage]]
    credit: str
    mirrors: bool = True  # its predicates hold in a mirror, once "left" and "right" are swapped
    pooled: bool = True  # its recall is taken over all relations, and not image by image

    def read(self, folder: Path, split: str) -> list[AnnotatedImage]:
        """Read the `split`, which is train or test."""
        return self.read_with_empty(folder, split)[0]

    def read_with_empty(self, folder: Path, split: str) -> tuple[list[AnnotatedImage], set[str]]:
        """Read a split, and name the images that are left out because nothing in them is labelled."""
        listed = self.reader(folder, split)
        images = [image for image in listed if image.labels]
        for image in images:
            if len(image.labels) > MAX_OBJECTS:
                raise InputError(f"{folder}: {image.name} has more than the limit of {MAX_OBJECTS} objects")
            if not np.isfinite(image.boxes).all():
                raise InputError(f"{folder}: {image.name} has a box that is not finite")
        if not any(s != o for image in images for s, _, o in image.relations):
            raise InputError(f"{folder}: its {split} split holds no relation between two objects")
        return images, {image.name for image in listed if not image.labels}


DATA_SETS = {
    "vrd": RelationDataSet(vrd.read_vrd, vrd.CREDIT),
    "vg150": RelationDataSet(vg150.read_vg150, visual_genome.CREDIT, pooled=False),
    "simulator": RelationDataSet(own_format.read_own, "frames of generated homes"),
    "own": RelationDataSet(own_format.read_own, "the user's own annotations", mirrors=False),
}


def data_set(name: str) -> RelationDataSet:
    if name not in DATA_SETS:
        raise InputError(f"--dataset {name}: relations come from one of {', '.join(DATA_SETS)}")
    return DATA_SETS[name]


def held_out(images: list[AnnotatedImage], share: float) -> tuple[list[AnnotatedImage], list[AnnotatedImage]]:
    """What to train on, and what to validate on: the last images, since neighbours are often alike."""
    first = len(images) - int(share * len(images))
    return images[:first], images[first:]
