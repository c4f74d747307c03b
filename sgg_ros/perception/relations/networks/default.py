"""The weights of the default network, for training. `sgg_ros.perception.relations.default` has its steps."""

from functools import partial

from torch import Tensor, nn

from sgg_ros.graph.word_vectors import DIMENSIONS
from sgg_ros.perception.relations.batch import Batch
from sgg_ros.perception.relations.default import default_logits
from sgg_ros.perception.relations.geometry import BOX_COLUMNS, PAIR_COLUMNS
from sgg_ros.perception.relations.networks import Network, NetworkOptions, Output, Sizes
from sgg_ros.perception.relations.networks.layers import Words, mean_by, rows

_BIDS = 32  # the width of the messages between pairs that share an object


class Default(Network):
    """Holds the default network's layers."""

    Options = NetworkOptions

    def __init__(self, sizes: Sizes, options: NetworkOptions) -> None:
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
        mean = partial(mean_by, groups=len(batch.image))
        weights, words = dict(self.named_parameters()), self.words(batch.labels)
        return Output(*default_logits(weights, batch, words, rows, mean, self.dropout))
