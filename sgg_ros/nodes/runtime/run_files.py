"""What a node leaves for its successor in the same run, and for no other."""

import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Annotated

from platformdirs import user_state_path
from pydantic import Field

from sgg_ros.nodes import topics
from sgg_ros.nodes.runtime.managed_node import ManagedNode

Run = Annotated[str, Field(description="Names the launch. A node that restarts with the same name resumes.")]

_FORGOTTEN_S = 86_400


def run_file(node: ManagedNode, run: str, *also: str) -> Path:
    """It differs by domain, namespace, simulation and `also`. A run with no name ends with a reboot."""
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
    """Raises FileExistsError if an earlier node of this run has. The empty mark is never forgotten."""
    mark = run_file(node, run).with_suffix(".begun")
    with suppress(FileExistsError):
        mark.parent.mkdir(parents=True)
    mark.touch(exist_ok=False)


def age_s(file: Path) -> float:
    return time.time() - file.stat().st_mtime


def _digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:16]
