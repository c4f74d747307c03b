"""Fit the open vocabulary's `Evidence`, on labelled photos and on rendered views of small things."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from random import Random

import numpy as np
from pydantic import RootModel

from sgg_ros.arrays import Floats, Mask, Pixels
from sgg_ros.errors import InputError
from sgg_ros.files import DATA
from sgg_ros.perception.detections import iou
from sgg_ros.perception.open_vocabulary import OpenVocabulary
from sgg_ros.perception.open_vocabulary.evidence import Evidence
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.progress import tracked
from sgg_ros.sensing.images import read_color
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.settings import read_yaml
from sgg_ros.simulation.furniture import catalogue
from sgg_ros.simulation.homes import generate_home
from sgg_ros.simulation.homes.moving import moved_anywhere
from sgg_ros.simulation.oracle.visible_parts import VisiblePart, VisibleParts
from sgg_ros.simulation.simulator import Simulator
from sgg_ros.simulation.world import Thing
from sgg_ros.training.labelled_photos import MATCH_IOU, TrueBox, labels_in, read_labelled_photos
from sgg_ros.training.logistic import fit_logistic

_RENDERED_IOU = 0.3  # low, because true boxes come from a few rays, and small ones are a few pixels high
_RANGES_M = 0.9, 2.8  # from which a rendered view looks at its thing
_ASIDE_RAD = 0.4  # the most that it looks past the thing
_TRIES = 200  # random poses for one view
_ASKED = 4  # words for a rendered view: that of its thing, and some others
_LEAST_LOGIT = -6.0  # of a box and word that is fitted; the many below it are plainly wrong
_PHOTO_WEIGHT = 3.0  # of a real photo's box against a rendered one; chosen on the photos

Example = tuple[Pixels, Sequence[str], Sequence[TrueBox]]  # an image, the words asked, and the truth


def fit_word_evidence(folder: Path, views: int, seed: int, settings: PerceptionSettings) -> Evidence:
    photos = read_labelled_photos(folder)
    model, labels = OpenVocabulary(settings), labels_in(photos)
    real = [
        _graded(model, (read_color(photo.path), labels, photo.boxes), MATCH_IOU)
        for photo in tracked(photos, "examining photos", len(photos))
    ]
    rendered = [
        _graded(model, example, _RENDERED_IOU)
        for example in tracked(islice(_rendered_views(seed), views), "examining rendered views", views)
    ]
    names = list(real[0][0])
    inputs = np.vstack([np.column_stack(list(features.values())) for features, _ in real + rendered])
    is_right = np.concatenate([each for _, each in real + rendered])
    is_real = np.arange(len(is_right)) < sum(len(each) for _, each in real)
    if not is_right[is_real].any():
        raise InputError(f"{folder}: none of its things was found; check its labels and boxes")
    weights = fit_logistic(inputs, is_right, np.where(is_real, _PHOTO_WEIGHT, 1.0))
    return Evidence.model_validate(dict(zip(names, weights.round(3).tolist(), strict=True)))


def _graded(model: OpenVocabulary, example: Example, least_iou: float) -> tuple[dict[str, Floats], Mask]:
    """The features of each pair of a box and a word, and whether the box shows that word's thing."""
    color, labels, truth = example
    boxes, opinions = model.examine(color, model.words(labels))
    is_right = np.zeros(opinions.logits.shape, bool)
    for true in truth:
        if true.label in labels:
            overlaps = iou(boxes * (color.shape[1::-1] * 2), np.array(true.corners))
            is_right[:, labels.index(true.label)] |= overlaps >= least_iou
    is_fitted = opinions.logits > _LEAST_LOGIT
    return {name: each[is_fitted] for name, each in opinions.features().items()}, is_right[is_fitted]


def _rendered_views(seed: int) -> Iterator[Example]:
    """A view of each thing of `word_things.yaml`, in one generated home after another."""
    models = read_yaml(RootModel[dict[str, str]], DATA / "word_things.yaml").root
    for home in count(seed):
        world, placing, random = generate_home(home), Random(home), np.random.default_rng(home)
        for label, model in models.items():
            thing = Thing(label=label, model=model, position_m=(0, 0), size_m=catalogue()[model].size_m)
            world = moved_anywhere(world, thing, placing) or world
        simulator = Simulator(world, RobotProfile())
        parts = VisibleParts(simulator.scene, simulator.profile.camera)
        for index, body in enumerate(simulator.scene.bodies):
            if body.thing.label in models and (seen := _look_at(index, simulator, parts, random)):
                others = random.permutation(sorted(models.keys() - {body.thing.label}))[: _ASKED - 1]
                truth = [TrueBox(part.kind, tuple(part.box)) for part in seen]
                yield simulator.frame().color, [body.thing.label, *others.tolist()], truth


def _look_at(
    body: int, simulator: Simulator, parts: VisibleParts, random: np.random.Generator
) -> list[VisiblePart]:
    """Put the robot where it sees that body, and return all that it sees. Empty if there is no such place."""
    for _ in range(_TRIES):
        pose = simulator.random_pose(random)
        x_m, y_m = simulator.scene.bodies[body].position[:2] - pose.xy_m
        if _RANGES_M[0] < math.hypot(x_m, y_m) < _RANGES_M[1]:
            yaw_rad = math.atan2(y_m, x_m) + random.uniform(-_ASIDE_RAD, _ASIDE_RAD)
            simulator.pose = replace(pose, yaw_rad=yaw_rad)
            seen = parts.at(simulator.map_from_camera)
            if body in [part.body for part in seen]:
                return seen
    return []
