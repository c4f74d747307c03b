"""What the commands share: common options, and results on standard output."""

import json
import re
from collections.abc import Iterable
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sgg_ros.text import printable

if TYPE_CHECKING:
    from sgg_ros.perception.settings import PerceptionSettings

# The exit status of each outcome of a search. Any other is 1: nothing was found.
EXIT_STATUS = {"found": 0, "explored": 0, "failed": 3, "canceled": 130}
_PHOTO_SUFFIX = re.compile(r"\.(jpe?g|png|webp|bmp|tiff?|gif|avif|hei[cf])$", re.IGNORECASE)


class DetectorChoice(str, Enum):
    """The values of `--perception`."""

    model = "model"
    oracle = "oracle"


WhichDetector = Annotated[DetectorChoice, typer.Option(help="The real detector, or its quick stand-in.")]
WorldFile = Annotated[Path | None, typer.Option(help="A world file. [default: the apartment]")]
StartSeed = Annotated[int, typer.Option(min=0, help="0 starts at the world's start, others anywhere.")]
NoMap = Annotated[bool, typer.Option("--no-map", help="Start with no map: a simulated lidar draws one.")]
Like = Annotated[
    list[Path] | None,
    typer.Option(metavar="PHOTO", help="A photo of the one thing meant. More may follow it."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
ConfigFile = Annotated[Path | None, typer.Option("--config", help="A YAML file of settings.")]


def perception_settings(config: Path | None) -> "PerceptionSettings":
    """Read perception's settings. Only a file needs the other stages, whose imports are slow."""
    if config is None:
        from sgg_ros.perception.settings import PerceptionSettings

        return PerceptionSettings()
    from sgg_ros.config import load_config

    return load_config(config).perception


def report(as_json: bool, document: object, lines: Iterable[str]) -> None:
    for line in [json.dumps(document)] if as_json else lines:
        print(printable(line))


def is_photo(name: str) -> bool:
    return bool(_PHOTO_SUFFIX.search(name))


def words_and_photos(arguments: list[str] | None, like: list[Path] | None) -> tuple[str, list[Path]]:
    """Sort the arguments into words and photos: `--like *.jpg` leaves all but one file among them."""
    photos = [word for word in arguments or () if like and is_photo(word)]
    words = [word for word in arguments or () if word not in photos]
    return " ".join(words), [*(like or ()), *map(Path, photos)]
