"""Write a world as a file that people can read and edit: one room, door or thing a line."""

import math
from pathlib import Path

import yaml

from sgg_ros.files import replacing
from sgg_ros.simulation.world import World


def save_world(world: World, path: Path, comment: str) -> None:
    lines = [f"# {comment}"]
    for key, value in world.model_dump(mode="json", exclude_defaults=True).items():
        if isinstance(value, list):
            lines += ["", f"{key}:", *(f"  - {_one_line(entry)}" for entry in value)]
        else:
            lines += ["", f"{key}: {_one_line(value)}"]
    with replacing(path) as draft:
        draft.write_text("\n".join(lines) + "\n")


def _one_line(value: object) -> str:
    # Inside a list, because PyYAML ends a lone number with a document marker.
    return yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=math.inf).strip()[1:-1]
