"""Gazebo's topics without ROS, as objects with the fields of their ROS messages."""

import json
import os
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from types import SimpleNamespace
from typing import IO, Any, cast

import yaml

from sgg_ros.errors import InputError
from sgg_ros.simulation.gazebo.programs import python_command
from sgg_ros.simulation.gazebo.sdf import SIM

# The bridged topics, in ros_gz_bridge's format.
TABLE: list[dict[str, str]] = yaml.safe_load((SIM / "bridge.yaml").read_bytes())
VELOCITY = TABLE[0]["ros_topic_name"]
ODOMETRY = TABLE[1]["ros_topic_name"]
COLOR = TABLE[2]["ros_topic_name"]
DEPTH = TABLE[3]["ros_topic_name"]


class GazeboLink:
    """A child process that relays the topics of the partition in `environment`. It ends with this one."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._errors = TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [*python_command(), Path(__file__).with_name("transport.py"), json.dumps(TABLE)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            env={**os.environ, **environment},
            start_new_session=True,
        )
        self._to, self._from = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)

    def messages(self) -> Iterator[tuple[str, Any]]:
        """Each message with its topic, until `close`."""
        with self._from, self._errors:
            for line in self._from:
                message = json.loads(line, object_hook=lambda fields: SimpleNamespace(**fields))
                if message.size:
                    message.fields.data = self._from.read(message.size)
                if not self._to.closed:
                    yield message.topic, message.fields
            if not self._to.closed:
                self._errors.seek(0)
                cause = self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]
                raise InputError(f"Gazebo's Python bindings failed (`make gazebo` installs them): {cause}")

    def send_velocity(self, speed_m_s: float, turn_rad_s: float) -> None:
        fields = {"linear": {"x": speed_m_s}, "angular": {"z": turn_rad_s}}
        with suppress(OSError, ValueError):  # it has ended, and `messages` says why
            self._to.write(json.dumps({"topic": VELOCITY, "fields": fields}).encode() + b"\n")
            self._to.flush()

    def close(self) -> None:
        with suppress(OSError):
            self._to.close()
        self._process.wait()
