"""Relation models side by side: the same data, recipe, scorer and thread."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import BaseModel

from sgg_ros.errors import InputError
from sgg_ros.evaluation.bench.measure import Timing, times_of
from sgg_ros.evaluation.intervals import paired_interval, ratio_of_means
from sgg_ros.evaluation.relations import Benchmark
from sgg_ros.evaluation.relations.baseline import BASELINES, LabelFrequencies
from sgg_ros.evaluation.relations.scores import RecallScores
from sgg_ros.files import check_output, write_json
from sgg_ros.perception.relations.checkpoint import Checkpoint
from sgg_ros.perception.relations.learned import LearnedModel
from sgg_ros.perception.relations.loading import load_model
from sgg_ros.perception.relations.model import Regions, RelationModel
from sgg_ros.perception.relations.networks import NETWORKS, network_named, on_torch
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.progress import console
from sgg_ros.settings import read_json_as, validate
from sgg_ros.training.relations.data_sets import VALIDATION, RelationDataSet, held_out
from sgg_ros.training.relations.trainer import Recipe, train_relations

_ENERGY = "+energy"  # after a model's name, it adds the energy-based loss
MODELS = "freq", *NETWORKS, f"default{_ENERGY}", f"vctree{_ENERGY}"
_TASKS = "predicate_detection", "predcls"  # those that need no pixels
_COMPARED = ("predicate_detection", 100), ("predcls", 50), ("predcls", 20)  # tasks and depths
_TIMED_OBJECTS = 30  # in each frame on which the latency is measured
_TIMED_FRAMES = 100  # their median is reported


class _Cost(BaseModel):
    training_s: float


@dataclass(frozen=True)
class Comparison:
    """Trains and scores relation models. Those that `out` already holds are not trained again."""

    source: RelationDataSet
    data: Path
    out: Path
    epochs: int | None = None

    def rows(self, names: Sequence[str], split: str) -> Iterator[tuple[str, dict[str, Any]]]:
        recipes = {name: self._recipe(name) for name in names if name not in BASELINES}
        images, settings = self.source.read(self.data, "train"), PerceptionSettings(device="cpu")
        seen, scored = held_out(images, VALIDATION)
        if split == "test":
            seen, scored = images, self.source.read(self.data, "test")
        elif not any(image.relations for image in scored):
            raise InputError(f"{self.data}: the last tenth of its training split holds no relations")
        benchmark = Benchmark(seen, scored, self.source.pooled, settings)
        for name, recipe in recipes.items():
            self._check_kept(name, recipe, recipe.record(images))
        torch.set_num_threads(1)
        for name in names:
            console().print(name)
            if name in recipes:
                yield name, self._of_network(name, recipes[name], benchmark)
            else:
                model = LabelFrequencies(name, seen)
                yield name, _row(model, benchmark.examine(model, _TASKS), benchmark)

    def _recipe(self, name: str) -> Recipe:
        given = {"model": name.removesuffix(_ENERGY), "energy_loss": name.endswith(_ENERGY)}
        return validate(Recipe, given | ({"epochs": self.epochs} if self.epochs else {}), "--models")

    def _path(self, name: str, suffix: str = "safetensors") -> Path:
        return self.out / f"{name.replace(':', '.')}.{suffix}"

    def _check_kept(self, name: str, recipe: Recipe, training: dict[str, Any]) -> None:
        check_output(path := self._path(name), ())
        if path.exists():
            header, options = Checkpoint.read(path).header, network_named(recipe.model, {})[1]
            asked = recipe.model, options.model_dump(mode="json"), training
            if (header.model, header.options, header.training) != asked:
                raise InputError(f"{path}: it was trained in another way; delete it, or use another --out")

    def _of_network(self, name: str, recipe: Recipe, benchmark: Benchmark) -> dict[str, Any]:
        path, cost = self._path(name), self._path(name, "cost.json")
        if not path.exists():
            epochs = train_relations(recipe, self.source, self.data, path, benchmark.settings)
            write_json({"training_s": round(sum(epoch["cpu_s"] for epoch in epochs), 1)}, cost)
        model = load_model(PerceptionSettings(relation_model=str(path), relation_class=recipe.model))
        scores = benchmark.examine(model, _TASKS)
        row = _row(model, scores, benchmark) | {"size_mb": round(path.stat().st_size / 1e6, 2)}
        if cost.exists():
            row |= read_json_as(_Cost, cost).model_dump()
        if recipe.model == "iterative":
            checkpoint = Checkpoint.read(path)
            first = benchmark.examine(LearnedModel(checkpoint, on_torch(checkpoint, step=0)), _TASKS)
            row["steps"] = {
                f"{task}@{depth}": gain(first[task], scores[task], depth) for task, depth in _COMPARED
            }
        return row


def gain(first: RecallScores, last: RecallScores, depth: int) -> dict[str, Any]:
    """Return the last step's gain in points of recall, with an interval from drawing whole images."""
    (before, true), (after, _) = first.by_image(depth), last.by_image(depth)
    recalls = (round(float(100 * found.sum() / true.sum()), 2) for found in (before, after, after - before))
    interval = paired_interval(ratio_of_means, (100 * (after - before)).tolist(), true.tolist())
    return dict(zip(("first", "last", "gain"), recalls, strict=True)) | {"interval": interval}


def _row(model: RelationModel, scores: dict[str, RecallScores], benchmark: Benchmark) -> dict[str, Any]:
    given_pairs, all_pairs = (scores[task].summary() for task in _TASKS)
    return {key: given_pairs[key] for key in ("recall", "mean_recall", "zero_shot_recall")} | {
        "predcls_recall": all_pairs["constrained"]["50"]["recall"],
        "latency_ms": _latency_ms(model, benchmark),
        "training_s": None,
        "size_mb": None,
    }


def _latency_ms(model: RelationModel, benchmark: Benchmark) -> float:
    """The median CPU time for frames of objects drawn from the data set."""
    labels = [label for image in benchmark.images for label in image.labels]
    boxes = np.concatenate([image.boxes / np.tile(image.size, 2) for image in benchmark.images])
    draws = np.random.default_rng(0).integers(len(labels), size=(_TIMED_FRAMES, _TIMED_OBJECTS))
    frames = [
        Regions([labels[n] for n in draw], boxes[draw] * (640, 480, 640, 480), (640, 480)) for draw in draws
    ]
    return Timing.of(times_of(model.predict, frames, time.process_time)).median_ms
