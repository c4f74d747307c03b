"""Usage: PYTHONPATH=. python3 scripts/make_venv.py [--keep "torch cv2"] VENV PIP_ARGUMENT...

Make a virtual environment and install into it, but keep the torch and OpenCV that this computer has.
A Jetson's are the only ones that can use its GPU, and pip would hide them behind its own.
"""

import argparse
import os
import re
import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

from sgg_ros.libraries import GROUPS, Library, libraries

LIBRARIES = {library.module: library for group in GROUPS for library in libraries(group)}
# Prints a module's version, unless the environment has its own.
PROBE = """
import importlib, importlib.util, sys
if not importlib.util.find_spec(sys.argv[1]).origin.startswith(sys.prefix + "/"):
    print(importlib.import_module(sys.argv[1]).__version__)
"""
JETSON_SIGN = Path("/etc/nv_tegra_release")
LOAD_TORCHVISION = "import importlib.util as u; u.find_spec('torchvision') and __import__('torchvision')"


class Environment:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        if not (self.folder / "bin/pip").exists():
            venv.create(self.folder, symlinks=True, with_pip=True)

    def see_system(self, sees: bool) -> None:
        config = self.folder / "pyvenv.cfg"
        config.write_text(re.sub(r"(?<=site-packages = )\w+", str(sees).lower(), config.read_text()))

    def python(self, *arguments: str, path: str = "", quiet: bool = True) -> subprocess.CompletedProcess[str]:
        """With a PYTHONPATH of its own, since a sourced ROS distribution's packages would confuse pip."""
        command = [self.folder / "bin/python", *arguments]
        return subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, capture_output=quiet, text=True)

    def usable(self, module: str) -> dict[Library, str]:
        """The computer's version of it, if it has one that will do."""
        library, version = LIBRARIES[module], self.python("-c", PROBE, module).stdout.strip()
        if version and not library.accepts(version):
            print(f"{module} {version} is older than {library.oldest}: {self.folder} gets its own.")
            return {}
        return {library: version} if version else {}


def to_keep(environment: Environment, modules: list[str]) -> dict[Library, str]:
    kept = environment.usable("cv2") if "cv2" in modules else {}
    if "torch" in modules and (torch := environment.usable("torch")):
        kept |= torch | environment.usable("torchvision")
    return kept


def install(environment: Environment, kept: dict[Library, str], arguments: list[str]) -> int:
    """pip is shown the kept ones alone, so that none of the system's other, older packages is used."""
    pins = [f"{library.name}=={version}" for library, version in kept.items()]
    if kept and environment.python("-c", "import numpy; print(numpy.__version__)").stdout.startswith("1."):
        pins.append("numpy<2")  # what was built for NumPy 1 does not load beside NumPy 2
    environment.see_system(False)
    try:
        with TemporaryDirectory() as folder:
            for library, version in kept.items():
                record = Path(folder, f"{library.name.replace('-', '_')}.dist-info")
                record.mkdir()
                fields = f"Metadata-Version: 2.1\nName: {library.name}\nVersion: {version}\n"
                (record / "METADATA").write_text(fields)
            if pins:
                Path(folder, "pins.txt").write_text("\n".join(pins))
                arguments = ["--constraint", f"{folder}/pins.txt", *arguments]
            return environment.python("-m", "pip", "install", *arguments, path=folder, quiet=False).returncode
    finally:
        environment.see_system(bool(kept))


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--keep", default="torch cv2", type=str.split)
    parser.add_argument("venv", type=Path)
    parser.add_argument("pip", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    environment = Environment(options.venv)
    environment.see_system(True)
    kept = to_keep(environment, options.keep)
    for library, version in kept.items():
        print(f"Keeping this computer's {library.module} {version}.", flush=True)
    status = install(environment, kept, options.pip)
    is_alone = LIBRARIES["torch"] in kept and LIBRARIES["torchvision"] not in kept
    if is_alone and (status or environment.python("-c", LOAD_TORCHVISION).returncode):
        environment.see_system(False)
        environment.python("-m", "pip", "uninstall", "--yes", "torchvision")  # it would hide the right one
        if JETSON_SIGN.exists():
            sys.exit("JetPack's torch needs JetPack's torchvision. Install that, and run make again.")
        print(f"No torchvision suits that torch: {environment.folder} gets its own of both.", flush=True)
        del kept[LIBRARIES["torch"]]
        status = install(environment, kept, options.pip)
    sys.exit(status)


if __name__ == "__main__":
    main()
