"""VCTree (Tang, Zhang, Wu, Luo and Liu, CVPR 2019).

Departures: the scores that shape the tree learn only from which pairs are annotated, with no REINFORCE stage
after that, and they also rank the pairs; the tree keeps its branches and has a child-sum TreeLSTM, where the
paper makes it binary; one bidirectional TreeLSTM serves both labels and predicates; a pair's geometry and its
two objects stand in for the features of its union box.
"""

import numpy as np
import torch
from pydantic import Field
from scipy.sparse import coo_matrix, csgraph
from torch import Tensor, nn

from sgg_ros.perception.relations.batch import Batch
from sgg_ros.perception.relations.networks import Network, NetworkOptions, Output, Sizes
from sgg_ros.perception.relations.networks.layers import (
    LabelHead,
    ObjectEncoder,
    PairEncoder,
    mlp,
    ranks_within,
    rows,
    sum_by,
)


class VcTree(Network):
    """A bidirectional TreeLSTM on the maximum spanning tree of learned pair scores."""

    class Options(NetworkOptions):
        width: int = Field(96, ge=4, le=1024)

    def __init__(self, sizes: Sizes, options: Options) -> None:
        super().__init__(sizes, options)
        width, narrow = options.width, options.width // 3
        self.encoder = ObjectEncoder(sizes, width, options.dropout)
        self.correlation, self.score = PairEncoder(width, 2 * narrow), mlp(2 * narrow, narrow, 1)
        self.upward, self.downward = TreeLstm(width, narrow), TreeLstm(width, narrow)
        self.union, self.renamer = (
            PairEncoder(width + 2 * narrow, width),
            LabelHead(sizes, width + 2 * narrow),
        )
        self.classifier = nn.Linear(width, sizes.predicates)

    def forward(self, batch: Batch[Tensor]) -> Output:
        things = self.encoder(batch)
        related = self.score(self.correlation(things, batch))[:, 0]
        children, parents, depth = spanning_trees(related.detach().float().nan_to_num().sigmoid(), batch)
        up = self.upward(things, children, parents, depth)
        down = self.downward(things, parents, children, depth)
        context = torch.cat([things, up, down], dim=1)
        return Output(self.classifier(self.union(context, batch)), related, self.renamer(context))


def spanning_trees(chances: Tensor, batch: Batch[Tensor]) -> tuple[Tensor, Tensor, int]:
    """Children, their parents and the greatest depth, in each image's maximum spanning tree.

    Its root is the object with the highest sum of `chances`, which has a value for each pair.
    """
    count, ends = len(batch.image), torch.stack([batch.subjects, batch.objects])
    totals = sum_by(ends.flatten(), chances.repeat(2), count)
    roots = np.flatnonzero(ranks_within(batch.image, -totals).cpu().numpy() == 0)
    costs = coo_matrix((2 - chances.double().cpu().numpy(), ends.int().cpu().numpy()), (count, count))
    forest = csgraph.minimum_spanning_tree(costs + costs.T)
    depths, parents, _ = csgraph.dijkstra(
        forest, directed=False, indices=roots, return_predecessors=True, unweighted=True, min_only=True
    )
    parent = torch.as_tensor(parents, dtype=torch.long, device=chances.device)
    children = (parent >= 0).nonzero()[:, 0]
    return children, parent[children], int(depths[np.isfinite(depths)].max())


class TreeLstm(nn.Module):
    """The child-sum TreeLSTM (Tai, Socher and Manning, ACL 2015), along either direction of the edges."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.from_input, self.from_senders = nn.Linear(inputs, 3 * width), nn.Linear(width, 3 * width, False)
        self.keep_input, self.keep_sender = nn.Linear(inputs, width), nn.Linear(width, width, False)

    def forward(self, inputs: Tensor, senders: Tensor, receivers: Tensor, depth: int) -> Tensor:
        """Update all nodes at once, in rounds that each settle one more level of the tree."""
        own, keeping = self.from_input(inputs), rows(self.keep_input(inputs), receivers)
        output, memory = _cell(own, 0)
        for _ in range(depth):
            sent = rows(output, senders)
            kept = (keeping + self.keep_sender(sent)).sigmoid() * rows(memory, senders)
            sums = own + self.from_senders(sum_by(receivers, sent, len(own)))
            output, memory = _cell(sums, sum_by(receivers, kept, len(own)))
        return output


def _cell(sums: Tensor, kept: Tensor | float) -> tuple[Tensor, Tensor]:
    write, show, candidate = sums.chunk(3, dim=1)
    memory = kept + write.sigmoid() * candidate.tanh()
    return show.sigmoid() * memory.tanh(), memory
