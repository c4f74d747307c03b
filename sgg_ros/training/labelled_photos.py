"""A folder of photos with true boxes: `images/NAME.jpg` and `ground-truth/NAME.txt` (docs/formats.md)."""

import math
from dataclasses import dataclass
from pathlib import Path

from sgg_ros.errors import InputError
from sgg_ros.files import reading
from sgg_ros.graph.vocabulary import plain
from sgg_ros.sensing.images import check_image

MATCH_IOU = 0.5  # from this overlap, a detection has found a true box, as in PASCAL VOC
_MAX_BYTES = 2**20  # of one file of boxes: a stated limit


@dataclass(frozen=True)
class TrueBox:
    """A thing in a photo, with x0, y0, x1, y1 in pixels. One that `is_difficult` counts neither way."""

    label: str
    corners: tuple[float, ...]
    is_difficult: bool = False


@dataclass(frozen=True)
class LabelledPhoto:
    """A photo's file, and the things in it."""

    path: Path
    boxes: tuple[TrueBox, ...]


def read_labelled_photos(folder: Path) -> list[LabelledPhoto]:
    images, truths = (_files(folder / name) for name in ("images", "ground-truth"))
    if lone := images.keys() ^ truths.keys():
        name = min(lone)
        raise InputError(
            f"{(images | truths)[name]}: it has no {'image' if name in truths else 'ground truth'}"
        )
    for image in images.values():
        check_image(image)
    photos = [LabelledPhoto(images[name], _boxes(truths[name])) for name in sorted(images)]
    if not labels_in(photos):
        raise InputError(f"{folder}: it has no labelled box")
    return photos


def labels_in(photos: list[LabelledPhoto]) -> list[str]:
    return sorted({box.label for photo in photos for box in photo.boxes})


def _files(folder: Path) -> dict[str, Path]:
    """By name without the suffix. What file managers leave behind is passed over."""
    files: dict[str, Path] = {}
    with reading(folder):
        for path in sorted(folder.iterdir()):
            is_litter = path.name.startswith(".") or path.name.lower() in ("thumbs.db", "desktop.ini")
            if path.is_file() and not is_litter and files.setdefault(path.stem, path) != path:
                raise ValueError(f"{files[path.stem].name} and {path.name} have the same name")
    return files


def _boxes(file: Path) -> tuple[TrueBox, ...]:
    with reading(file):
        if file.stat().st_size > _MAX_BYTES:
            raise ValueError("it is over the limit of 1 MB")
        lines = enumerate(file.read_text("utf-8-sig").splitlines(), 1)
        return tuple(_box(line.split(), number) for number, line in lines if line.strip())


def _box(words: list[str], line: int) -> TrueBox:
    if is_difficult := words[-1].lower() == "difficult":
        words = words[:-1]
    try:
        x0, y0, x1, y1 = corners = tuple(map(float, words[-4:]))
        if (
            (label := plain(" ".join(words[:-4])))
            and x0 + 1 <= x1
            and y0 + 1 <= y1
            and math.isfinite(sum(corners))
        ):
            return TrueBox(label, corners, is_difficult)
    except ValueError:
        pass
    raise ValueError(f"line {line}: expected a class, and then left, top, right and bottom in pixels")
