"""Where the package keeps files, and how it writes them."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from platformdirs import user_cache_path

from sgg_ros.errors import InputError

DATA = Path(__file__).parent / "data"


def cache_folder(name: str) -> Path:
    """A folder for what can be made again, under `$XDG_CACHE_HOME/sgg_ros`."""
    folder = user_cache_path("sgg_ros") / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report a missing or malformed file as bad input, by name."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from error


def read_json(path: Path) -> Any:
    with reading(path):
        try:
            return json.loads(path.read_bytes())
        except ValueError as error:
            raise ValueError(f"not JSON: {error}") from error


def write_json(contents: object, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(contents, allow_nan=False) + "\n")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft that takes the place of `path` once it is whole, so a crash keeps the old file."""
    path = path.resolve()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent, prefix=".sgg-ros-") as folder:
            draft = Path(folder) / path.name
            yield draft
            with draft.open("rb") as written:
                os.fsync(written.fileno())
            draft.replace(path)
    except OSError as error:
        raise InputError(f"{path}: cannot write: {error.strerror or error}") from error
