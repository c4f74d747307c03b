"""Which software ran an episode."""

import hashlib
import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from sgg_ros.files import DATA

_LIBRARIES = "sgg-ros", "networkx", "numba", "numpy", "open3d", "pomdp-py", "scipy", "trimesh"
_DETECTOR_LIBRARIES = "openvino", "torch", "transformers"


def versions(perception: str) -> dict[str, str]:
    """Return the versions that can change a result. Python's patch level cannot, so it is left out."""
    libraries = _LIBRARIES + _DETECTOR_LIBRARIES * (perception == "model")
    return {"python": "{}.{}".format(*sys.version_info)} | {name: _version(name) for name in libraries}


@cache
def code_digest(*planners: str) -> str:
    """Digest the package and the users' modules that these loaded planners name: edits change no version."""
    parts = {part.partition(":")[0].strip() for name in planners for part in name.split("+") if ":" in part}
    files = [getattr(sys.modules.get(module), "__file__", None) for module in sorted(parts)]
    # The letter keeps a spreadsheet from reading it as a number.
    return "c" + digest([_package_digest().encode(), *(Path(file).read_bytes() for file in files if file)])


def digest(contents: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(contents)).hexdigest()[:12]


@cache
def _package_digest() -> str:
    files = [*DATA.parent.rglob("*.py"), *(path for path in DATA.iterdir() if path.is_file())]
    return digest(path.read_bytes() for path in sorted(files))


def _version(distribution: str) -> str:
    try:
        return version(distribution)
    except PackageNotFoundError:  # such as this package in a colcon workspace
        return "unknown"
