"""Iterative Scene Graph Generation (Khandelwal and Sigal, NeurIPS 2022).

Departures: the boxes are given, so there is a query for each ordered pair and no bipartite matching; queries
that share a subject, or an object, share its state, which hears its own triplets, each weighed by the last
step's belief in it, in place of attention; the encoder reads labels and boxes, not pixels; there are three
steps, not six; the loss is not reweighted, since `debias` does that for any model.
"""

import torch
from pydantic import Field
from torch import Tensor, nn

from sgg_ros.graph.word_vectors import DIMENSIONS
from sgg_ros.perception.relations.batch import Batch
from sgg_ros.perception.relations.geometry import BOX_COLUMNS, PAIR_COLUMNS
from sgg_ros.perception.relations.networks import Network, NetworkOptions, Output, Sizes
from sgg_ros.perception.relations.networks.layers import Attention, LabelHead, Words, mlp, rows, sum_by


class Iterative(Network):
    """Refines each triplet in steps. `train --pretrained` can fill `encoder` and the fixed `embeddings`."""

    class Options(NetworkOptions):
        width: int = Field(64, ge=4, le=1024)
        steps: int = Field(3, ge=1, le=12)

    embeddings: Tensor

    def __init__(self, sizes: Sizes, options: Options) -> None:
        super().__init__(sizes, options)
        width = options.width
        self.words, self.encoder = Words(sizes), SceneEncoder(width)
        self.register_buffer("embeddings", torch.zeros(sizes.labels, DIMENSIONS))
        self.own = nn.Linear(sizes.labels + DIMENSIONS + sizes.features, width)
        self.dropout, self.renamer = nn.Dropout(options.dropout), LabelHead(sizes, width)
        self.query, self.classifier = nn.Linear(PAIR_COLUMNS, width), nn.Linear(width, 1 + sizes.predicates)
        self.steps = nn.ModuleList(DecoderStep(width, options.dropout) for _ in range(options.steps))

    def forward(self, batch: Batch[Tensor]) -> Output:
        own = torch.cat([batch.labels, batch.labels @ self.embeddings, self.dropout(batch.features) / 4], 1)
        scene = self.encoder(self.words(batch.labels), batch.box_geometry, batch.subjects, batch.objects)
        subjects = objects = self.dropout((scene + self.own(own)).relu())
        predicates, outputs = self.query(batch.pair_geometry), []
        belief = torch.zeros_like(predicates[:, :1])
        for step in self.steps:
            subjects, objects, predicates = step(subjects, objects, predicates, belief, batch)
            logits = self.classifier(predicates)
            belief = logits[:, :1].detach().sigmoid()
            outputs.append(Output(logits[:, 1:], logits[:, 0]))
        return outputs[-1]._replace(labels=self.renamer(subjects + objects), earlier=tuple(outputs[:-1]))


class SceneEncoder(nn.Module):
    """Encodes nodes with their neighbours, as (N, width). It has no classes, so any graphs can train it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.meaning, self.box = nn.Linear(DIMENSIONS, width), nn.Linear(BOX_COLUMNS, width)
        self.context = Attention(width, width)

    def forward(self, words: Tensor, box_geometry: Tensor, receivers: Tensor, senders: Tensor) -> Tensor:
        nodes = self.meaning(words) + self.box(box_geometry)
        encoded: Tensor = nodes + self.context(nodes, rows(nodes.relu(), senders), receivers)
        return encoded


class DecoderStep(nn.Module):
    """One step: decodes subject, object and predicate in turn, each given the others so far."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.subject, self.object = EntityDecoder(width, dropout), EntityDecoder(width, dropout)
        self.from_subject, self.from_object = nn.Linear(width, width), nn.Linear(width, width)
        self.from_last, self.from_rivals = nn.Linear(width, width), nn.Linear(6, width)
        self.predicate = nn.Linear(width, width)

    def forward(
        self, subjects: Tensor, objects: Tensor, predicates: Tensor, belief: Tensor, batch: Batch[Tensor]
    ) -> tuple[Tensor, Tensor, Tensor]:
        """`belief` is (M, 1): the last step's chance that each triplet is in the graph."""
        believed, count = belief * predicates, len(subjects)
        totals = torch.cat([sum_by(end, belief, count) for end in (batch.subjects, batch.objects)], dim=1)
        subjects = self.subject(subjects, objects, sum_by(batch.subjects, believed, count), totals)
        objects = self.object(objects, subjects, sum_by(batch.objects, believed, count), totals.flip(1))
        ends = rows(self.from_subject(subjects), batch.subjects)
        ends = ends + rows(self.from_object(objects), batch.objects)
        last = self.from_last(predicates) + self.from_rivals(_rivals(belief, totals, batch))
        return subjects, objects, predicates + self.predicate((ends + last).relu())


def _rivals(belief: Tensor, totals: Tensor, batch: Batch[Tensor]) -> Tensor:
    """(M, 6): the belief in a triplet, in its reverse, and in the other triplets of its two things."""
    reverse = rows(belief, (batch.objects * len(totals) + batch.subjects).argsort())
    both = torch.cat([belief, reverse], dim=1)
    others = rows(totals, batch.subjects) - both, rows(totals, batch.objects) - both.flip(1)
    return (torch.cat([both, *others], dim=1).clamp(min=0) + 0.05).log() / 2


class EntityDecoder(nn.Module):
    """Updates each thing in one role, from its other role and from the triplets in which it has this one."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.norm, self.dropout = nn.LayerNorm(3 * width), nn.Dropout(dropout)
        self.update, self.claimed = mlp(3 * width, width, width), nn.Linear(3, width)

    def forward(self, own: Tensor, other: Tensor, triplets: Tensor, totals: Tensor) -> Tensor:
        """`triplets` is their sum, weighed by belief. `totals` is that belief, in this role and the other."""
        heard = self.norm(torch.cat([own, other, triplets / (1 + totals[:, :1])], dim=1))
        claims = (torch.cat([totals, totals.sum(dim=1, keepdim=True)], dim=1) + 0.1).log()
        updated: Tensor = own + self.dropout(self.update(heard)) + self.claimed(claims)
        return updated
