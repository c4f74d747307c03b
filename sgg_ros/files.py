"""Where the package keeps files, and how it writes them."""

import fcntl
import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from platformdirs import user_cache_path

from sgg_ros.errors import InputError

DATA = Path(__file__).parent / "data"
MAX_JSON_BYTES = 500_000_000  # a limit, so that a wrong file cannot fill the memory
_DRAFTS = ".sgg-ros-"  # the prefix of the hidden folders in which files are written first
_LOCK = "lock"  # the file in such a folder that its writer keeps locked
_OLD = "old"  # the folder through which `replacing_together` moves the old files out
_NEW = "new"  # and the one through which it moves the new files in
_BLOCK_BYTES = 2**20  # small enough to stay in the processor's cache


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


def blocks_of(path: Path) -> Iterator[bytes]:
    """Read a large file piece by piece."""
    with path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            yield block


def sha256_of(path: Path) -> str:
    digest = hashlib.sha256()
    with reading(path):
        for block in blocks_of(path):
            digest.update(block)
    return digest.hexdigest()


def read_json(path: Path, object_hook: Callable[[dict[str, Any]], Any] | None = None) -> Any:
    with reading(path):
        if path.stat().st_size > MAX_JSON_BYTES:
            raise ValueError(f"it is over the limit of {MAX_JSON_BYTES // 10**6} MB")
        if path.is_char_device():  # it may never end
            raise ValueError("not a plain file")
        try:
            return json.loads(path.read_bytes(), object_hook=object_hook)
        except ValueError as error:
            raise ValueError(f"not JSON: {error}") from error


def refuse_newer(contents: Any, newest: int = 1) -> Any:
    """Return `contents` unless its format is newer. Call it first: a newer file may have other keys."""
    version = contents.get("format_version") if isinstance(contents, dict) else None
    if str(version).replace(".", "", 1).isdecimal() and float(str(version)) > newest:
        raise ValueError(f"format_version {version} needs a newer sgg_ros; this reads {newest}")
    return contents


def check_output(path: Path, inputs: Iterable[Path | None]) -> None:
    """Refuse, before the work is done, an output that cannot be written or that is one of the inputs."""
    with reading(path):
        path = _real(path)
        with suppress(FileNotFoundError, NotADirectoryError):
            path.stat()  # it says why a name is unusable: too long, or a loop of links
        if any(_is_same(path, source) for source in inputs if source):
            raise ValueError("this is an input; choose another output")
        if path.exists() and not path.is_file():
            raise ValueError("it exists and is not a plain file")
        if path.exists() and not os.access(path, os.W_OK):
            raise ValueError("it is write-protected")
        folder = next(parent for parent in path.parents if parent.exists())
        if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
            raise ValueError(f"cannot write in {folder}")


def write_json(contents: object, path: Path) -> None:
    text = json.dumps(contents, allow_nan=False) + "\n"
    if len(text) > MAX_JSON_BYTES:  # the last file that can be opened stays
        raise InputError(f"{path}: it would be over the limit of {MAX_JSON_BYTES // 10**6} MB")
    with replacing(path) as draft:
        draft.write_text(text)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft that takes the place of `path` once it is whole, so a crash keeps the old file."""
    path = _real(path)
    with _drafts_in(path.parent, path) as drafts:
        yield drafts / path.name
        _finish(drafts / path.name, path)
        (drafts / path.name).replace(path)


@contextmanager
def replacing_together(folder: Path, dropping: Iterable[str] = ()) -> Iterator[Path]:
    """Yield a folder for drafts of files that belong together. None moves to `folder` until all are whole.

    The old files, and those that `dropping` names, all leave before a new one comes. So a kill never mixes
    the two, and `_complete` brings in the rest of whichever it left.
    """
    with _drafts_in(folder, folder) as drafts:
        yield drafts
        names = sorted(draft.name for draft in drafts.iterdir())
        for name in names:
            if (drafts / name).is_file():
                _finish(drafts / name, folder / name)
        links = {name for name in names if (folder / name).is_symlink()}
        (old := drafts.with_name(_OLD)).mkdir()
        try:
            for name in sorted({*names, *dropping} - links):
                if (folder / name).is_file():
                    (folder / name).replace(old / name)
            new = drafts.replace(drafts.with_name(_NEW))
            for name in names:
                if name in links:  # perhaps to another disk
                    with replacing(folder / name) as there:
                        shutil.copyfile(new / name, there)
                else:
                    (new / name).replace(folder / name)
        finally:
            _complete(drafts.parent)


def _complete(own: Path) -> None:
    """Finish the moves of `replacing_together`, or undo them if they had not reached the new files."""
    for file in (own / (_NEW if (own / _NEW).exists() else _OLD)).glob("*"):
        if not os.path.lexists(path := own.parent / file.name):
            file.replace(path)


@contextmanager
def _drafts_in(folder: Path, output: Path) -> Iterator[Path]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _clear_dead_drafts(folder)
        with TemporaryDirectory(dir=folder, prefix=_DRAFTS) as own, Path(own, "unlocked").open("w") as lock:
            with suppress(OSError):  # where there are no locks, drafts are never cleared
                fcntl.flock(lock, fcntl.LOCK_EX)
                Path(lock.name).rename(Path(own, _LOCK))
            (drafts := Path(own, "drafts")).mkdir()
            try:
                yield drafts
            except InputError as error:  # from a save among the drafts, whose path means nothing to users
                raise InputError(str(error).replace(str(_real(drafts)), str(folder))) from error
    except OSError as error:
        raise InputError(f"{output}: cannot write: {error.strerror or error}") from error


@lru_cache(maxsize=256)  # once a folder, or writing many files would take quadratic time
def _clear_dead_drafts(folder: Path) -> None:
    """Delete the drafts of killed processes, which have lost their locks."""
    for drafts in folder.glob(f"{_DRAFTS}*"):
        with suppress(OSError), (drafts / _LOCK).open("r+") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _complete(drafts)
            shutil.rmtree(drafts)


def _finish(draft: Path, path: Path) -> None:
    with draft.open("r+b", buffering=0) as file:
        # Pillow does not notice a write that a full disk cut short. One more byte does.
        size = file.seek(0, os.SEEK_END)
        file.write(b"\n")
        file.truncate(size)
        os.fsync(file.fileno())
    with suppress(OSError):  # there may be no old file, and only root can give one away
        shutil.copymode(path, draft)
        os.chown(draft, -1, path.stat().st_gid)
        os.chown(draft, path.stat().st_uid, -1)


def _is_same(path: Path, other: Path) -> bool:
    try:
        return path.samefile(other)  # through mounts too, and where the case of a name does not matter
    except OSError:
        return path == _real(other)


def _real(path: Path) -> Path:
    """Resolve links. Unlike `Path.resolve`, this leaves a loop for the next system call to report."""
    return Path(os.path.realpath(path))
