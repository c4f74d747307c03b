"""Fit the oracle: run a real detector on rendered views, and model what it got right and wrong."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.files import write_json
from sgg_ros.graph.local_graph import LocalGraph, LocalObject
from sgg_ros.perception.detections import areas, intersections, iou
from sgg_ros.progress import tracked
from sgg_ros.sensing.frame import Frame
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.oracle.detector_errors import (
    SCORE_BANDS,
    Chance,
    DetectorErrors,
    FalseBox,
    features,
    score_band,
)
from sgg_ros.simulation.oracle.visible_parts import VisiblePart, VisibleParts
from sgg_ros.simulation.simulator import Simulator
from sgg_ros.simulation.world import World
from sgg_ros.training.logistic import fit_logistic

_FOUND_IOU = 0.2  # Low, because true boxes come from a few rays, and small ones are a few pixels high.
_MISLABELLED_IOU = 0.3  # above this overlap, a box with another label is a mistake about this thing
_PART_INSIDE = 0.6  # a box with this share inside a true box is on that thing
_DIGITS = 3  # decimals in the written file


@dataclass
class GradedSighting:
    """What a detector made of one thing in view."""

    sighting: VisiblePart
    found: LocalObject | None = None
    doubles: list[LocalObject] = field(default_factory=list)
    mislabels: list[LocalObject] = field(default_factory=list)


def fit_oracle(
    world: World, perceive: Callable[[Frame], LocalGraph], views: int, seed: int, out: Path
) -> None:
    simulator = Simulator(world, RobotProfile())
    outcomes, false = [], []
    for sightings in tracked(random_views(simulator, views, seed), "watching the detector", views):
        of_things, of_nothing = grade(perceive(simulator.frame()).objects, sightings)
        outcomes += of_things
        false += of_nothing
    errors = _fit(outcomes, false, simulator.profile, views, seed)
    write_json(errors.model_dump(), out)


def random_views(simulator: Simulator, views: int, seed: int) -> Iterator[list[VisiblePart]]:
    """Put the robot at one random pose after another, and yield what is truly in view there."""
    random = np.random.default_rng(seed % 2**64)
    sightings = VisibleParts(simulator.scene, simulator.profile.camera)
    for _ in range(views):
        simulator.pose = simulator.random_pose(random)
        yield sightings.at(simulator.map_from_camera)


def grade(
    objects: Sequence[LocalObject], sightings: list[VisiblePart]
) -> tuple[list[GradedSighting], list[LocalObject]]:
    """An outcome for each sighting, and the boxes that are on none of them."""
    outcomes, false = [GradedSighting(sighting) for sighting in sightings], []
    true_boxes = np.reshape([sighting.box for sighting in sightings], (-1, 4))
    for detected in sorted(objects, key=lambda detected: -detected.score):
        box = np.array(detected.box)
        overlap = iou(box, true_boxes)
        inside = intersections(box, true_boxes) > _PART_INSIDE * areas(box)
        alike = [
            outcomes[index]
            for index in np.argsort(-overlap)
            if sightings[index].kind == detected.label and (overlap[index] > _FOUND_IOU or inside[index])
        ]
        if unfound := [outcome for outcome in alike if outcome.found is None]:
            unfound[0].found = detected
        elif alike:
            alike[0].doubles.append(detected)
        elif overlap.max(initial=0) > _MISLABELLED_IOU:
            outcomes[overlap.argmax()].mislabels.append(detected)
        else:
            false.append(detected)
    return outcomes, false


def _fit(
    outcomes: list[GradedSighting], false: list[LocalObject], profile: RobotProfile, views: int, seed: int
) -> DetectorErrors:
    finds = [(outcome.sighting, outcome.found) for outcome in outcomes if outcome.found]
    if not finds:
        raise InputError(f"the detector found no labelled thing in {views} views; take more, or add labels")
    found = _chance([(o.sighting, o.found is not None) for o in outcomes if o.sighting.labelled])
    scores = [detected.score for _, detected in finds]
    bands = np.array([score_band(found.of(sighting)) for sighting, _ in finds])
    wrong_labels: dict[str, Counter[str]] = defaultdict(Counter)
    for outcome in outcomes:
        for detected in outcome.mislabels:
            wrong_labels[outcome.sighting.kind][detected.label] += 1
    box_errors = [(d.box - s.box) / np.tile(s.box[2:] - s.box[:2] + 1, 2) for s, d in finds]
    low, middle, high = np.quantile(box_errors, [0.16, 0.5, 0.84], axis=0)
    return DetectorErrors(
        views=views,
        seed=seed,
        found=found,
        found_scores=[
            _quantiles(np.compress(bands == band, scores).tolist() or scores) for band in range(SCORE_BANDS)
        ],
        doubled=_chance([(o.sighting, bool(o.doubles)) for o in outcomes if o.found]),
        mislabelled=_chance([(o.sighting, bool(o.mislabels)) for o in outcomes]),
        wrong_labels={kind: dict(counts) for kind, counts in wrong_labels.items()},
        error_scores=_quantiles([d.score for o in outcomes for d in o.doubles + o.mislabels] or scores),
        box_bias=_rounded(middle),
        box_spread=_rounded((high - low) / 2),
        false_boxes=[_false_box(detected, profile) for detected in false],
    )


def _chance(trials: list[tuple[VisiblePart, bool]]) -> Chance:
    """Fit a logistic regression. The ridge draws a rarely seen kind towards the average kind."""
    kinds, kind = np.unique([sighting.kind for sighting, _ in trials], return_inverse=True)
    inputs = np.hstack([np.eye(len(kinds))[kind], [features(sighting) for sighting, _ in trials]])
    happened = np.array([result for _, result in trials])
    weights = _rounded(fit_logistic(inputs, happened))
    return Chance(weights=weights[len(kinds) :], offsets=dict(zip(kinds.tolist(), weights, strict=False)))


def _false_box(detected: LocalObject, profile: RobotProfile) -> FalseBox:
    x0, top, x1, bottom = np.divide(detected.box, [profile.image_width, profile.image_height] * 2)
    score, top, bottom, width = _rounded(np.array([detected.score, top, bottom, x1 - x0]))
    return FalseBox(label=detected.label, score=score, top=top, bottom=bottom, width=width)


def _quantiles(values: list[float]) -> list[float]:
    return _rounded(np.quantile(values, np.linspace(0, 1, 21)))


def _rounded(values: Floats) -> list[float]:
    return [round(value, _DIGITS) for value in values.tolist()]
