"""VTransE (Zhang, Kyaw, Chang and Chua, CVPR 2017): a predicate is the translation from subject to object.

With `union` it is what is left of the union once both are taken away, as in UVTransE (Hung, Mallya and
Lazebnik, TPAMI 2021). Departures: a pair's geometry and its two objects stand in for the features of its
union box; weight decay bounds the embeddings, in place of a penalty on their norms; there is no language
module, since the objects' encodings hold their word vectors.
"""

from torch import Tensor, nn

from sgg_ros.perception.relations.batch import Batch
from sgg_ros.perception.relations.geometry import PAIR_COLUMNS
from sgg_ros.perception.relations.networks import Network, NetworkOptions, Output, Sizes
from sgg_ros.perception.relations.networks.layers import ObjectEncoder, PairEncoder, rows


class VTransE(Network):
    """Classifies the difference between the embeddings of a pair's two things."""

    class Options(NetworkOptions):
        union: bool = True

    unrelated_share = 0.15

    def __init__(self, sizes: Sizes, options: Options) -> None:
        super().__init__(sizes, options)
        width = options.width
        self.encoder = ObjectEncoder(sizes, width, options.dropout)
        self.subject, self.object = Projection(width), Projection(width)
        if options.union:
            self.union, self.projection = PairEncoder(width, width), nn.Linear(width, width)
        self.translations = nn.Linear(width, 1 + sizes.predicates)

    def forward(self, batch: Batch[Tensor]) -> Output:
        things = self.encoder(batch)
        subjects = self.subject(things, batch.subjects, batch.pair_geometry)
        objects = self.object(things, batch.objects, batch.pair_geometry)
        if self.options.union:
            translation = self.projection(self.union(things, batch)) - subjects - objects
        else:
            translation = objects - subjects
        logits = self.translations(translation)
        return Output(logits[:, 1:], logits[:, 0])


class Projection(nn.Module):
    """Projects a thing into the space of relations, given where it lies against the other thing."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.thing, self.location = nn.Linear(width, width), nn.Linear(PAIR_COLUMNS, width)
        self.out = nn.Sequential(nn.ReLU(), nn.Linear(width, width))

    def forward(self, things: Tensor, end: Tensor, geometry: Tensor) -> Tensor:
        projected: Tensor = self.out(rows(self.thing(things), end) + self.location(geometry))
        return projected
