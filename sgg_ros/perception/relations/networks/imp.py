"""Iterative Message Passing (Xu, Zhu, Choy and Fei-Fei, CVPR 2017).

Departures: a pair's geometry and its two objects stand in for the features of its union box; the first states
are those encodings themselves; a node takes the mean of its messages, not their sum, since a robot's frame
may hold more objects than any training image; boxes are not refined.
"""

from pydantic import Field
from torch import Tensor, nn

from sgg_ros.perception.relations.batch import Batch
from sgg_ros.perception.relations.networks import Network, NetworkOptions, Output, Sizes
from sgg_ros.perception.relations.networks.layers import LabelHead, ObjectEncoder, PairEncoder, mean_by, rows


class Imp(Network):
    """GRUs on the nodes and on the edges, which pass gated messages to each other."""

    class Options(NetworkOptions):
        width: int = Field(64, ge=4, le=1024)
        steps: int = Field(2, ge=1, le=12)

    def __init__(self, sizes: Sizes, options: Options) -> None:
        super().__init__(sizes, options)
        width = options.width
        self.encoder, self.union = ObjectEncoder(sizes, width, options.dropout), PairEncoder(width, width)
        self.node_gru, self.edge_gru = nn.GRUCell(width, width), nn.GRUCell(width, width)
        self.node_gates, self.edge_gates = nn.Linear(width, 4), nn.Linear(width, 4)
        self.classifier, self.renamer = nn.Linear(width, 1 + sizes.predicates), LabelHead(sizes, width)

    def forward(self, batch: Batch[Tensor]) -> Output:
        nodes = self.encoder(batch)
        edges = self.union(nodes, batch)
        for _ in range(self.options.steps):
            to_nodes, to_edges = self.messages(nodes, edges, batch.subjects, batch.objects)
            nodes, edges = self.node_gru(to_nodes, nodes), self.edge_gru(to_edges, edges)
        logits = self.classifier(edges)
        return Output(logits[:, 1:], logits[:, 0], self.renamer(nodes))

    def messages(
        self, nodes: Tensor, edges: Tensor, subjects: Tensor, objects: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Message pooling: at each end of an edge, one learned gate lets the edge speak, and one the node."""
        to_nodes, to_edges = [], []
        gates = zip(self.node_gates(nodes).chunk(2, 1), self.edge_gates(edges).chunk(2, 1), strict=True)
        for end, (of_nodes, of_edges) in zip((subjects, objects), gates, strict=True):
            edge_speaks, node_speaks = (rows(of_nodes, end) + of_edges).sigmoid().chunk(2, dim=1)
            to_nodes.append(mean_by(end, edge_speaks * edges, len(nodes)))
            to_edges.append(node_speaks * rows(nodes, end))
        return to_nodes[0] + to_nodes[1], to_edges[0] + to_edges[1]
