"""A running Gazebo with our robot in it."""

import os
import re
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import IO, cast

from sgg_ros.errors import InputError
from sgg_ros.simulation.gazebo.export import WORLD, export_world
from sgg_ros.simulation.gazebo.programs import gz_command
from sgg_ros.simulation.gazebo.sdf import with_robot, write_sdf
from sgg_ros.simulation.gazebo.setup import GazeboSetup
from sgg_ros.simulation.site import Site

# Our end of the pipe closes however we end, even by SIGKILL. Then the folder and Gazebo go too.
# A line on it says that the world has been written.
_WATCHED = """
exec 3<&0
read -r go
(read -r _ <&3; rm -rf "$0"; kill -KILL 0) &
[ "$go" ] && exec "$@" </dev/null
wait
"""
_LOG_BYTES = 100_000  # how much of the start of Gazebo's log is searched for errors
_MODEL_PATH = "GZ_SIM_RESOURCE_PATH"


class GazeboServer:
    """A Gazebo process in the partition that `environment` names. It ends with this process."""

    def __init__(self, setup: GazeboSetup, environment: Mapping[str, str], gui: bool = False) -> None:
        command = [*gz_command(), "sim", "-r", *([] if gui else ["-s", "--headless-rendering"])]
        folder = Path(mkdtemp(prefix="sgg-ros-gazebo-"))
        file = folder / WORLD if isinstance(setup.world, Site) else setup.world
        # Where packages keep a world's models: beside it, or beside its folder.
        near = [file.parent, file.parent / "models", file.resolve().parent.parent / "models"]
        models = os.pathsep.join([*(str(path.resolve()) for path in near), os.environ.get(_MODEL_PATH, "")])
        self._log, self._checked_bytes = folder / "log", 0
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                ["sh", "-c", _WATCHED, folder, *command, folder / "with_robot.sdf"],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                env={**os.environ, **environment, _MODEL_PATH: models},
                cwd=folder,  # it looks for plugins there too, and in / finds none at all
                start_new_session=True,
                bufsize=0,
            )
        try:
            if isinstance(setup.world, Site):
                export_world(setup.world, folder)
            write_sdf(with_robot(file, setup.profile, setup.start), folder / "with_robot.sdf")
        except BaseException:
            self.close()
            raise
        cast(IO[bytes], self._process.stdin).write(b"go\n")

    def check(self) -> None:
        """Raises, with Gazebo's own words, if it has ended or runs without its physics or sensors."""
        has_ended, size = self._process.poll() is not None, min(self._log.stat().st_size, _LOG_BYTES)
        if not has_ended and size == self._checked_bytes:
            return
        with self._log.open("rb") as log:
            text = log.read(size).decode(errors="replace")
        if has_ended or "Failed to load system plugin [gz-sim-" in text:
            lines = re.sub(r"\x1b\[[\d;]*m", "", text).splitlines()
            errors = [line for line in lines if re.search(r"\[err|error", line, re.IGNORECASE)] or lines
            words = " ".join(errors[:3]).split()
            raise InputError(f"Gazebo {'ended' if has_ended else 'cannot run'}: {' '.join(words)}")
        self._checked_bytes = size

    def close(self) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.communicate(timeout=3)
