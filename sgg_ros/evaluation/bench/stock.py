"""The peer: the stock transformers loop of processor, eager model and post-processing.

As a script, `MODEL HEIGHT WIDTH IMAGE...` prints the detections of each image.
"""

import sys
from typing import Any

import numpy as np
import torch
from PIL import Image
from transformers import AutoImageProcessor, AutoModelForObjectDetection

from sgg_ros.arrays import Pixels


class StockDetector:
    """The stock loop at our input size, which is smaller and so quicker than its own default."""

    def __init__(self, model: str, height: int, width: int) -> None:
        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        self._processor = AutoImageProcessor.from_pretrained(model, size={"height": height, "width": width})
        self._model = AutoModelForObjectDetection.from_pretrained(model, use_safetensors=True)
        self._model.to(self._device)

    @torch.inference_mode()
    def detect(self, color: Pixels) -> dict[str, Any]:
        output = self._model(**self._processor(images=color, return_tensors="pt").to(self._device))
        found = self._processor.post_process_object_detection(output, 0.5, [color.shape[:2]])[0]
        return {name: values.tolist() for name, values in found.items()}


if __name__ == "__main__":
    detector = StockDetector(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
    for path in sys.argv[4:]:
        print(detector.detect(np.array(Image.open(path).convert("RGB"))))
