"""Graph R-CNN (Yang, Lu, Lee, Batra and Parikh, ECCV 2018).

Departures: a pair's geometry stands in for the features of its union box, and also informs the proposals;
proposals are not suppressed by their overlap, which would drop all but one of the cups on a table; a pruned
pair sends no messages and ranks last, but it is still classified, since predicate detection asks about given
pairs; the semantic level corrects its input instead of replacing it; each layer learns its own attention.
"""

from pydantic import Field
from torch import Tensor, nn

from sgg_ros.graph.word_vectors import DIMENSIONS
from sgg_ros.perception.relations.batch import Batch
from sgg_ros.perception.relations.geometry import PAIR_COLUMNS
from sgg_ros.perception.relations.networks import Network, NetworkOptions, Output, Sizes
from sgg_ros.perception.relations.networks.layers import (
    Attention,
    ObjectEncoder,
    Words,
    mlp,
    ranks_within,
    rows,
)

_PRUNED = 20.0  # is taken from a pruned pair's logit, so that the pair ranks last


class GraphRcnn(Network):
    """Relation proposals, then attentional graph convolutions on features and on scores."""

    class Options(NetworkOptions):
        proposals: int = Field(128, ge=1, le=100_000)

    def __init__(self, sizes: Sizes, options: Options) -> None:
        super().__init__(sizes, options)
        width = options.width
        self.proposer = RelationProposals(sizes, width // 2)
        self.encoder = ObjectEncoder(sizes, width, options.dropout)
        self.union = nn.Linear(PAIR_COLUMNS, width)
        self.feature_level, self.dropout = AttentionalGcn(width, width), nn.Dropout(options.dropout)
        self.object_head, self.pair_head = nn.Linear(width, sizes.labels), mlp(width, width, sizes.predicates)
        self.semantic_level = AttentionalGcn(sizes.labels, sizes.predicates)

    def forward(self, batch: Batch[Tensor]) -> Output:
        related = self.proposer(batch)
        is_kept = ranks_within(batch.image[batch.subjects], -related.detach()) < self.options.proposals
        graph = batch.subjects, batch.objects, is_kept.nonzero()[:, 0]

        things, pairs = self.encoder(batch), self.union(batch.pair_geometry)
        to_things, to_pairs = self.feature_level(things, pairs, *graph)
        things, pairs = (things + to_things).relu(), self.dropout((pairs + to_pairs).relu())

        correction, predicates = self.object_head(things), self.pair_head(pairs)
        labels = batch.labels if batch.named else (batch.labels.clamp(min=1e-9).log() + correction).softmax(1)
        to_labels, to_predicates = self.semantic_level(labels, predicates.softmax(dim=1), *graph)
        related = related if self.training else related - _PRUNED * ~is_kept
        return Output(predicates + to_predicates, related, correction + to_labels)


class RelationProposals(nn.Module):
    """The RePN: a pair's relatedness is the product of what its labels are as subject and as object."""

    def __init__(self, sizes: Sizes, width: int) -> None:
        super().__init__()
        self.words, self.layout = Words(sizes), mlp(PAIR_COLUMNS, width, width)
        self.as_subject, self.as_object = mlp(DIMENSIONS, width, width), mlp(DIMENSIONS, width, width)

    def forward(self, batch: Batch[Tensor]) -> Tensor:
        words = self.words(batch.labels)
        kernel = rows(self.as_subject(words), batch.subjects) * rows(self.as_object(words), batch.objects)
        related: Tensor = ((1 + kernel) * self.layout(batch.pair_geometry)).mean(dim=1)
        return related


class AttentionalGcn(nn.Module):
    """One layer's messages. An object hears its kept pairs and all other objects; a pair hears its two."""

    def __init__(self, thing_width: int, pair_width: int) -> None:
        super().__init__()
        self.skip = Attention(thing_width, thing_width)
        self.as_subject, self.as_object = (Attention(thing_width, pair_width) for _ in range(2))
        self.from_subject, self.from_object = (nn.Linear(thing_width, pair_width) for _ in range(2))

    def forward(
        self, things: Tensor, pairs: Tensor, subjects: Tensor, objects: Tensor, kept: Tensor
    ) -> tuple[Tensor, Tensor]:
        senders = rows(pairs, kept)
        to_things = (
            self.skip(things, rows(things, objects), subjects)
            + self.as_subject(things, senders, subjects[kept])
            + self.as_object(things, senders, objects[kept])
        )
        return to_things, rows(self.from_subject(things), subjects) + rows(self.from_object(things), objects)
