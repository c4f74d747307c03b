"""The messages of a ROS 2 bag, one at a time, with no ROS installed."""

import logging
import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from rosbags.rosbag2 import Reader
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore

from sgg_ros.errors import InputError

STORAGE_SUFFIXES = (".mcap", ".db3")
_log = logging.getLogger(__name__)


def read_messages(
    path: Path, wanted: Callable[[str, str], bool], warn: bool = True
) -> Iterator[tuple[str, str, Any]]:
    """Topic, type and message, for the topics and types that are `wanted`. Damage ends its file early."""
    for part in _parts(path):
        count = 0
        try:
            with Reader(part) as reader:
                connections = [c for c in reader.connections if wanted(c.topic, c.msgtype)]
                # To rosbags, no connections means all.
                for connection, _, data in reader.messages(connections) if connections else ():
                    count += 1
                    try:
                        message = _types().deserialize_cdr(data, connection.msgtype)
                    except SerdeError:
                        if warn:
                            _log.warning("left out a damaged message on %s", connection.topic)
                    else:
                        yield connection.topic, connection.msgtype, message
        except Exception as error:  # SQLite, zstd, lz4 and struct each have their own
            cause = " ".join(str(error).split())
            if not count:
                hint = "; if it was cut short, run `mcap recover`" if "end magic" in cause else ""
                raise InputError(f"{part}: not a readable ROS 2 bag: {cause.rstrip('.')}{hint}") from error
            if warn:
                _log.warning("%s: left out all after message %d: %s", part, count, cause)


def _parts(path: Path) -> list[Path]:
    """A recorder that was killed leaves no metadata.yaml, but its files can be read one by one."""
    if path.is_file() or (path / "metadata.yaml").exists():
        return [path]
    files = [file for file in path.iterdir() if file.suffix in STORAGE_SUFFIXES and file.name[0] != "."]
    if len({re.sub(r"_\d+$", "", file.stem) for file in files}) > 1:
        raise InputError(f"{path}: several bags; name one of {', '.join(sorted(f.name for f in files))}")
    return sorted(files, key=lambda file: (len(file.name), file.name))


@cache
def _types() -> Typestore:
    """The few types that are read are the same in every distribution."""
    return get_typestore(Stores.ROS2_JAZZY)
