"""Where the package keeps files, and how it writes them."""

import json
import os
from collections.abc import Iterable, Iterator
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
    with reading(folder):
        folder.mkdir(0o700, parents=True, exist_ok=True)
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


def check_output(path: Path, inputs: Iterable[Path | None]) -> None:
    """Refuse, before the work is done, an output that cannot be written or that is one of the inputs."""
    path = path.resolve()
    if any(path == source.resolve() for source in inputs if source):
        raise InputError(f"{path}: this is an input; choose another output")
    folder = next(parent for parent in path.parents if os.path.exists(parent))  # noqa: PTH110 (never raises)
    if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(f"{path}: cannot write in {folder}")
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: it exists and is not a plain file")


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
