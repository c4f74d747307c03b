"""How Gazebo's programs are found and started. `ros2 launch` imports this: standard library only."""

import shutil
import sys
from pathlib import Path

from sgg_ros.errors import InputError

_OWN = Path(sys.prefix, "gazebo", "run")  # the runner that `make gazebo` installs


def gz_command() -> list[str]:
    """The `gz` command that `make gazebo` installed, or else the user's own."""
    if _OWN.exists():
        return [str(_OWN), "gz"]
    if not (gz := shutil.which("gz")):
        raise InputError("Gazebo is not installed: run `make gazebo`, or install Harmonic or newer")
    return [gz]


def python_command() -> list[str]:
    """The Python that came with that `gz`, which is the one that has its bindings."""
    *runner, gz = gz_command()
    if runner:
        return [*runner, "python3"]
    beside = Path(gz).with_name("python3")
    return [str(beside) if beside.exists() else "/usr/bin/python3"]


def private_environment(name: str) -> dict[str, str]:
    """Gazebo programs with these settings hear only each other, and only on this computer."""
    return {"GZ_PARTITION": f"sgg_ros_{name}", "GZ_IP": "127.0.0.1"}
