"""Open-vocabulary detectors, which look for whatever words they are given: OWL and Grounding DINO."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import AutoModelForZeroShotObjectDetection, AutoProcessor

from sgg_ros.arrays import Floats, Pixels
from sgg_ros.perception.detectors.canvas import Canvas
from sgg_ros.perception.detectors.model_card import ModelCard
from sgg_ros.perception.detectors.networks import from_folder, pretrained
from sgg_ros.perception.settings import PerceptionSettings

_SHARPNESS = 2  # multiplies the logits, since later stages expect a clear view to score over 0.9


class PromptedDetector:
    """An open-vocabulary detector. It scores the labels that it is given, or else COCO's."""

    def __init__(self, card: ModelCard, settings: PerceptionSettings, device: str) -> None:
        self._usual, self.canvas = card.labels, Canvas(settings.input_size_px)
        self._device, self._is_owl = device, card.model_type in ("owlvit", "owlv2")
        self._pads = card.model_type == "owlv2"
        self._processor = from_folder(AutoProcessor, card)
        self._model = pretrained(AutoModelForZeroShotObjectDetection, card).eval().to(self._device)
        self._even_logit = float(np.log(settings.prompt_score / (1 - settings.prompt_score)))
        self.runtime = f"torch fp32 on {self._device}"

    @torch.no_grad()
    def detect(self, colors: Sequence[Pixels], labels: Sequence[str] = ()) -> list[Floats]:
        found = []
        for color in colors:
            logits, boxes = (self._owl if self._is_owl else self._grounding_dino)(
                color, labels or self._usual
            )
            centre, size = boxes.chunk(2, dim=-1)
            scores = (_SHARPNESS * (logits - self._even_logit)).sigmoid()
            found.append(torch.cat([centre - size / 2, centre + size / 2, scores], dim=-1).cpu().numpy())
        return found

    def _owl(self, color: Pixels, labels: Sequence[str]) -> tuple[Tensor, Tensor]:
        """Run OWL with a query for each label. OWLv2 pads the image to a square, below and on the right."""
        longest = self._model.config.text_config.max_position_embeddings
        queries = [f"a photo of a {label}" for label in labels]
        words = self._processor.tokenizer(
            queries, padding="max_length", truncation=True, max_length=longest, return_tensors="pt"
        )
        output = self._run(words, color)
        height, width = color.shape[:2]
        stretch = max(height, width) / output.pred_boxes.new_tensor([width, height] * 2)
        return output.logits[0], output.pred_boxes[0] * (stretch if self._pads else 1)

    def _grounding_dino(self, color: Pixels, labels: Sequence[str]) -> tuple[Tensor, Tensor]:
        """One caption holds all labels, as far as they fit. A label has the score of its best token."""
        words = self._processor.tokenizer(
            "".join(f"{label}. " for label in labels),
            truncation=True,
            max_length=self._model.config.max_text_len,
            return_offsets_mapping=True,
            return_token_type_ids=True,
            return_tensors="pt",
        )
        starts, ends = words.pop("offset_mapping")[0].T
        lengths = torch.tensor([len(label) for label in labels])[:, None]
        firsts = (lengths + 2).cumsum(0) - lengths - 2
        is_own = ((starts >= firsts) & (ends <= firsts + lengths) & (ends > starts)).to(self._device)
        output = self._run(words, color)
        logits = output.logits[0, :, None, : len(starts)].masked_fill(~is_own, -torch.inf)
        return logits.amax(dim=-1), output.pred_boxes[0]

    def _run(self, words: Any, color: Pixels) -> Any:
        image = self._processor.image_processor(
            images=color.copy(), input_data_format="channels_last", return_tensors="pt"
        )
        return self._model(**words.to(self._device), **image.to(self._device))
