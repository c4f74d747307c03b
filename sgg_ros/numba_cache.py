"""Numba's cache of compiled loops, with a checksum on each file.

Numba trusts its files: a damaged one ends in a traceback, or runs as machine code. It has no public hook for
a check, so this module extends its own classes.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile

from sgg_ros.cache import read_cached, write_cached


class CheckedCache(FunctionCache):  # type: ignore[misc]
    """The cache of one loop. A damaged file counts as missing, so the loop is compiled again."""

    def __init__(self, loop: Callable[..., Any]) -> None:
        super().__init__(loop)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """Numba stops reading a file at the end of its own data, so the checksum is not in its way."""

    def _load_index(self) -> Any:
        return super()._load_index() if read_cached(Path(self._index_path)) else {}

    def _load_data(self, name: str) -> Any:
        return super()._load_data(name) if read_cached(Path(self._data_path(name))) else None

    @contextmanager
    def _open_for_write(self, filepath: str) -> Iterator[BytesIO]:
        yield (file := BytesIO())
        write_cached(file.getvalue(), Path(filepath))
