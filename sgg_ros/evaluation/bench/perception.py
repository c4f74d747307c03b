"""Frame to local graph, against the stock detector alone."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.evaluation.bench.clip import SIZES, write_clip
from sgg_ros.evaluation.bench.measure import SGG_ROS, Row, Timing, json_from, time_command, times_of
from sgg_ros.files import write_json
from sgg_ros.perception import Perception, describe
from sgg_ros.perception.detections import Detections
from sgg_ros.perception.detectors.agreement import kept
from sgg_ros.perception.detectors.model_card import ModelCard
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.sensing.frame import Frame

_TIMED_FRAMES = 20
_ROUNDS = 2


@dataclass(frozen=True)
class Rig:
    """What the parts of one run share. `frames` are all checked for agreement; some of them are timed."""

    frames: Sequence[Frame]
    settings: PerceptionSettings
    scratch: Path

    @cached_property
    def perception(self) -> Perception:
        return Perception(self.settings)

    @property
    def always_detecting(self) -> PerceptionSettings:
        return self.settings.model_copy(update={"skip_still": False})

    @cached_property
    def clips(self) -> dict[tuple[int, int], Path]:
        timed = self.frames[:: max(1, len(self.frames) // _TIMED_FRAMES)][:_TIMED_FRAMES]
        return {size: write_clip(timed, *size, self.scratch / str(size[0])) for size in SIZES}

    def stock_arguments(self, width: int, height: int) -> tuple[Path, int, int]:
        card = ModelCard.of(self.settings.model)
        if card.is_faster_rcnn:
            raise InputError(f"{card.name}: the peer is the transformers loop, which cannot run this model")
        return card.path, *self.perception.detector.canvas.size(height, width)


def through_python(rig: Rig) -> Iterator[Row]:
    for (width, height), clip in rig.clips.items():
        sides = (
            ("ours", rig.always_detecting.model_dump_json()),
            ("stock", *rig.stock_arguments(width, height)),
        )
        # Taking turns shares out whatever else the machine is doing.
        runs = [json_from(f"{__package__}.python_loop", clip, *side) for side in sides * _ROUNDS]
        ours, peer = (
            Timing.of([time_s for run in side for time_s in run["times_s"]], side[0]["peak_mb"])
            for side in (runs[::2], runs[1::2])
        )
        yield Row(f"{width}x{height}, a frame", ours, peer, {"runtime": rig.perception.detector.runtime})
    frame = rig.frames[0]
    yield Row("a still camera", Timing.of(times_of(rig.perception.perceive, [frame] * 54)[4:]))
    yield Row("after the detector, 30 objects", _after_the_detector(frame, rig.perception))


def through_cli(rig: Rig) -> Iterator[Row]:
    config = rig.scratch / "config.yaml"
    write_json({"perception": rig.settings.model_dump()}, config)
    for (width, height), clip in rig.clips.items():
        stock = sys.executable, "-m", f"{__package__}.stock", *rig.stock_arguments(width, height)
        ours = *SGG_ROS, "detect", "--config", config, "--out", rig.scratch / "drawn"
        photos = sorted(clip.glob("*.jpg"))
        for some in photos[:1], photos:
            timing, peer = (time_command([*command, *some], _ROUNDS) for command in (ours, stock))
            yield Row(f"{width}x{height}, detect on {len(some)}", timing, peer)


def agreement(rig: Rig) -> Iterator[Row]:
    original = Perception(rig.settings.model_copy(update={"optimize": False})).detector
    expected, found = (
        [detector.detect([frame.color])[0] for frame in rig.frames]
        for detector in (original, rig.perception.detector)
    )
    matched, total = kept(expected, found)
    yield Row(f"fp32 detections above 0.8, {len(rig.frames)} frames", notes={"kept": matched, "of": total})


def crowded_outputs(labels: int) -> Floats:
    """100 frames of 30 boxes on a grid, each overlapping its neighbours, but not so much as to be merged."""
    corners = np.indices((6, 5)).reshape(2, -1).T / (7, 6)
    outputs = np.zeros((100, 30, 4 + labels))
    outputs[..., :4] = np.hstack([corners, np.add(corners, (0.2, 0.25))])
    outputs[:, np.arange(30), 4 + np.random.default_rng(0).integers(labels, size=30)] = 0.9
    return outputs


def _after_the_detector(frame: Frame, perception: Perception) -> Timing:
    def work(output: Floats) -> None:
        describe(frame, Detections.above(0.5, output, frame.camera, perception.labels), perception.relater)

    return Timing.of(times_of(work, crowded_outputs(len(perception.labels))))
