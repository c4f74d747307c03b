"""Parts that networks share."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from sgg_ros.arrays import Floats
from sgg_ros.graph.words import DIMENSIONS
from sgg_ros.perception.relations.batch import Batch
from sgg_ros.perception.relations.geometry import BOX_COLUMNS
from sgg_ros.perception.relations.networks import Sizes

_WORD_NOISE = 0.25  # in training, so that what is learnt of a word holds for its neighbours


@dataclass(frozen=True, eq=False)
class Knowledge:
    """Before training, each module that has a method `prime(knowledge)` is given this.

    `words` is a unit vector for each label. `frequencies()` is P(predicate | the two labels), as FREQ's.
    """

    words: Floats
    frequencies: Callable[[], Floats]


class Words(nn.Module):
    """(N, labels) mixtures to (N, DIMENSIONS) word vectors."""

    vectors: Tensor

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.register_buffer("vectors", torch.zeros(sizes.labels, DIMENSIONS))

    def prime(self, knowledge: Knowledge) -> None:
        self.vectors.copy_(4 * torch.from_numpy(knowledge.words))  # about as strong as the geometry

    def forward(self, labels: Tensor) -> Tensor:
        words = labels @ self.vectors
        return words + _WORD_NOISE * torch.randn_like(words) if self.training else words


class ObjectEncoder(nn.Module):
    """(N, width) from each object's label, box and features."""

    def __init__(self, sizes: Sizes, width: int, dropout: float) -> None:
        super().__init__()
        self.words, self.dropout = Words(sizes), nn.Dropout(dropout)
        self.linear = nn.Linear(DIMENSIONS + sizes.labels + BOX_COLUMNS + sizes.features, width)

    def forward(self, batch: Batch[Tensor]) -> Tensor:
        parts = [self.words(batch.labels), batch.labels, batch.box_geometry, self.dropout(batch.features) / 4]
        encoded: Tensor = self.dropout(self.linear(torch.cat(parts, dim=1)).relu())
        return encoded


class FrequencyBias(nn.Module):
    """(M, predicates): FREQ's logits for each pair's likeliest labels, at a learned weight."""

    table: Tensor

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        shape = sizes.labels, sizes.labels, sizes.predicates
        self.register_buffer("table", torch.zeros(shape, dtype=torch.float16))
        self.weight = nn.Parameter(torch.tensor(0.5))

    def prime(self, knowledge: Knowledge) -> None:
        self.table.copy_(torch.from_numpy(knowledge.frequencies()).log())

    def forward(self, labels: Tensor, batch: Batch[Tensor]) -> Tensor:
        label = labels.argmax(dim=1)
        return self.weight * self.table[label[batch.subjects], label[batch.objects]].float()


def mlp(inputs: int, width: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, outputs))


def rows(values: Tensor, indices: Tensor) -> Tensor:
    """`values[indices]`, whose gradient is several times slower on a CPU."""
    return values.index_select(0, indices)


def sum_by(group: Tensor, values: Tensor, groups: int) -> Tensor:
    """(groups, ...): the sum of the rows in each group."""
    return values.new_zeros(groups, *values.shape[1:]).index_add(0, group, values)


def places(group: Tensor, key: Tensor) -> Tensor:
    """Each row's place within its group, in the order of `key`. `group` is sorted."""
    order = key.argsort(stable=True)
    order = order[group[order].argsort(stable=True)]
    return order.argsort() - torch.searchsorted(group, group)
