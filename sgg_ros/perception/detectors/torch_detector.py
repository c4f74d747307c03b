"""A detector on torch: the GPU's path, and the CPU's for models that OpenVINO does not take."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from sgg_ros.arrays import Floats, Pixels
from sgg_ros.perception.detectors.cuda_graph import CudaGraph
from sgg_ros.perception.detectors.networks import DetectorNetwork, TransformersNetwork

_CALLS_BEFORE_RECORDING = 2  # recording takes seconds, so a shape must first prove to be a stream
_log = logging.getLogger(__name__)


def _fits_in_half(network: DetectorNetwork) -> bool:
    """Whether all weights are finite in fp16. An infinite variance would silence its channel unnoticed."""
    weights = (each for each in network.state_dict().values() if each.is_floating_point())
    return all(each.half().isfinite().all() for each in weights)


class TorchDetector:
    """Runs a detector on torch. Images of one size form a batch, with one copy to the device and back."""

    def __init__(self, network: DetectorNetwork, device: str, optimize: bool, is_stream: bool = True) -> None:
        self._device = torch.device(device)
        is_gpu = self._device.type == "cuda"
        self._network = network.to(self._device)
        self.canvas = network.canvas
        self._is_transformer = isinstance(network, TransformersNetwork)
        self._replays = optimize and is_stream and self._is_transformer
        self._is_half = is_gpu and optimize and _fits_in_half(network)
        if self._is_half and self._is_transformer:
            self._network.half()
        self._calls: Counter[torch.Size] = Counter()
        self.recorded: dict[torch.Size, Callable[[Tensor], Tensor]] = {}

    @property
    def runtime(self) -> str:
        return f"torch {'fp16' if self._is_half else 'fp32'} on {self._device}"

    @torch.no_grad()
    def detect(self, colors: Sequence[Pixels]) -> list[Floats]:
        batches = defaultdict(list)
        for index, color in enumerate(colors):
            batches[color.shape].append(index)
        found: dict[int, Floats] = {}
        for indices in batches.values():
            images = torch.from_numpy(np.stack([colors[index] for index in indices])).to(self._device)
            outputs = self._outputs(self._on_canvas(images))
            found.update(zip(indices, outputs, strict=False))
        return [self.canvas.unpadded(found[index], *color.shape[:2]) for index, color in enumerate(colors)]

    def _outputs(self, images: Tensor) -> Floats:
        # Faster R-CNN's boxes need fp32, so it is cast operation by operation.
        with torch.autocast(self._device.type, torch.float16, self._is_half and not self._is_transformer):
            outputs: Floats = self._run(images).to("cpu", copy=True).numpy()
        if self._is_half and not np.isfinite(outputs).all():
            _log.warning("this detector overflows in fp16, so it runs in fp32")
            self._is_half, self.recorded, self._calls = False, {}, Counter()
            self._network.float()
            return self._outputs(images)
        return outputs

    def _on_canvas(self, images: Tensor) -> Tensor:
        """Do what `Canvas.draw` does, but on the device."""
        rows, columns = self.canvas.scaled_size(*images.shape[1:3])
        if (rows, columns) != images.shape[1:3]:
            planes = torch.nn.functional.interpolate(
                images.permute(0, 3, 1, 2).float(), (rows, columns), mode="bilinear", antialias=True
            )
            images = planes.round().byte().permute(0, 2, 3, 1).contiguous()
        if not self.canvas.padded:
            return images
        padded = images.new_tensor(self.canvas.fill).repeat(len(images), *self.canvas.padded, 1)
        padded[:, :rows, :columns] = images
        return padded

    def _run(self, images: Tensor) -> Tensor:
        """Replay a CUDA graph that fits the images, or else run the network, and record it when due."""
        for shape, replay in self.recorded.items():
            if shape[1:] == images.shape[1:] and shape[0] >= len(images):  # fewer cameras may have changed
                return replay(torch.cat([images, images[:1].expand(shape[0] - len(images), -1, -1, -1)]))
        self._calls[images.shape] += 1
        if self._replays and self._calls[images.shape] == _CALLS_BEFORE_RECORDING + 1:
            try:
                self.recorded[images.shape] = CudaGraph(self._network, images)
            except Exception as error:  # a model whose control flow depends on its input, for one
                _log.warning("this detector cannot be recorded, so it runs slower: %.200s", error)
                self._replays = False
        return self.recorded.get(images.shape, self._network)(images)
