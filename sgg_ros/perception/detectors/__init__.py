"""Object detectors: which model, and the quickest runtime for it on this machine."""

import ctypes
import os
import sys
from collections.abc import Sequence
from typing import Protocol

from sgg_ros.arrays import Floats, Pixels
from sgg_ros.perception.detectors.canvas import Canvas
from sgg_ros.perception.detectors.model_card import ModelCard
from sgg_ros.perception.settings import PerceptionSettings

# OpenVINO and NNCF report to their maker on import, unless this module cannot be imported.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
# Otherwise transformers downloads code for some layers, and runs it, when a model is on a GPU.
os.environ["USE_HUB_KERNELS"] = "0"


class Detector(Protocol):
    canvas: Canvas

    @property
    def runtime(self) -> str: ...

    def detect(self, colors: Sequence[Pixels]) -> list[Floats]:
        """For each image, (queries, 4 + labels): x0, y0, x1, y1 as fractions of its sides, then scores."""


def load_detector(card: ModelCard, settings: PerceptionSettings, is_stream: bool = True) -> Detector:
    device = chosen_device(settings)
    if card.takes_prompts:
        from sgg_ros.perception.detectors.prompted import PromptedDetector

        return PromptedDetector(card, settings, device)
    if device == "cpu" and settings.optimize and not card.is_faster_rcnn:
        from sgg_ros.perception.detectors.prepared import prepared_detector

        if detector := prepared_detector(card, settings.input_size_px):
            return detector
    from sgg_ros.perception.detectors.networks import load_network
    from sgg_ros.perception.detectors.on_torch import TorchDetector

    return TorchDetector(load_network(card, settings.input_size_px), device, settings.optimize, is_stream)


def chosen_device(settings: PerceptionSettings) -> str:
    if settings.device != "auto":
        return settings.device
    try:
        ctypes.CDLL("libcuda.so.1")  # without the driver, spare the seconds that torch takes to load
    except OSError:
        return "cpu"
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"
