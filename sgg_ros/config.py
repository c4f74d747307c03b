"""Every setting of the stages, as a `--config` file gives them."""

from pathlib import Path

from sgg_ros.fusion import FusionSettings
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.search.settings import SearchSettings
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.settings import Settings, read_yaml


class Config(Settings):
    perception: PerceptionSettings = PerceptionSettings()
    fusion: FusionSettings = FusionSettings()
    search: SearchSettings = SearchSettings()
    robot: RobotProfile = RobotProfile()


def load_config(path: Path | None) -> Config:
    return read_yaml(Config, path) if path else Config()
