"""Perception beside the stock detector alone, and the relation model beside the table of counts."""

import sys
from collections.abc import Iterator

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.evaluation.bench.measure import SGG_ROS, Row, Timing, json_from, time_command, times_of
from sgg_ros.evaluation.bench.setup import BenchSetup
from sgg_ros.files import write_json
from sgg_ros.graph.vocabulary import Vocabulary
from sgg_ros.perception import Perception, build_local_graph
from sgg_ros.perception.detections import Detections
from sgg_ros.perception.detectors.agreement import count_matches
from sgg_ros.perception.lifting import lift_objects
from sgg_ros.perception.relations import Relater
from sgg_ros.sensing.frame import Frame

_ROUNDS = 2  # runs of each side, in turns
_RELATION_ROUNDS = 4  # likewise, for the far quicker relation models


def through_python(setup: BenchSetup) -> Iterator[Row]:
    for (width, height), clip in setup.clips.items():
        settings = setup.always_detecting.model_dump_json()
        sides = ("ours", settings), ("stock", *setup.stock_arguments(width, height))
        # Taking turns shares out whatever else the machine is doing.
        runs = [json_from(f"{__package__}.python_loop", clip, *side) for side in sides * _ROUNDS]
        ours, peer = (
            Timing.of([time_s for run in side for time_s in run["times_s"]], side[0]["peak_mb"])
            for side in (runs[::2], runs[1::2])
        )
        yield Row(f"{width}x{height}, a frame", ours, peer, {"runtime": setup.perception.detector.runtime})
    frame = setup.frames[0]
    yield Row("a still camera", Timing.of(times_of(setup.perception.perceive, [frame] * 54)[4:]))
    yield Row("after the detector, 30 objects", _after_the_detector(frame, setup.perception))


def through_cli(setup: BenchSetup) -> Iterator[Row]:
    write_json({"perception": setup.always_detecting.model_dump()}, quick := setup.scratch / "quick.yaml")
    for (width, height), clip in setup.clips.items():
        stock = sys.executable, "-m", f"{__package__}.stock", *setup.stock_arguments(width, height)
        ours = *SGG_ROS, "detect", "--config", quick, "--out", setup.scratch / "drawn"
        photos = sorted(clip.glob("*.jpg"))
        for some in photos[:1], photos:
            timing, peer = (time_command([*command, *some], _ROUNDS) for command in (ours, stock))
            yield Row(f"{width}x{height}, detect on {len(some)}", timing, peer)


def agreement(setup: BenchSetup) -> Iterator[Row]:
    original = Perception(setup.settings.model_copy(update={"optimize": False})).detector
    expected, found = (
        [detector.detect([frame.color])[0] for frame in setup.frames]
        for detector in (original, setup.perception.detector)
    )
    matched, total = count_matches(expected, found)
    yield Row(f"fp32 detections above 0.8, {len(setup.frames)} frames", notes={"kept": matched, "of": total})


def crowded_outputs(labels: int) -> Floats:
    """100 frames of 30 boxes on a grid, each overlapping its neighbours, but not so much as to be merged."""
    corners = np.indices((6, 5)).reshape(2, -1).T / (7, 6)
    outputs = np.zeros((100, 30, 4 + labels))
    outputs[..., :4] = np.hstack([corners, np.add(corners, (0.2, 0.25))])
    outputs[:, np.arange(30), 4 + np.random.default_rng(0).integers(labels, size=30)] = 0.9
    return outputs


def _after_the_detector(frame: Frame, perception: Perception) -> Timing:
    labels = perception.detectors.card.labels

    def work(output: Floats) -> None:
        found = Detections.above(0.5, output, frame.camera, labels)
        build_local_graph(frame, found, perception.relater, will_be_checked=True)

    return Timing.of(times_of(work, crowded_outputs(len(labels))))


def relations(setup: BenchSetup) -> Iterator[Row]:
    """Time the step from labelled boxes to relations. The first round fills both sides' label caches."""
    frame, labels = setup.frames[0], Vocabulary().labels
    sides = Relater(setup.settings), Relater(setup.settings.model_copy(update={"relation_model": "freq"}))
    found = [Detections.above(0.5, output, frame.camera, labels) for output in crowded_outputs(len(labels))]
    scenes = [lift_objects(frame, each.boxes, each.label_scores()) for each in found]

    def times_s(side: Relater, count: int) -> list[float]:
        return times_of(lambda objects: side.relate(objects[:count], frame.camera, frame.color), scenes)

    for count in 10, 30:
        rounds = np.array([[times_s(side, count) for side in sides] for _ in range(1 + _RELATION_ROUNDS)])
        ours, peer = (Timing.of(side.ravel().tolist()) for side in rounds[1:].swapaxes(0, 1))
        yield Row(f"{count} objects", ours, peer)
