"""Deep Relational Network (Dai, Zhang and Lin, CVPR 2017).

Departures: the masks are 16 cells a side, not 32, and each cell holds the share of it that the box covers;
the union box has no appearance, so a pair is its masks alone; the beliefs between inference units are
rectified vectors, since softmaxes over labels that are given would never change; no pairs are filtered out.
"""

import torch
from pydantic import Field
from torch import Tensor, nn

from sgg_ros.perception.relations.batch import Batch
from sgg_ros.perception.relations.networks import Network, NetworkOptions, Output, Sizes
from sgg_ros.perception.relations.networks.layers import LabelHead, ObjectEncoder, mean_by, rows

_CELLS = 16  # along each side of a mask; the paper has 32


class DrNet(Network):
    """A CNN on the masks of a pair's boxes, then unrolled inference in the triplet's CRF."""

    class Options(NetworkOptions):
        width: int = Field(64, ge=4, le=1024)
        steps: int = Field(3, ge=1, le=12)

    unrelated_share = 0.15

    def __init__(self, sizes: Sizes, options: Options) -> None:
        super().__init__(sizes, options)
        width = options.width
        self.encoder = ObjectEncoder(sizes, width, options.dropout)
        self.spatial = nn.Sequential(
            *(nn.Conv2d(2, 16, 4, stride=4), nn.ReLU(), nn.Conv2d(16, 32, 2, stride=2), nn.ReLU()),
            *(nn.Flatten(), nn.Linear(32 * (_CELLS // 8) ** 2, width), nn.LayerNorm(width)),
        )
        self.units = nn.ModuleList(InferenceUnit(width) for _ in range(options.steps))
        self.classifier, self.renamer = nn.Linear(width, 1 + sizes.predicates), LabelHead(sizes, width)

    def forward(self, batch: Batch[Tensor]) -> Output:
        things, ends = self.encoder(batch), (batch.subjects, batch.objects)
        layout = self.spatial(dual_masks(*(rows(batch.boxes, end) for end in ends)) - 0.5)
        beliefs = unary = rows(things, batch.subjects), layout, rows(things, batch.objects)
        for unit in self.units:
            beliefs = unit(unary, beliefs)
        subjects, predicates, objects = beliefs
        logits = self.classifier(predicates)
        things = mean_by(torch.cat(ends), torch.cat([subjects, objects]), len(things))
        return Output(logits[:, 1:], logits[:, 0], self.renamer(things))


class InferenceUnit(nn.Module):
    """One step of mean-field inference in the triplet's CRF: each of the three is updated from the others."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.potentials = nn.ModuleList(nn.Linear(2 * width, width) for _ in range(3))

    def forward(self, unary: tuple[Tensor, ...], beliefs: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        return tuple(
            (unary[own] + potential(torch.cat(beliefs[:own] + beliefs[own + 1 :], dim=1))).relu()
            for own, potential in enumerate(self.potentials)
        )


def dual_masks(subjects: Tensor, objects: Tensor) -> Tensor:
    """(M, 2, rows, columns): the two (M, 4) boxes within their union."""
    boxes = torch.stack([subjects, objects], dim=1).unflatten(2, (2, 2))  # pair, role, corner, axis
    low, high = boxes.amin(dim=(1, 2), keepdim=True), boxes.amax(dim=(1, 2), keepdim=True)
    in_cells = _CELLS * (boxes - low) / (high - low).clamp(min=1e-6)
    passed = (in_cells[..., None] - torch.arange(_CELLS, device=boxes.device)).clamp(0, 1)
    across, down = (passed[:, :, 1] - passed[:, :, 0]).unbind(dim=2)
    return torch.mul(down[..., None], across[:, :, None])
