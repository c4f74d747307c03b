"""The messages of a ROS 2 bag, one at a time, with no ROS installed."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import Any

from rosbags.rosbag2 import Reader
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore

from sgg_ros.errors import InputError
from sgg_ros.sensing.recordings.bag_salvage import Serialised, has_log, salvage, unpacked

STORAGE_SUFFIXES = (".mcap", ".db3", ".mcap.zstd", ".db3.zstd")
_Wanted = Callable[[str, str], bool]
Faults = list[tuple[Path, Exception]]
_log = logging.getLogger(__name__)


def read_messages(
    path: Path, wanted: _Wanted, faults: Faults, warn: bool = True
) -> Iterator[tuple[str, str, Any]]:
    """Topic, type and message, for the topics and types that are `wanted`.

    Damage ends its file early, and is added to `faults`.
    """
    has_messages = False
    for part, messages in _parts(path, wanted, faults):
        try:
            for topic, kind, data in messages:
                has_messages = True
                try:
                    message = _types().deserialize_cdr(unpacked(data), kind)
                except SerdeError:
                    if warn:
                        _log.warning("left out a damaged message on %s", topic)
                else:
                    yield topic, kind, message
        except Exception as error:  # SQLite, zstd, lz4 and struct each have their own
            faults.append((part, error))
    for part, fault in faults[::-1]:
        cause = " ".join(str(fault).split()).rstrip(".")
        if not has_messages:
            raise InputError(f"{part}: not a readable ROS 2 bag: {cause}")
        if warn:
            _log.warning("%s: %s; used what is whole", part, cause)


def _parts(path: Path, wanted: _Wanted, faults: Faults) -> Iterable[tuple[Path, Iterator[Serialised]]]:
    """The messages of the whole bag or, if it was not closed and has no metadata, of each of its files."""
    files = [path] if path.is_file() else _storage_files(path)
    if (path / "metadata.yaml").exists() and not any(map(has_log, files)):
        try:
            return [(path, _indexed(_opened(path), wanted))]
        except Exception as error:
            if not files or "missing" in str(error):  # any other loss shows when the files are read
                faults.append((path, error))
    if len({re.sub(r"(_\d+)?\.\w+(\.zstd)?$", "", file.name) for file in files}) > 1:
        raise InputError(f"{path}: several bags; name one of {', '.join(file.name for file in files)}")
    return ((file, _of_file(file, wanted)) for file in files)


def _of_file(path: Path, wanted: _Wanted) -> Iterator[Serialised]:
    if not has_log(path):
        with suppress(Exception):  # `salvage` will meet the cause
            return _indexed(_opened(path), wanted)
    return (message for message in salvage(path) if wanted(*message[:2]))


def _storage_files(folder: Path) -> list[Path]:
    """The bag's files in order. A compressed copy beside its original may be unfinished, and is left out."""
    names = {file.name for file in folder.glob("[!.]*") if file.name.endswith(STORAGE_SUFFIXES)}
    names -= {f"{name}.zstd" for name in names}
    return [folder / name for name in sorted(names, key=lambda name: (len(name.removesuffix(".zstd")), name))]


def _opened(path: Path) -> Reader:
    reader = Reader(path)
    reader.open()
    return reader


def _indexed(reader: Reader, wanted: _Wanted) -> Iterator[Serialised]:
    with closing(reader):
        # To rosbags, no connections means all.
        if connections := [each for each in reader.connections if wanted(each.topic, each.msgtype)]:
            for connection, _, data in reader.messages(connections):
                yield connection.topic, connection.msgtype, data


@cache
def _types() -> Typestore:
    """The message types. The few that are read are the same in every distribution."""
    return get_typestore(Stores.ROS2_JAZZY)
