"""Knowledge-Embedded Routing Network (Chen, Yu, Chen and Lin, CVPR 2019).

Departures: the graph of objects has one node for each, with its mixture of labels, not one for each label; a
pair's graph has nodes only for the predicates that its labels make likeliest, and the others are scored from
the subject and object; a pair's geometry and its two objects stand in for the features of its union box.
"""

import torch
from pydantic import Field
from torch import Tensor, nn

from sgg_ros.perception.relations.batch import Batch
from sgg_ros.perception.relations.networks import Network, NetworkOptions, Output, Sizes
from sgg_ros.perception.relations.networks.layers import (
    FrequencyTable,
    Knowledge,
    LabelHead,
    ObjectEncoder,
    PairEncoder,
    rows,
)


class Kern(Network):
    """Gated graph networks whose edges are the co-occurrences in the training data."""

    class Options(NetworkOptions):
        width: int = Field(96, ge=4, le=1024)
        steps: int = Field(2, ge=1, le=12)
        routes: int = Field(6, ge=1, le=500)

    unrelated_share = 0.15
    together: Tensor

    def __init__(self, sizes: Sizes, options: Options) -> None:
        super().__init__(sizes, options)
        width, narrow = options.width, options.width // 4
        self.register_buffer("together", torch.zeros(sizes.labels, sizes.labels))
        self.frequencies, self.encoder = FrequencyTable(sizes), ObjectEncoder(sizes, width, options.dropout)
        self.object_gru, self.renamer = nn.GRUCell(width, width), LabelHead(sizes, width)
        self.union, self.predicate = PairEncoder(width, width), nn.Embedding(sizes.predicates, narrow)
        self.as_node, self.as_route = nn.Linear(width, narrow), nn.Linear(width, narrow)
        self.pair_gru, self.vote = nn.GRUCell(narrow, narrow), nn.Linear(narrow, 1)
        self.classifier = nn.Linear(width + 2 * narrow, 1 + sizes.predicates)

    def prime(self, knowledge: Knowledge) -> None:
        self.together.copy_(torch.from_numpy(knowledge.together()))

    def forward(self, batch: Batch[Tensor]) -> Output:
        things = self.route_objects(self.encoder(batch), batch)
        union, nodes = self.union(things, batch), self.as_node(things)
        usual = self.frequencies(batch.labels, batch).softmax(dim=1)
        weights, routes = usual.topk(min(self.options.routes, usual.shape[1]))
        ends = torch.stack([rows(nodes, batch.subjects), rows(nodes, batch.objects)], dim=1)
        ends, predicates = self.route_pairs(
            ends, self.as_route(union)[:, None] + self.predicate(routes), weights[..., None]
        )
        logits = self.classifier(torch.cat([union, ends.flatten(1)], dim=1))
        votes = self.vote(predicates)[..., 0]
        return Output(logits[:, 1:].scatter_add(1, routes, votes), logits[:, 0], self.renamer(things))

    def route_objects(self, things: Tensor, batch: Batch[Tensor]) -> Tensor:
        """An object hears each other one of its image, as loudly as their labels occur together."""
        others = (batch.image[:, None] == batch.image).fill_diagonal_(False)
        weights = batch.labels @ self.together @ batch.labels.T * others / others.sum(1, True).clamp(min=1)
        for _ in range(self.options.steps):
            things = self.object_gru(weights @ things, things)
        return things

    def route_pairs(self, ends: Tensor, predicates: Tensor, weights: Tensor) -> tuple[Tensor, Tensor]:
        """A predicate and the pair's two ends hear each other, as loudly as it is usual for their labels."""
        for _ in range(self.options.steps):
            to_ends = (weights * predicates).sum(dim=1, keepdim=True).expand_as(ends)
            heard = torch.cat([to_ends, weights * ends.sum(dim=1, keepdim=True)], dim=1)
            nodes = self.pair_gru(heard.flatten(0, 1), torch.cat([ends, predicates], dim=1).flatten(0, 1))
            ends, predicates = nodes.view_as(heard).tensor_split([2], dim=1)
        return ends, predicates
