"""A map as Nav2's map_server reads it: a YAML file that names an image."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import yaml
from PIL import Image
from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from sgg_ros.arrays import Floats, Ints, Mask
from sgg_ros.errors import naming
from sgg_ros.files import replacing_together
from sgg_ros.sensing.images import opened
from sgg_ros.sensing.occupancy import (
    FREE,
    MAX_RESOLUTION_M,
    MIN_RESOLUTION_M,
    OCCUPIED,
    UNKNOWN,
    OccupancyMap,
    check_cell_count,
)
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.settings import read_yaml, written_path

SAVED_UNKNOWN = 205  # the grey that Nav2's map saver writes for unknown cells

_Share = Annotated[float, Field(ge=0, le=1)]


class _MapFile(BaseModel):
    """The keys of a map's YAML file. Others are ignored, as in Nav2, since mapping tools add their own."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    image: str = Field(min_length=1)
    resolution: float = Field(ge=MIN_RESOLUTION_M, le=MAX_RESOLUTION_M)
    origin: list[float] = Field(min_length=3, max_length=3)
    negate: bool
    occupied_thresh: _Share
    free_thresh: _Share
    mode: Literal["trinary", "scale", "raw"] = "trinary"

    @model_validator(mode="before")
    @classmethod
    def _refuse_other_documents(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            raise ValueError("not a map's YAML file, with keys such as image and resolution")
        return values

    @field_validator("mode", mode="before")
    @classmethod
    def _ignore_case(cls, mode: Any) -> Any:
        return mode.lower() if isinstance(mode, str) else mode


def read_map(path: Path) -> OccupancyMap:
    """Read a map. Cells that Nav2 would grade between the thresholds (modes scale and raw) are OCCUPIED."""
    file = read_yaml(_MapFile, path)
    with naming(f"{path}: image"):
        grey, opaque = _read_grey(path.parent / written_path(file.image))
    # An image's first row is its top; a map's is its bottom.
    cells = np.ascontiguousarray(_classify(grey, opaque, file)[::-1])
    with naming(path):
        return OccupancyMap(cells, file.resolution, Pose2D(*file.origin)).checked()


def map_image(path: Path) -> Path:
    """The image that a map's YAML file names."""
    return path.parent / written_path(read_yaml(_MapFile, path).image)


def write_map(occupancy: OccupancyMap, path: Path) -> None:
    """Write a map and its image, in the greys of Nav2's saver, so that unknown cells stay unknown."""
    grey = np.select([occupancy.free, occupancy.cells == OCCUPIED], [254, 0], SAVED_UNKNOWN).astype(np.uint8)
    image, origin = path.with_suffix(".pgm"), occupancy.origin
    file = _MapFile(
        image=os.fsencode(image.name).decode(errors="replace"),
        resolution=occupancy.resolution_m,
        origin=[origin.x_m, origin.y_m, origin.yaw_rad],
        negate=False,
        occupied_thresh=0.65,
        free_thresh=0.196,
    )
    with replacing_together(path.parent) as drafts:
        Image.fromarray(grey[::-1]).save(drafts / image.name)
        text = yaml.safe_dump(file.model_dump() | {"negate": 0}, default_flow_style=None)
        (drafts / path.name).write_text(text)


def _read_grey(path: Path) -> tuple[Floats, Mask]:
    """(H, W) means of the colours, from 0 to 255, and where the image is opaque."""
    with opened(path) as image:
        check_cell_count(*image.size)
        if image.mode.startswith("I"):  # Pillow would clip 16-bit grey, not scale it
            return np.asarray(image, np.float32) / 257, np.ones((image.height, image.width), bool)
        rgba = np.asarray(image.convert("RGBA"))
    return rgba[..., :3].mean(axis=-1, dtype=np.float32), rgba[..., 3] == 255


def _classify(grey: Floats, opaque: Mask, file: _MapFile) -> Ints:
    if file.mode == "raw":
        percent = np.rint(grey)
        unknown, free = percent > 100, percent <= 100 * file.free_thresh
    else:
        occupancy = (grey if file.negate else 255 - grey) / 255
        occupied = occupancy >= file.occupied_thresh
        free = (occupancy <= file.free_thresh) & ~occupied
        # Nav2 reads its own saver's unknown as free at the `free_thresh: 0.25` that the saver writes.
        saved_unknown = np.rint(255 - grey if file.negate else grey) == SAVED_UNKNOWN
        unknown = ~opaque
        # A scale map says unknown by transparency, if its format has any, and then every grey is a grade.
        if file.mode == "trinary" or opaque.all():
            unknown |= saved_unknown
        if file.mode == "trinary":
            unknown |= ~free & ~occupied
    return np.select([unknown, free], [np.int8(UNKNOWN), np.int8(FREE)], np.int8(OCCUPIED))
