"""A relation network from outside the package, as docs/training.md shows it."""

from pydantic import Field
from torch import nn

from sgg_ros.perception.relations.geometry import PAIR_COLUMNS
from sgg_ros.perception.relations.networks import Network, Output
from sgg_ros.perception.relations.networks.layers import ObjectEncoder, mlp
from sgg_ros.settings import Settings


class Difference(Network):
    class Options(Settings):
        width: int = Field(64, ge=1)

    def __init__(self, sizes, options):
        super().__init__(sizes, options)
        self.encoder = ObjectEncoder(sizes, options.width, dropout=0.1)
        self.layout = nn.Linear(PAIR_COLUMNS, options.width)
        self.head = mlp(options.width, options.width, 1 + sizes.predicates)

    def forward(self, batch):
        things = self.encoder(batch)
        logits = self.head(things[batch.objects] - things[batch.subjects] + self.layout(batch.pair_geometry))
        return Output(predicates=logits[:, 1:], related=logits[:, 0])
