"""What a node leaves for its successor in the same run, and for no other."""

import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Generic, TypeVar

from platformdirs import user_state_path
from pydantic import Field

from sgg_ros.files import write_json
from sgg_ros.nodes import topics
from sgg_ros.nodes.runtime.endpoints import surviving
from sgg_ros.nodes.runtime.managed_node import ManagedNode
from sgg_ros.settings import read_json_as

Run = Annotated[str, Field(description="Names the launch. A node that restarts with the same name resumes.")]

Value = TypeVar("Value")

_FORGOTTEN_S = 86_400  # a day: the age at which the file of another run is deleted


class SavedValue(Generic[Value]):
    """A value with a copy in a JSON file, from which the successor of a killed node starts."""

    def __init__(self, node: ManagedNode, what: str, file: Path, kind: type[Value], default: Value) -> None:
        self._node, self._what, self._file, self.value = node, f"the note of {what}", file, default
        with surviving(node, self._what):
            if file.exists():
                self.value = read_json_as(kind, file)

    def set(self, value: Value, is_needed: bool) -> None:
        """Change the value. The file is deleted if a successor would not need it."""
        if value != self.value:
            self.value = value
            with surviving(self._node, self._what):
                if is_needed:
                    write_json(value, self._file)
                else:
                    self._file.unlink(missing_ok=True)


def run_file(node: ManagedNode, run: str, *also: str) -> Path:
    """The file for this domain, namespace, node, run and `also`. A run with no name ends with a reboot."""
    is_video = topics.mode_of(node.resolve_topic_name) == topics.VIDEO  # the status name has the other modes
    whose = _digest(node.context.get_domain_id(), node.health.name + topics.VIDEO * is_video)
    name = _digest(run or Path("/proc/sys/kernel/random/boot_id").read_text(), *also)
    file = user_state_path("sgg_ros") / whose / f"{name}.json"
    with suppress(OSError):
        for other in file.parent.glob("*.json"):
            if other != file and age_s(other) > _FORGOTTEN_S:
                other.unlink()
    return file


def claim_first_start(node: ManagedNode, run: str) -> None:
    """Leave a mark that is never deleted. Raises FileExistsError if an earlier node of this run has."""
    mark = run_file(node, run).with_suffix(".begun")
    with suppress(FileExistsError):
        mark.parent.mkdir(parents=True)
    mark.touch(exist_ok=False)


def age_s(file: Path) -> float:
    return time.time() - file.stat().st_mtime


def _digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:16]
