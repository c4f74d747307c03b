"""The two towers of OWL-ViT and of SigLIP, as torch modules.

An image tower takes (B, side, side, 3) bytes of RGB, and a text tower takes (B, tokens) ids. Scales and
biases are folded into the vectors, so that the dot product of an image's and a text's is the model's logit.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, pad
from transformers import AutoImageProcessor, OwlViTForObjectDetection, SiglipModel

from sgg_ros.perception.detectors.model_card import ModelCard
from sgg_ros.perception.detectors.networks import from_folder, pretrained


class _Tower(nn.Module):
    mean: Tensor
    std: Tensor

    def __init__(self, card: ModelCard) -> None:
        super().__init__()
        self.model = pretrained(
            OwlViTForObjectDetection if card.model_type == "owlvit" else SiglipModel, card
        )
        processor = from_folder(AutoImageProcessor, card)
        self.register_buffer("mean", 255 * torch.tensor(processor.image_mean))
        self.register_buffer("std", 255 * torch.tensor(processor.image_std))

    def _pixels(self, images: Tensor) -> Tensor:
        return ((images.to(self.mean.dtype) - self.mean) / self.std).permute(0, 3, 1, 2)


class _OwlImages(_Tower):
    def forward(self, images: Tensor) -> Tensor:
        """For each patch: x0, y0, x1, y1 as fractions of the image's sides, and then its vector."""
        grid, head = self.model.image_embedder(self._pixels(images))[0], self.model.class_head
        patches = grid.flatten(1, 2)
        centre, size = self.model.box_predictor(patches, grid).chunk(2, dim=-1)
        vectors = torch.cat([normalize(head.dense0(patches), dim=-1), head.logit_shift(patches)], dim=-1)
        scale = head.elu(head.logit_scale(patches)) + 1
        return torch.cat([centre - size / 2, centre + size / 2, scale * vectors], dim=-1)


class _OwlTexts(_Tower):
    def forward(self, ids: Tensor) -> Tensor:
        owl = self.model.owlvit
        vectors = owl.text_projection(owl.text_model(input_ids=ids).pooler_output)
        return pad(normalize(vectors, dim=-1), (0, 1), value=1.0)


class _SiglipImages(_Tower):
    def forward(self, images: Tensor) -> Tensor:
        vectors = self.model.vision_model(pixel_values=self._pixels(images)).pooler_output
        scaled = normalize(vectors, dim=-1) * self.model.logit_scale.exp()
        return torch.cat([scaled, self.model.logit_bias.expand(len(images), 1)], dim=-1)


class _SiglipTexts(_Tower):
    def forward(self, ids: Tensor) -> Tensor:
        return pad(normalize(self.model.text_model(input_ids=ids).pooler_output, dim=-1), (0, 1), value=1.0)


def load_tower(card: ModelCard, reads_text: bool) -> nn.Module:
    towers = (_OwlImages, _OwlTexts) if card.model_type == "owlvit" else (_SiglipImages, _SiglipTexts)
    return towers[reads_text](card).eval().requires_grad_(False)
