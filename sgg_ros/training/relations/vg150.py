"""Visual Genome's 150-class subset, in the files of Xu, Zhu, Choy and Fei-Fei (CVPR 2017)."""

from pathlib import Path

import numpy as np
from pydantic import BaseModel

from sgg_ros.files import reading
from sgg_ros.graph.vocabulary import Term
from sgg_ros.settings import read_json_as
from sgg_ros.training.relations.annotated import AnnotatedImage, Side

_SPLITS = {"train": 0, "test": 2}  # their codes in the HDF5 file
_DAMAGED = {1592, 1722, 4616, 4617}  # listed in image_data.json, but left out of the HDF5 file
_LONGEST_PX = 1024  # the file's boxes are for images scaled to this longer side
_BY_IMAGE = "img_to_first_box", "img_to_last_box", "img_to_first_rel", "img_to_last_rel"  # HDF5 keys


class _Names(BaseModel):
    idx_to_label: dict[int, Term]
    idx_to_predicate: dict[int, Term]


class _Image(BaseModel):
    image_id: int
    width: Side
    height: Side


def read_vg150(folder: Path, split: str) -> list[AnnotatedImage]:
    """Read a split. As is usual, images without a relation are left out."""
    import h5py

    variant = "-with-attri" if (folder / "VG-SGG-with-attri.h5").exists() else ""
    path, dicts = folder / f"VG-SGG{variant}.h5", folder / f"VG-SGG-dicts{variant}.json"
    with reading(path), path.open("rb") as opened, h5py.File(opened) as file:
        keys = "split", "labels", f"boxes_{_LONGEST_PX}", "relationships", "predicates", *_BY_IMAGE
        if missing := [key for key in keys if key not in file]:
            raise ValueError(f"it lacks {missing[0]!r}")
        splits, labels, boxes, pairs, predicates, *by_image = (file[key][:] for key in keys)
    names, listing = read_json_as(_Names, dicts), folder / "image_data.json"
    listed = read_json_as(list[_Image], listing)
    images = [image for image in listed if image.image_id not in _DAMAGED]

    def annotated(image: _Image, first: int, last: int, start: int, end: int) -> AnnotatedImage:
        scale = max(image.width, image.height) / _LONGEST_PX
        centres, sides = np.hsplit(boxes[first : last + 1] * scale, 2)
        ends, kinds = pairs[start : end + 1] - first, predicates[start : end + 1, 0].tolist()
        if not ((ends >= 0) & (ends < len(sides))).all():
            raise ValueError(f"a relation of image {image.image_id} joins boxes of another image")
        return AnnotatedImage(
            f"{image.image_id}.jpg",
            folder / f"VG_100K/{image.image_id}.jpg",
            (image.width, image.height),
            [names.idx_to_label[label] for label in labels[first : last + 1, 0].tolist()],
            np.hstack([centres - sides / 2, centres + sides / 2]),
            [(s, names.idx_to_predicate[p], o) for (s, o), p in zip(ends.tolist(), kinds, strict=True)],
        )

    with reading(path):
        if len(images) != len(splits):
            raise ValueError(f"it has {len(splits)} images, but {listing.name} has {len(images)}")
        spans = np.column_stack(by_image)
        chosen = np.flatnonzero((splits == _SPLITS[split]) & (spans >= 0).all(axis=1))
        try:
            return [annotated(images[index], *spans[index].tolist()) for index in chosen]
        except LookupError as error:
            raise ValueError(f"it does not match {dicts.name}: {error}") from error
