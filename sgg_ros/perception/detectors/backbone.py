"""Region features from the detector's own backbone. Stored weights depend on this recipe: never change it.

The backbone runs again, on torch and at a small size. That takes less time than it would to give up the
detector's quick runtimes, none of which shows its inner layers.
"""

import hashlib

import numpy as np
import torch
from torchvision.ops import roi_align

from sgg_ros.arrays import Floats, Pixels
from sgg_ros.errors import InputError
from sgg_ros.perception.detectors import chosen_device
from sgg_ros.perception.detectors.canvas import Canvas, resized
from sgg_ros.perception.detectors.model_card import ModelCard
from sgg_ros.perception.detectors.networks import load_network
from sgg_ros.perception.settings import PerceptionSettings

_CANVAS = Canvas(320)  # small, since this pass is in addition to the detector's
_STRIDE_PX = 16  # the feature map whose stride is nearest to this is used
_MARGIN = 0.15  # of a box's sides; it shows what the thing touches
_CHANNELS = 256  # after averaging
_CELLS = 2  # along each side of a box


class Backbone:
    """Computes region features. `digest` identifies its weights, and must equal any `expected` one."""

    def __init__(self, settings: PerceptionSettings, expected: str | None = None) -> None:
        self.name, self._device = settings.model, chosen_device(settings)
        network = load_network(ModelCard.of(settings.model), settings.input_size_px)
        if network.backbone is None:
            raise InputError(f"{self.name}: it has no convolutional backbone to take region features from")
        digest = hashlib.sha256()
        for weights in network.backbone.parameters():
            digest.update(weights.contiguous().numpy().data)
        self.digest = digest.hexdigest()[:16]
        if expected not in (None, self.digest):
            raise InputError(f"{self.name}: the relation model was trained on another detector's features")
        self._network = network.to(self._device)

    @torch.no_grad()
    def features(self, color: Pixels, boxes: Floats) -> Floats:
        """Return (N, 1024) features for (N, 4) boxes in pixels."""
        size = _CANVAS.size(*color.shape[:2])
        maps = self._network.feature_maps(torch.from_numpy(resized(color, size)[None]).to(self._device))
        chosen = min(maps, key=lambda each: abs(each.shape[-1] - size[1] / _STRIDE_PX))
        rows, columns = chosen.shape[-2:]
        # Neighbouring channels are averaged, so that the features of a large data set fit into memory.
        chosen = torch.nn.functional.adaptive_avg_pool3d(chosen, (_CHANNELS, rows, columns))
        margins = _MARGIN * (boxes[:, 2:] - boxes[:, :2])
        shares = (boxes + np.hstack([-margins, margins])) / (color.shape[1::-1] * 2)
        cells = chosen.new_tensor(shares.clip(0, 1) * ((columns, rows) * 2))
        pooled = roi_align(chosen, [cells], _CELLS, aligned=True)
        return np.asarray(pooled.flatten(1).cpu().numpy())
