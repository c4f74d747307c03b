"""A bag's files read from the front, up to the damage. rosbags needs the index, which is written last."""

import shutil
import sqlite3
import struct
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from io import BytesIO
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Any

import lz4.frame

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Serialised = tuple[str, str, bytes]  # topic, type and message

_MCAP_MAGIC = b"\x89MCAP0\r\n"
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_RECORD = struct.Struct("<BQ")  # the opcode and length before each MCAP record
_SCHEMA = 3  # opcodes, from MCAP's specification
_CHANNEL = 4
_MESSAGE = 5
_CHUNK = 6
_DATA_END = 15
_MAX_RECORD_BYTES = 2**30  # a longer record is taken for damage
# By MCAP's name for a chunk's compression.
_UNPACKERS: dict[str, Callable[[BytesIO], Any]] = {
    "": lambda raw: raw,
    "zstd": zstd.open,
    "lz4": lz4.frame.open,
}


def salvage(path: Path) -> Iterator[Serialised]:
    """The file's messages up to the damage, at which its library's own exception is raised."""
    if path.suffix == ".zstd":
        with zstd.open(path) as packed, NamedTemporaryFile(suffix=Path(path.stem).suffix) as plain:
            shutil.copyfileobj(packed, plain)
            plain.flush()
            yield from salvage(Path(plain.name))
    else:
        yield from _sqlite_messages(path) if path.suffix == ".db3" else _mcap_messages(path)


def unpacked(message: bytes) -> bytes:
    """Decompress a message if it is compressed, which rosbags cannot tell without metadata.yaml."""
    return zstd.decompress(message) if message.startswith(_ZSTD_MAGIC) else message


def has_log(path: Path) -> bool:
    """Whether a database's last messages are still in its write-ahead log."""
    return Path(f"{path}-wal").exists()


def _sqlite_messages(path: Path) -> Iterator[Serialised]:
    # Either way, SQLite neither repairs the user's files nor adds its own.
    options = "mode=ro&vfs=unix-none" if has_log(path) else "immutable=1"
    uri = f"{path.resolve().as_uri()}?{options}"
    with closing(sqlite3.connect(uri, uri=True, check_same_thread=False)) as db:
        db.execute("PRAGMA writable_schema = ON")  # accept fewer pages than the header counts
        db.execute("PRAGMA locking_mode = EXCLUSIVE")  # read the log without a file of shared memory
        yield from db.execute(
            "SELECT name, type, data FROM messages CROSS JOIN topics ON topics.id = topic_id"
            " ORDER BY messages.id"
        )


def _mcap_messages(path: Path) -> Iterator[Serialised]:
    kinds: dict[bytes, str] = {}
    channels: dict[bytes, tuple[str, str]] = {}
    with path.open("rb") as file:
        if file.read(len(_MCAP_MAGIC)) != _MCAP_MAGIC:
            raise ValueError("it does not start as an MCAP file does")
        for code, record in _records(file):
            if code == _SCHEMA:
                kinds[record[:2]] = _text(record, 2)
            elif code == _CHANNEL:
                channels[record[:2]] = _text(record, 4), kinds.get(record[2:4], "")
            elif code == _MESSAGE:
                yield *channels[record[:2]], record[22:]
            elif code == _DATA_END:
                return
    raise EOFError("it is cut short")


def _records(stream: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """The opcode and contents of each record, including those in chunks, even in a torn chunk."""
    while len(head := stream.read(_RECORD.size)) == _RECORD.size:
        code, size = _RECORD.unpack(head)
        if not code or size > _MAX_RECORD_BYTES:  # zeros, where the disk never got the data
            raise EOFError("it is cut short")
        record = stream.read(size)
        if code == _CHUNK:
            packing = _text(record, 28)
            yield from _records(_UNPACKERS[packing](BytesIO(record[40 + len(packing) :])))
        elif len(record) == size:
            yield code, record


def _text(record: bytes, at: int) -> str:
    length = int.from_bytes(record[at : at + 4], "little")
    return record[at + 4 : at + 4 + length].decode()
