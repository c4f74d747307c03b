"""The Python libraries that the package needs. Standard library only, since any of them may be missing."""

import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from sgg_ros.errors import InputError

GROUPS = ("robot", "workstation")  # the files in data/requirements
_REQUIREMENTS = Path(__file__).parent / "data/requirements"
_MODULES = {"opencv-python-headless": "cv2", "pillow": "PIL", "pyyaml": "yaml"}  # where names differ


@dataclass(frozen=True)
class Library:
    """One requirement: its name on PyPI, and the oldest version that works."""

    name: str
    oldest: str

    @property
    def module(self) -> str:
        return _MODULES.get(self.name, self.name.replace("-", "_"))

    def accepts(self, version: str) -> bool:
        return _release(version) >= _release(self.oldest)


def _release(version: str) -> tuple[int, ...]:
    """(2, 5, 0) for 2.5.0a0+nv24.08."""
    return tuple(map(int, re.findall(r"\d+", version)[:3]))


def libraries(group: str) -> list[Library]:
    """Return the libraries of a group, but for those that only some versions of Python need."""
    text = (_REQUIREMENTS / f"{group}.txt").read_text()
    requirements = re.findall(r"^([\w-]+)(?:\[\w+\])?>=([\w.]+)[^;\n]*$", text, re.MULTILINE)
    return [Library(name, oldest) for name, oldest in requirements]


def how_to_install(group: str) -> str:
    if sys.prefix == sys.base_prefix:  # Ubuntu 24.04 refuses pip here
        return f"make {'robot' if group == 'robot' else 'ros'}, in the repository"
    return shlex.join([sys.executable, "-m", "pip", "install", "-r", str(_REQUIREMENTS / f"{group}.txt")])


@contextmanager
def naming_missing_libraries() -> Iterator[None]:
    """Turn a failed import of one of them into one line with the fix."""
    try:
        yield
    except ModuleNotFoundError as error:
        for group in GROUPS:
            for library in libraries(group):
                if library.module == error.name:
                    raise InputError(f"this needs {library.name}: run {how_to_install(group)}") from error
        raise
    except ImportError as error:
        if "cannot open shared object file" in str(error):
            raise InputError(f"{error}: run `make system` in the repository") from error
        raise
