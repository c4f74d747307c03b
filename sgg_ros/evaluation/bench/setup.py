"""What the parts of one run share. Each piece is made when a part first asks for it."""

import itertools
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from sgg_ros.errors import InputError
from sgg_ros.evaluation.bench.clip import SIZES, write_clip
from sgg_ros.files import write_json
from sgg_ros.perception import Perception
from sgg_ros.perception.detectors.model_card import ModelCard
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.sensing.frame import Frame
from sgg_ros.sensing.recordings.recording import Recording
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.simulator import Simulator
from sgg_ros.simulation.world import load_world

_RECORDED_FRAMES = 200  # the most that are read from a recording
_RENDERED_FRAMES = 40  # without a recording
_TIMED_FRAMES = 20  # an even sample of either


@dataclass(frozen=True)
class BenchSetup:
    """The settings, frames and detector of one benchmark run."""

    settings: PerceptionSettings
    scratch: Path
    recording: Recording | None = None
    only: tuple[str, ...] = ()  # the first words of the commands to time; if empty, all are timed

    @cached_property
    def frames(self) -> list[Frame]:
        """The frames, all of which are checked for agreement, and some of which are timed."""
        if self.recording:
            return [frame for frame, _ in itertools.islice(self.recording, _RECORDED_FRAMES)]
        simulator, random = Simulator(load_world(None), RobotProfile()), np.random.default_rng(1000)
        frames = []
        for _ in range(_RENDERED_FRAMES):
            simulator.pose = simulator.random_pose(random)
            frames.append(simulator.frame())
        return frames

    @cached_property
    def perception(self) -> Perception:
        return Perception(self.settings)

    @property
    def always_detecting(self) -> PerceptionSettings:
        """For the quick path alone, which is all that the peer has."""
        return self.settings.model_copy(update={"skip_still": False, "survey": "never"})

    @cached_property
    def config_option(self) -> tuple[object, ...]:
        """The words with which a user would give these settings to a command."""
        if self.settings == PerceptionSettings():
            return ()
        write_json({"perception": self.settings.model_dump()}, path := self.scratch / "config.yaml")
        return "--config", path

    @cached_property
    def clips(self) -> dict[tuple[int, int], Path]:
        timed = self.sample(_TIMED_FRAMES)
        return {size: write_clip(timed, *size, self.scratch / str(size[0])) for size in SIZES}

    def sample(self, count: int) -> list[Frame]:
        return self.frames[:: max(1, len(self.frames) // count)][:count]

    def stock_arguments(self, width: int, height: int) -> tuple[Path, int, int]:
        card = ModelCard.of(self.settings.model)
        if card.path.is_file():
            raise InputError(f"{card.name}: the peer is the transformers loop, which cannot run this model")
        return card.path, *self.perception.detector.canvas.size(height, width)
