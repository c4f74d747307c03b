"""Files that can be made again. Each ends with a checksum, so that a damaged one is never used.

The checksum covers the file's name and its folder's name too, which finds files that were swapped.
"""

import os
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from sgg_ros.errors import InputError
from sgg_ros.files import replacing

_CHECKSUM_BYTES = 4  # the length of a CRC-32


def cached(path: Path, make: Callable[[], bytes]) -> bytes:
    """Return what is stored at `path`, or else make it and store it."""
    if (contents := read_cached(path)) is None:
        write_cached(contents := make(), path)
    return contents


def read_cached(path: Path) -> bytes | None:
    """Return what `write_cached` stored, or None if the file is missing or damaged."""
    with suppress(OSError):
        stored = path.read_bytes()
        if stored[-_CHECKSUM_BYTES:] == _ending(path, contents := stored[:-_CHECKSUM_BYTES]):
            return contents
    return None


def write_cached(contents: bytes, path: Path) -> None:
    """Store `contents` if the disk allows it. If not, they are only made again the next time."""
    with suppress(InputError), replacing(path) as draft:
        draft.write_bytes(contents + _ending(path, contents))


def checksum(blocks: Iterable[bytes]) -> int:
    """Return the CRC-32 of the blocks, one after the other."""
    crc = 0
    for block in blocks:
        crc = zlib.crc32(block, crc)
    return crc


def _ending(path: Path, contents: bytes) -> bytes:
    name = os.fsencode(f"{path.parent.name}/{path.name}")
    return checksum([name, contents]).to_bytes(_CHECKSUM_BYTES, "little")
