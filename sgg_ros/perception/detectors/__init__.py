"""Object detectors: which model, and the quickest runtime for it on this machine."""

import ctypes
import os
import sys
from collections.abc import Callable, Sequence
from typing import Protocol

from sgg_ros.arrays import Floats, Pixels
from sgg_ros.errors import InputError
from sgg_ros.perception.detectors.canvas import Canvas
from sgg_ros.perception.detectors.custom import CustomAdapter
from sgg_ros.perception.detectors.model_card import ModelCard
from sgg_ros.perception.settings import PerceptionSettings

# OpenVINO and NNCF report to their maker on import, unless this module cannot be imported.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
# Otherwise transformers downloads code for some layers, and runs it, when a model is on a GPU.
os.environ["USE_HUB_KERNELS"] = "0"


Detect = Callable[[Sequence[Pixels]], list[Floats]]  # as `Detector.detect`


class Detector(Protocol):
    """Finds boxes and label scores in colour images."""

    canvas: Canvas

    @property
    def runtime(self) -> str: ...

    def detect(self, colors: Sequence[Pixels]) -> list[Floats]:
        """For each image, (queries, 4 + labels): x0, y0, x1, y1 as fractions of its sides, then scores."""


def load_detector(card: ModelCard, settings: PerceptionSettings, is_stream: bool = True) -> Detector:
    device = chosen_device(settings)
    if card.is_custom:
        return CustomAdapter(card.name, card.labels, device, settings.input_size_px)
    if card.takes_prompts:
        from sgg_ros.perception.detectors.prompted_detector import PromptedDetector

        return PromptedDetector(card, settings, device)
    if device == "cpu" and settings.optimize and not card.is_faster_rcnn:
        from sgg_ros.perception.detectors.openvino_cache import prepared_detector

        if detector := prepared_detector(card, settings.input_size_px):
            return detector
    from sgg_ros.perception.detectors.networks import load_network
    from sgg_ros.perception.detectors.torch_detector import TorchDetector

    return TorchDetector(load_network(card, settings.input_size_px), device, settings.optimize, is_stream)


def chosen_device(settings: PerceptionSettings) -> str:
    """Return the name of the torch device to run on, or refuse a GPU that this machine lacks."""
    if settings.device == "cpu" or (settings.device == "auto" and not _has_cuda_driver()):
        return "cpu"
    import torch

    if settings.device == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    if (torch.device(settings.device).index or 0) >= torch.cuda.device_count():
        raise InputError(f"perception.device: torch finds no {settings.device} on this machine")
    return settings.device


def _has_cuda_driver() -> bool:
    """Answer without torch, which takes seconds to load."""
    try:
        return bool(ctypes.CDLL("libcuda.so.1"))
    except OSError:
        return False
