"""Energy-based learning (Suhail et al., CVPR 2021): a second network judges each image's graph as a whole.

It is used only in training. Departures: a graph has its true labels and only its annotated pairs, since
annotators skip most true relations; one small edged graph network reads both the image and the graph; the
predicted graph is sampled, or sharpness alone would tell it from the true one; there are two Langevin steps;
the relation network lowers the energy of its own graph, and only the energy's network learns the contrast.
"""

from collections.abc import Callable
from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from sgg_ros.perception.relations.batch import Batch
from sgg_ros.perception.relations.networks import Output, Sizes
from sgg_ros.perception.relations.networks.layers import ObjectEncoder, PairEncoder, mean_by, mlp, sum_by
from sgg_ros.training.relations.batches import Targets

_WIDTH = 32  # of the energy's network
_LANGEVIN_STEPS = 2  # from the predicted graph towards one of lower energy
_STEP_SIZE = 1.0  # of each, in units of the energy's slope
_NOISE = 0.005  # the spread of the noise that each adds
_WEIGHT = 0.3  # of the energy, beside the relation network's own loss


class EnergyLoss(nn.Module):
    """The energy's network. Calling it gives the loss that trains both networks."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.encoder, self.image_edges = ObjectEncoder(sizes, _WIDTH, 0.0), PairEncoder(_WIDTH, _WIDTH)
        self.predicate, self.nodes = nn.Linear(sizes.predicates, _WIDTH), mlp(3 * _WIDTH, _WIDTH, _WIDTH)
        self.gate, self.head = nn.Linear(_WIDTH, 1), mlp(_WIDTH, _WIDTH, 1)

    def forward(self, batch: Batch[Tensor], output: Output, targets: Targets) -> Tensor:
        annotated = targets.predicates.sum(dim=1) > 0
        labels = functional.one_hot(targets.labels, batch.labels.shape[1]).float()
        energy = self.of_images(replace(batch.with_pairs(annotated), labels=labels))
        predicted = functional.gumbel_softmax(output.predicates[annotated].float(), hard=True)
        sample = predicted.detach()
        slopes: list[Tensor] = []
        for _ in range(_LANGEVIN_STEPS):
            slopes += torch.autograd.grad(energy(sample.requires_grad_()).sum(), sample)
            sample = _shaken(sample.detach() - _STEP_SIZE * slopes[-1])
        true = functional.gumbel_softmax(targets.predicates[annotated].log(), hard=True)
        low, high = energy(_shaken(true)), energy(sample)
        # It adds nothing to the loss, but hands the energy's slope to the relation network alone.
        descent: Tensor = ((predicted - predicted.detach()) * slopes[0]).sum() / len(low)
        return (low - high + low.square() + high.square()).mean() + _WEIGHT * descent

    def of_images(self, batch: Batch[Tensor]) -> Callable[[Tensor], Tensor]:
        """From (M, predicates) chances to an energy for each image."""
        things, count = self.encoder(batch), len(batch.image)
        pairs = self.image_edges(things, batch)

        def energy(predicates: Tensor) -> Tensor:
            edges = (1 + pairs) * self.predicate(predicates)
            heard = [mean_by(end, edges, count) for end in (batch.subjects, batch.objects)]
            nodes = self.nodes(torch.cat([things, *heard], dim=1))
            pooled = sum_by(batch.image, self.gate(nodes).sigmoid() * nodes, int(batch.image[-1]) + 1)
            energies: Tensor = self.head(pooled)[:, 0].float()
            return energies

        return energy


def _shaken(chances: Tensor) -> Tensor:
    return (chances + _NOISE * torch.randn_like(chances)).clamp(0, 1)
