"""Every setting of the stages, as a `--config` file gives them."""

import json
import os
from pathlib import Path
from typing import Any

from pydantic import field_validator

from sgg_ros.fusion import FusionSettings
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.search.settings import SearchSettings
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.settings import Settings, read_yaml, written_path


class Config(Settings):
    """The settings of the three stages and of the robot."""

    perception: PerceptionSettings = PerceptionSettings()
    fusion: FusionSettings = FusionSettings()
    search: SearchSettings = SearchSettings()
    robot: RobotProfile = RobotProfile()

    @field_validator("*", mode="before")
    @classmethod
    def _allow_empty_sections(cls, section: Any) -> Any:
        return {} if section is None else section

    def files(self, with_relation_model: bool = True) -> list[Path]:
        """Return the files that the settings name, which a command must not overwrite."""
        own = self.perception
        relation_model = own.relation_model if with_relation_model else ""
        names = own.model, own.embedding_model, relation_model, own.ontology, self.fusion.room_names
        for_words = own.word_detector, own.word_verifier, own.word_evidence, own.word_list
        paths = [written_path(name) for name in (*names, *for_words) if name]
        return [*paths, *(file for path in paths if os.path.isdir(path) for file in path.glob("*"))]  # noqa: PTH112


def load_config(path: Path | None) -> Config:
    return read_yaml(Config, path) if path else Config()


def reference() -> str:
    """Return the text of docs/settings.md."""
    lines = [
        "# Settings",
        "",
        "Give them in a YAML file with `--config`, as in `robot: {camera_height_m: 0.8}`, or as ROS",
        "parameters, as in `robot.camera_height_m`. A name ends in its unit.",
        "`python -m sgg_ros.config` writes this page.",
    ]
    for section, settings in Config():
        lines += ["", f"## {section}", "", "| name | default | range | meaning |", "|---|---|---|---|"]
        for name, field in settings.model_json_schema()["properties"].items():
            low, high = field.get("minimum", field.get("exclusiveMinimum")), field.get("maximum")
            choices = ", ".join(f"`{choice}`" for choice in field.get("enum", ()))
            limits = choices if low is None else f"{low:g} to {high:g}"
            default = json.dumps(field["default"])
            lines.append(f"| `{name}` | `{default}` | {limits} | {field['description']} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(reference(), end="")
