"""The weights of the default network, for training. `sgg_ros.perception.relations.default` has its steps."""

import torch
from pydantic import Field
from torch import Tensor, nn

from sgg_ros.graph.words import DIMENSIONS
from sgg_ros.perception.relations.batch import Batch
from sgg_ros.perception.relations.default import default_logits
from sgg_ros.perception.relations.geometry import BOX_COLUMNS, PAIR_COLUMNS
from sgg_ros.perception.relations.networks import Network, Output, Sizes
from sgg_ros.perception.relations.networks.layers import Words, rows, sum_by
from sgg_ros.settings import Settings

_BIDS = 32


class DefaultOptions(Settings):
    width: int = Field(128, ge=4, le=1024)
    dropout: float = Field(0.2, ge=0, lt=1)


class Default(Network):
    Options = DefaultOptions

    def __init__(self, sizes: Sizes, options: DefaultOptions) -> None:
        super().__init__(sizes, options)
        width = options.width
        self.words, self.dropout = Words(sizes), nn.Dropout(options.dropout)
        layers = {
            "meaning": (DIMENSIONS, width),
            "label": (sizes.labels, width),
            "box": (BOX_COLUMNS, width),
            "look": (sizes.features, width),
            "first_subject": (width, width),
            "first_object": (width, width),
            "layout": (PAIR_COLUMNS, width),
            "second": (width, width),
            "predicates": (width, sizes.predicates),
            "bid": (width, _BIDS),
            "own": (width, _BIDS),
            "outgoing": (_BIDS, _BIDS),
            "incoming": (_BIDS, _BIDS),
            "related": (_BIDS, 1),
        }
        for name, (inputs, outputs) in layers.items():
            if inputs:
                self.add_module(name, nn.Linear(inputs, outputs))

    def forward(self, batch: Batch[Tensor]) -> Output:
        count = len(batch.image)
        others = torch.bincount(batch.subjects, minlength=count).clamp(min=1)[:, None]

        def mean_by(group: Tensor, values: Tensor) -> Tensor:
            return sum_by(group, values, count) / others

        weights, words = dict(self.named_parameters()), self.words(batch.labels)
        return Output(*default_logits(weights, batch, words, rows, mean_by, self.dropout))
