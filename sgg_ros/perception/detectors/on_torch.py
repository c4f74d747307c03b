"""A detector on torch: the GPU's path, and the CPU's for models that OpenVINO does not take."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from sgg_ros.arrays import Floats, Pixels
from sgg_ros.errors import InputError
from sgg_ros.perception.detectors.networks import Network, TransformersNetwork
from sgg_ros.perception.detectors.replay import Replay

_CALLS_BEFORE_RECORDING = 2
_log = logging.getLogger(__name__)


class TorchDetector:
    """Images of one size go in one batch, with one copy to the device and one back."""

    def __init__(self, network: Network, device: str, optimize: bool) -> None:
        self._device = torch.device(device)
        is_gpu = self._device.type == "cuda"
        if is_gpu and (self._device.index or 0) >= torch.cuda.device_count():
            raise InputError(f"perception.device: torch finds no {device} on this machine")
        self._network = network.to(self._device)
        self.canvas = network.canvas
        self._replays = optimize and isinstance(network, TransformersNetwork)
        self.runtime = f"torch {'fp16' if is_gpu and optimize else 'fp32'} on {device}"
        if is_gpu and self._replays:
            self._network.half()
        self._calls: Counter[torch.Size] = Counter()
        self.recorded: dict[torch.Size, Callable[[Tensor], Tensor]] = {}

    @torch.no_grad()
    def detect(self, colors: Sequence[Pixels]) -> list[Floats]:
        batches = defaultdict(list)
        for index, color in enumerate(colors):
            batches[color.shape].append(index)
        found: dict[int, Floats] = {}
        for indices in batches.values():
            images = torch.from_numpy(np.stack([colors[index] for index in indices])).to(self._device)
            output = self._run(self._on_canvas(images))
            found.update(zip(indices, output.to("cpu", copy=True).numpy(), strict=True))
        return [found[index] for index in range(len(colors))]

    def _on_canvas(self, images: Tensor) -> Tensor:
        size = self.canvas.size(*images.shape[1:3])
        if size == images.shape[1:3]:
            return images
        planes = torch.nn.functional.interpolate(
            images.permute(0, 3, 1, 2).float(), size, mode="bilinear", antialias=True
        )
        return planes.round().byte().permute(0, 2, 3, 1).contiguous()

    def _run(self, images: Tensor) -> Tensor:
        """Recording takes seconds, so it waits until a shape has proved to be a stream."""
        self._calls[images.shape] += 1
        if self._replays and self._calls[images.shape] == _CALLS_BEFORE_RECORDING + 1:
            try:
                self.recorded[images.shape] = Replay(self._network, images)
            except Exception as error:  # a model whose control flow depends on its input, for one
                _log.warning("this detector cannot be recorded, so it runs slower: %.200s", error)
                self._replays = False
        return self.recorded.get(images.shape, self._network)(images)
