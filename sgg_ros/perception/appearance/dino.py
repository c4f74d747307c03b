"""DINOv2 (Oquab et al. 2023): a feature vector for an image, and one for each of its patches."""

import torch
from transformers import Dinov2Model

from sgg_ros.arrays import Floats, Pixels
from sgg_ros.errors import InputError
from sgg_ros.graph.appearance import FEATURES
from sgg_ros.perception.detectors import chosen_device
from sgg_ros.perception.detectors.model_card import ModelCard
from sgg_ros.perception.detectors.networks import pretrained
from sgg_ros.perception.settings import PerceptionSettings

_MEAN = (0.485, 0.456, 0.406)  # ImageNet's colour statistics, with which DINOv2 was trained
_STD = (0.229, 0.224, 0.225)  # likewise


class Dino:
    """Runs the DINOv2 model that the settings name."""

    def __init__(self, settings: PerceptionSettings) -> None:
        self._device = chosen_device(settings)
        model = pretrained(Dinov2Model, ModelCard.of(settings.embedding_model))
        if model.config.hidden_size != FEATURES:
            raise InputError(f"{settings.embedding_model}: it is not of the size of dinov2-small")
        self._model = model.eval().to(self._device)
        self._mean, self._std = (255 * torch.tensor(each, device=self._device) for each in (_MEAN, _STD))

    @torch.no_grad()
    def features(self, images: Pixels) -> tuple[Floats, Floats]:
        """Map (N, H, W, 3) RGB to unit vectors: (N, FEATURES), and (N, patches, FEATURES) row by row."""
        pixels = (torch.from_numpy(images).to(self._device) - self._mean) / self._std
        tokens = self._model(pixel_values=pixels.permute(0, 3, 1, 2)).last_hidden_state
        tokens = torch.nn.functional.normalize(tokens, dim=-1).cpu().numpy()
        return tokens[:, 0], tokens[:, 1:]
