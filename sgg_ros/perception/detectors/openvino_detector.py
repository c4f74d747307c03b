"""A detector on OpenVINO: the CPU's path. It needs no torch."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

import numpy as np
import openvino
from pydantic import BaseModel

from sgg_ros.arrays import Floats, Pixels
from sgg_ros.perception.detectors.canvas import Canvas

# Left to itself, OpenVINO would use bfloat16, too coarse for the edges of small boxes, and pin its threads to
# the cores that the other nodes need.
CPU_OPTIONS = {"INFERENCE_PRECISION_HINT": "f32", "ENABLE_CPU_PINNING": False}
_KEPT_SIZES = 8  # one for each camera of a node; photos may have any number of shapes


class ExportRecord(BaseModel):
    """The quickest form of a detector that agreed with the original on this CPU, if any did."""

    precision: Literal["int8", "fp32"] | None
    canvas: Canvas
    failed_on_torch: str = ""  # the version of torch with which no form agreed
    checksum: int | None = None  # of this record and of the model's files


class OpenVinoDetector:
    """Runs an exported detector, which it compiles once for each size of image."""

    def __init__(self, model: openvino.Model, canvas: Canvas, precision: str) -> None:
        self.model, self.canvas = model, canvas
        self.runtime = f"OpenVINO {precision}"
        self._request = lru_cache(_KEPT_SIZES)(self._compile)

    def detect(self, colors: Sequence[Pixels]) -> list[Floats]:
        return [self._detect(color) for color in colors]

    def _detect(self, color: Pixels) -> Floats:
        image = self.canvas.draw(color)
        output = self._request(image.shape[:2]).infer(image[None], share_inputs=True)[0][0]
        return self.canvas.unpadded(np.asarray(output), *color.shape[:2])

    def _compile(self, size: tuple[int, int]) -> openvino.InferRequest:
        model = self.model.clone()
        model.reshape([1, *size, 3])
        return openvino.Core().compile_model(model, "CPU", CPU_OPTIONS).create_infer_request()
