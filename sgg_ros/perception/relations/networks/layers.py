"""Parts that networks share."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from sgg_ros.arrays import Floats
from sgg_ros.graph.word_vectors import DIMENSIONS
from sgg_ros.perception.relations.batch import Batch
from sgg_ros.perception.relations.geometry import BOX_COLUMNS, PAIR_COLUMNS
from sgg_ros.perception.relations.networks import Sizes

_WORD_NOISE = 0.25  # in training, so that what is learnt of a word holds for its neighbours
_ATTENTION_WIDTH = 16  # of the hidden layer that scores a message


@dataclass(frozen=True, eq=False)
class Knowledge:
    """Statistics of the training data, for each module that has a method `prime(knowledge)`."""

    words: Floats  # a unit vector for each label
    frequencies: Callable[[], Floats]  # P(predicate | the two labels), as FREQ has it
    together: Callable[[], Floats]  # P(the column's label is in an image | the row's label is)


class Words(nn.Module):
    """Turns (N, labels) mixtures into (N, DIMENSIONS) word vectors."""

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
    """Encodes each object's label, box and features, as (N, width)."""

    def __init__(self, sizes: Sizes, width: int, dropout: float) -> None:
        super().__init__()
        self.words, self.dropout = Words(sizes), nn.Dropout(dropout)
        self.linear = nn.Linear(DIMENSIONS + sizes.labels + BOX_COLUMNS + sizes.features, width)

    def forward(self, batch: Batch[Tensor]) -> Tensor:
        parts = [self.words(batch.labels), batch.labels, batch.box_geometry, self.dropout(batch.features) / 4]
        encoded: Tensor = self.dropout(self.linear(torch.cat(parts, dim=1)).relu())
        return encoded


class PairEncoder(nn.Module):
    """Encodes each pair's geometry and its two (N, inputs) objects, as (M, width)."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.roles, self.layout = nn.Linear(inputs, 2 * width, bias=False), nn.Linear(PAIR_COLUMNS, width)

    def forward(self, things: Tensor, batch: Batch[Tensor]) -> Tensor:
        subjects, objects = self.roles(things).chunk(2, dim=1)
        layout: Tensor = self.layout(batch.pair_geometry)
        return (rows(subjects, batch.subjects) + rows(objects, batch.objects) + layout).relu()


class LabelHead(nn.Module):
    """Predicts `Output.labels` from (N, width) states. Without features there is no guess to correct."""

    def __init__(self, sizes: Sizes, width: int) -> None:
        super().__init__()
        self.linear = nn.Linear(width, sizes.labels) if sizes.features else None

    def forward(self, things: Tensor) -> Tensor | None:
        return self.linear(things) if self.linear else None


class FrequencyTable(nn.Module):
    """Looks up FREQ's (M, predicates) logits for each pair's likeliest labels."""

    table: Tensor

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        shape = sizes.labels, sizes.labels, sizes.predicates
        self.register_buffer("table", torch.zeros(shape, dtype=torch.float16))

    def prime(self, knowledge: Knowledge) -> None:
        self.table.copy_(torch.from_numpy(knowledge.frequencies()).log())

    def forward(self, labels: Tensor, batch: Batch[Tensor]) -> Tensor:
        label = labels.argmax(dim=1)
        return self.table[label[batch.subjects], label[batch.objects]].float()


class FrequencyBias(FrequencyTable):
    """A frequency table with a learned weight."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        self.weight = nn.Parameter(torch.tensor(0.5))

    def forward(self, labels: Tensor, batch: Batch[Tensor]) -> Tensor:
        return self.weight * super().forward(labels, batch)


class Attention(nn.Module):
    """Averages each receiver's messages, with weights from a two-layer network."""

    def __init__(self, width: int, message_width: int) -> None:
        super().__init__()
        self.query, self.key = nn.Linear(width, _ATTENTION_WIDTH), nn.Linear(message_width, _ATTENTION_WIDTH)
        self.score, self.value = nn.Linear(_ATTENTION_WIDTH, 1), nn.Linear(message_width, width, bias=False)

    def forward(self, receivers: Tensor, messages: Tensor, to: Tensor) -> Tensor:
        # tanh bounds the scores, so the softmax needs no maximum.
        weights = self.score((rows(self.query(receivers), to) + self.key(messages)).tanh()).exp()
        total = sum_by(to, weights, len(receivers)).clamp(min=1e-9)
        heard: Tensor = self.value(sum_by(to, weights * messages, len(receivers)) / total)
        return heard


def mlp(inputs: int, width: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, outputs))


def rows(values: Tensor, indices: Tensor) -> Tensor:
    """Return `values[indices]`. The gradient of plain indexing is several times slower on a CPU."""
    return values.index_select(0, indices)


def sum_by(group: Tensor, values: Tensor, groups: int) -> Tensor:
    """(groups, ...): the sum of the rows in each group."""
    return values.new_zeros(groups, *values.shape[1:]).index_add(0, group, values)


def mean_by(group: Tensor, values: Tensor, groups: int) -> Tensor:
    """(groups, width), with zeros for a group that has no rows."""
    return sum_by(group, values, groups) / torch.bincount(group, minlength=groups).clamp(min=1)[:, None]


def ranks_within(group: Tensor, key: Tensor) -> Tensor:
    """Return each row's rank within its group, in the order of `key`. `group` is sorted."""
    order = key.argsort(stable=True)
    order = order[group[order].argsort(stable=True)]
    return order.argsort() - torch.searchsorted(group, group)
