"""LaGraph's self-supervised objective (Xie, Xu and Ji, ICML 2022).

As in the paper, the whole graph is reconstructed, and a masked node's embedding is drawn to its unmasked one.
Labels are classes, so reconstruction is a cross-entropy; and it is asked of the masked nodes as well.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from sgg_ros.graph.word_vectors import DIMENSIONS
from sgg_ros.progress import tracked
from sgg_ros.research.lagraph import (
    LaGraph,
    LaGraphHeader,
    Wiring,
    encode,
    repeats,
    shapes,
    word_vectors,
)
from sgg_ros.research.room_data import Rooms, weighted_scans
from sgg_ros.research.room_graph import FLOOR, WALL

# All were chosen by cross-validation on the rooms that `sgg-ros eval graphs` does not hold out.
_WIDTH = 32  # of a node's state
_STEPS = 200  # of Adam, each on all rooms
_LEARNING_RATE = 0.01  # in the first half; it then falls to 0
_MASKED = 0.25  # the share of things that are masked in a step
_DROPOUT = 0.5  # in the pass with masks
_WORD_NOISE = 0.1  # the spread of the noise on word vectors
_RECONSTRUCTION = 0.3  # the weight of that loss, beside the naming of masked nodes
_INVARIANCE = 0.5  # the weight of the loss that draws a masked node to its unmasked state
_DECAY = 0.005  # Adam's weight decay
_DECAYS = {"own": 0.05, "bias": 0.003, "repeat": 0.0}  # the weights that have another decay


def train_lagraph(rooms: Rooms, source: str, seed: int) -> LaGraph:
    torch.manual_seed(seed)
    scans, shares = weighted_scans(rooms)
    names, indices = np.unique([label for scan in scans for label in scan.labels], return_inverse=True)
    header = LaGraphHeader(
        format_version=1, model="lagraph", labels=names.tolist(), width=_WIDTH, source=source
    )
    labels, words = torch.from_numpy(indices), torch.from_numpy(word_vectors(header.labels))
    worth = torch.tensor(np.repeat(shares * len(rooms), [len(scan.labels) for scan in scans])).float()
    is_thing = torch.from_numpy(~np.isin(names, [FLOOR, WALL]))[labels]
    one_hot = functional.one_hot(labels) * is_thing[:, None].float()
    wiring = Wiring(*map(_Sparse, vars(Wiring.of(scans)).values()))

    weights = {name: 0.05 * torch.randn(shape) for name, shape in shapes(len(names), _WIDTH).items()}
    weights["words"] *= 4
    weights["repeat"] += 1
    log_counts = (labels.bincount(worth * is_thing) + 0.01).log()
    weights["bias"] = log_counts - log_counts.median()
    adam = torch.optim.Adam(
        {"params": weight.requires_grad_(), "weight_decay": _DECAYS.get(name, _DECAY)}
        for name, weight in weights.items()
    )

    def loss() -> Tensor:
        draws = torch.rand(len(labels)) + ~is_thing
        masked = draws <= draws.min().clamp(min=_MASKED)  # one at least
        known = words @ weights["words"] + weights["own"]
        vectors, hidden = known.index_select(0, labels), masked[:, None].float()
        blur = _WORD_NOISE * torch.randn(len(labels), DIMENSIONS) @ weights["words"]
        whole = encode(weights, vectors, 0 * hidden, wiring)
        damaged = encode(weights, vectors + blur, hidden, wiring, _dropout)[masked]

        reconstruction = functional.cross_entropy(whole @ known.T + weights["bias"], labels)
        invariance = functional.mse_loss(damaged, whole[masked]).sqrt()
        repeated = repeats(weights, one_hot * (1 - hidden), wiring)[masked]
        logits = damaged @ known.T + weights["bias"] + repeated
        naming = functional.cross_entropy(logits, labels[masked], reduction="none") @ worth[masked]
        return naming / worth[masked].sum() + _RECONSTRUCTION * reconstruction + _INVARIANCE * invariance

    for step in tracked(range(_STEPS), "LaGraph", _STEPS):
        for group in adam.param_groups:
            group["lr"] = _LEARNING_RATE * min(1, 2 - 2 * step / _STEPS)
        adam.zero_grad()
        loss().backward()
        adam.step()
    return LaGraph(header, {name: weight.detach().numpy() for name, weight in weights.items()})


def _dropout(states: Tensor) -> Tensor:
    return states * (torch.rand_like(states) > _DROPOUT) / (1 - _DROPOUT)


class _Sparse:
    """A SciPy matrix that multiplies tensors."""

    def __init__(self, matrix: Any) -> None:
        self._rows, self._columns, self._shares = map(torch.from_numpy, (*matrix.nonzero(), matrix.data))
        self._height = matrix.shape[0]

    def __matmul__(self, values: Tensor) -> Tensor:
        terms = values.index_select(0, self._columns) * self._shares[:, None]
        return values.new_zeros(self._height, values.shape[1]).index_add_(0, self._rows.long(), terms)
