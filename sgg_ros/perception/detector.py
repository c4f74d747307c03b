"""A pretrained transformers detector."""

import cv2
import numpy as np
import torch
from transformers import AutoImageProcessor, AutoModelForObjectDetection
from transformers.utils import logging

from sgg_ros.arrays import Pixels
from sgg_ros.errors import InputError
from sgg_ros.perception.detections import Detections
from sgg_ros.perception.labels import label_columns
from sgg_ros.perception.settings import PerceptionSettings


class Detector:
    def __init__(self, settings: PerceptionSettings) -> None:
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        self._settings = settings
        automatic = "cuda" if torch.cuda.is_available() else "cpu"
        self._device = automatic if settings.device == "auto" else settings.device
        try:
            self._processor = AutoImageProcessor.from_pretrained(settings.model, trust_remote_code=False)
            self._model = AutoModelForObjectDetection.from_pretrained(
                settings.model, use_safetensors=True, trust_remote_code=False
            ).to(self._device)
        except (OSError, ValueError) as error:
            raise InputError(f"{settings.model}: {str(error).splitlines()[0]}") from error
        columns = label_columns(settings.model)
        self._columns, self.labels = list(columns), tuple(columns.values())

    @torch.inference_mode()
    def detect(self, color: Pixels) -> Detections:
        height, width = color.shape[:2]
        scale = self._settings.input_size_px / max(height, width)
        small = cv2.resize(color, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        inputs = self._processor(images=small, do_resize=False, return_tensors="pt").to(self._device)
        output = self._model(**inputs)
        scores = output.logits[0].softmax(-1)[:, self._columns].cpu().numpy()
        centre, size = np.split(output.pred_boxes[0].cpu().numpy(), 2, axis=1)
        boxes = np.hstack([centre - size / 2, centre + size / 2]).clip(0, 1) * (width, height, width, height)
        kept = scores.max(axis=1) >= self._settings.min_score
        return Detections(boxes[kept], scores[kept], self.labels)
