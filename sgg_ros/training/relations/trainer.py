"""One trainer for every relation network."""

import hashlib
import math
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import Field, model_validator

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.perception.detectors import chosen_device
from sgg_ros.perception.detectors.backbone import Backbone
from sgg_ros.perception.relations.checkpoint import Checkpoint, CheckpointHeader
from sgg_ros.perception.relations.networks import Network, Sizes, network_named, sizes_of
from sgg_ros.perception.relations.networks.layers import Knowledge
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.progress import console, tracked
from sgg_ros.settings import Settings, validate
from sgg_ros.training.relations.annotated import AnnotatedImage, count_predicates, labels_in
from sgg_ros.training.relations.appearance import with_features
from sgg_ros.training.relations.batches import BatchMaker, sampled
from sgg_ros.training.relations.counts import frequencies, label_counts, together
from sgg_ros.training.relations.data_sets import VALIDATION, RelationDataSet, held_out
from sgg_ros.training.relations.energy import EnergyLoss
from sgg_ros.training.relations.loss import loss_of
from sgg_ros.training.relations.pretrained import start_from
from sgg_ros.training.relations.resuming import restore_state, save_state, state_path, weights_of

_WARM_UP = 0.1  # the share of the training in which the learning rate rises


class Recipe(Settings):
    """How a network is trained. `sgg-ros train --help` describes each."""

    model: str
    options: dict[str, Any] = Field(default_factory=dict)
    appearance: bool = False
    energy_loss: bool = False
    pretrained: Path | None = None
    epochs: int = Field(30, ge=1)
    batch_size: int = Field(32, ge=1)
    learning_rate: float = Field(0.004, gt=0, le=1)
    weight_decay: float = Field(0.5, ge=0, le=10)
    validation: float = Field(VALIDATION, ge=0, le=0.5)
    mixed_precision: bool | None = None
    seed: int = Field(1, ge=0, lt=2**63)

    @model_validator(mode="after")
    def _names_a_network(self) -> "Recipe":
        network_named(self.model, self.options)  # before any frames are rendered
        return self

    def record(self, images: list[AnnotatedImage]) -> dict[str, Any]:
        """What a model file says of its training."""
        unsaid = {"model", "options", "pretrained"} | (set() if self.energy_loss else {"energy_loss"})
        return self.model_dump(exclude=unsaid) | {"data": _digest(images)}


def train_relations(
    recipe: Recipe, data_set: RelationDataSet, folder: Path, out: Path, detector: PerceptionSettings
) -> list[dict[str, float]]:
    """Write the checkpoint, and return each epoch's scores. A training that was cut short is taken up."""
    kind, options = network_named(recipe.model, recipe.options)
    device = torch.device(chosen_device(detector))
    images = data_set.read(folder, "train")
    backbone = Backbone(detector) if recipe.appearance else None
    featured = with_features(images, backbone) if backbone else images
    training, validation = held_out(featured, recipe.validation)
    header = {
        "format_version": 1,
        "model": recipe.model,
        "options": options.model_dump(mode="json"),
        "labels": labels_in(training),
        "predicates": count_predicates(training),
        "detector": backbone and backbone.name,
        "backbone": backbone and backbone.digest,
        "source": data_set.credit,
        "training": recipe.record(images),
    }
    run = validate(CheckpointHeader, header, folder)
    examples = BatchMaker(training, run, data_set.mirrors, device)
    checkpoint = Checkpoint(run, examples.encoding, {})
    torch.manual_seed(recipe.seed)
    network = kind(sizes_of(checkpoint), options)
    trainer = Trainer(network, sizes_of(checkpoint), examples, recipe, device)
    _prime(trainer.parts, checkpoint, training)
    if recipe.pretrained:
        run.training["pretrained"] = start_from(recipe.pretrained, network, run.labels)

    epochs = restore_state(state_path(out), run, trainer.parts, trainer.adam)
    for epoch in range(len(epochs), recipe.epochs):
        start_s = time.process_time()
        scores = {"loss": trainer.learn(training, epoch)} | trainer.validate(validation)
        scores["cpu_s"] = time.process_time() - start_s
        epochs.append({name: round(score, 3) for name, score in scores.items()})
        save_state(state_path(out), run, epochs, trainer.parts, trainer.adam)
        figures = (f"{name} {score}" for name, score in epochs[-1].items())
        console().print(f"epoch {epoch + 1} of {recipe.epochs}:", *figures)
    Checkpoint(run, examples.encoding, weights_of(network)).write(out)
    state_path(out).unlink()
    return epochs


class Trainer:
    """Runs the epochs of one network. `parts` holds all that learns."""

    def __init__(
        self, network: Network, sizes: Sizes, examples: BatchMaker, recipe: Recipe, device: torch.device
    ) -> None:
        self._network, self._examples, self._recipe = network, examples, recipe
        self._energy = EnergyLoss(sizes) if recipe.energy_loss else None
        self.parts = (torch.nn.ModuleList([network, self._energy]) if self._energy else network).to(device)
        # bfloat16 has the range of float32, so the loss needs no scaling.
        is_mixed = device.type == "cuda" if recipe.mixed_precision is None else recipe.mixed_precision
        self._precision = torch.autocast(device.type, torch.bfloat16, is_mixed)
        matrices = [weights for weights in self.parts.parameters() if weights.dim() > 1]
        others = [weights for weights in self.parts.parameters() if weights.dim() <= 1]
        groups: list[dict[str, Any]] = [{"params": matrices}, {"params": others, "weight_decay": 0.0}]
        self.adam = torch.optim.AdamW(groups, weight_decay=recipe.weight_decay, fused=True)

    def learn(self, images: list[AnnotatedImage], epoch: int) -> float:
        """Run one epoch, and return its mean loss. Its number seeds it, so a resumed run ends the same."""
        random = np.random.default_rng([self._recipe.seed, epoch])
        torch.manual_seed(int(random.integers(2**62)))
        batches, losses = self._batches([images[index] for index in random.permutation(len(images))]), []
        self._network.train()
        for step, some in enumerate(tracked(batches, f"epoch {epoch + 1}", len(batches))):
            done = (epoch + (step + 0.5) / len(batches)) / self._recipe.epochs
            share = min(done / _WARM_UP, math.cos(done * math.pi / 2) ** 2)
            for group in self.adam.param_groups:
                group["lr"] = self._recipe.learning_rate * share
            batch, targets = sampled(*self._examples.varied(some, random), self._network.unrelated_share)
            with self._precision:
                output = self._network.read(batch)
                loss = loss_of(output, targets)
                if self._energy:
                    loss = loss + self._energy(batch, output, targets)
            self.adam.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.parts.parameters(), 5.0, foreach=True)
            self.adam.step()
            losses.append(loss.detach())
        if not math.isfinite(mean := torch.stack(losses).mean().item()):
            raise InputError("the training diverged; try a lower --learning-rate")
        return mean

    @torch.no_grad()
    def validate(self, images: list[AnnotatedImage]) -> dict[str, float]:
        """Return the loss, and the percentage of annotated predicates that are their pair's likeliest."""
        self._network.eval()
        losses, hits, total = [], 0.0, 0.0
        for batch, targets in map(self._examples.plain, self._batches(images)):
            output = self._network.read(batch)
            losses.append(loss_of(output, targets).item())
            hits += targets.predicates.gather(1, output.predicates.argmax(dim=1, keepdim=True)).sum().item()
            total += targets.predicates.sum().item()
        if not total:
            return {}
        return {"validation_loss": float(np.mean(losses)), "validation_recall": 100 * hits / total}

    def _batches(self, images: list[AnnotatedImage]) -> list[list[AnnotatedImage]]:
        paired, size = [image for image in images if len(image.labels) > 1], self._recipe.batch_size
        return [paired[first : first + size] for first in range(0, len(paired), size)]


def _prime(network: torch.nn.Module, checkpoint: Checkpoint, images: list[AnnotatedImage]) -> None:
    def chances() -> Floats:
        counts = label_counts(images, checkpoint.header.labels, list(checkpoint.header.predicates))
        # Undiscounted, a rare triplet would give away its own answer, and a network would overrate them all.
        return frequencies(counts, discount=2)

    knowledge = Knowledge(
        checkpoint.encoding.labels.vectors, chances, lambda: together(images, checkpoint.header.labels)
    )
    for module in network.modules():
        if callable(prime := getattr(module, "prime", None)):
            prime(knowledge)


def _digest(images: list[AnnotatedImage]) -> str:
    digest = hashlib.sha256()
    for image in images:
        digest.update(repr((image.labels, image.relations)).encode() + image.boxes.tobytes())
    return digest.hexdigest()[:16]
