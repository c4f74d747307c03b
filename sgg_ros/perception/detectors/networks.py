"""Detectors as torch modules that do their own pre- and post-processing, so it runs where they do.

Each takes (B, H, W, 3) bytes of RGB and gives (B, queries, 4 + labels), as `Detector.detect` describes.
"""

from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torchvision.models import detection

from sgg_ros.errors import InputError
from sgg_ros.files import read_json
from sgg_ros.perception.detectors.canvas import Canvas
from sgg_ros.perception.detectors.model_card import ModelCard

_FASTER_RCNNS = (  # a file of weights is tried in each
    detection.fasterrcnn_resnet50_fpn,
    detection.fasterrcnn_resnet50_fpn_v2,
    detection.fasterrcnn_mobilenet_v3_large_fpn,
)


def from_folder(kind: Any, card: ModelCard, **options: object) -> Any:
    """Load a part of a transformers model, without running any code that comes with it."""
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    card.files()
    try:
        return kind.from_pretrained(card.path, local_files_only=True, trust_remote_code=False, **options)
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise InputError(f"{card.name}: not a usable model: {str(error).splitlines()[0]}") from error


def pretrained(kind: Any, card: ModelCard) -> Any:
    card.mend_weights()
    options = {"use_safetensors": True, "dtype": torch.float32, **_offline_config(card)}
    model, loading = from_folder(kind, card, output_loading_info=True, **options)
    if missing := sorted(loading["missing_keys"]):
        raise InputError(f"{card.name}: its weights lack {missing[0]}")
    return model


def _offline_config(card: ModelCard) -> dict[str, object]:
    """Rewrite the config of a timm backbone from transformers 4, or version 5 asks the hub at each load."""
    from transformers import AutoConfig

    config = read_json(card.path / "config.json")
    is_old = all(map(config.get, ("use_timm_backbone", "backbone", "backbone_kwargs")))
    if config.get("backbone_config") or not is_old:
        return {}
    backbone = {"model_type": "timm_backbone", "backbone": config["backbone"], **config["backbone_kwargs"]}
    return {"config": AutoConfig.for_model(**config | {"backbone_config": backbone})}


class TransformersNetwork(nn.Module):
    """An object detector from transformers, such as DETR."""

    columns: Tensor
    scale: Tensor
    shift: Tensor

    def __init__(self, card: ModelCard, longest_px: int) -> None:
        from transformers import AutoImageProcessor, AutoModelForObjectDetection

        super().__init__()
        processor = from_folder(AutoImageProcessor, card)
        self.model = pretrained(AutoModelForObjectDetection, card)
        mean, std = (processor.image_mean, processor.image_std) if processor.do_normalize else (0.0, 1.0)
        mean, std = (torch.tensor(values).reshape(-1, 1, 1) for values in (mean, std))
        self.register_buffer("scale", (processor.rescale_factor if processor.do_rescale else 1.0) / std)
        self.register_buffer("shift", -mean / std)
        self.register_buffer("columns", torch.tensor(list(card.columns)))
        self.canvas = self._canvas_for(processor, longest_px)

    def _canvas_for(self, processor: Any, longest_px: int) -> Canvas:
        def pair(sizes: Any, first: str, second: str) -> tuple[int, int] | None:
            return (sizes[first], sizes[second]) if sizes and sizes.get(first) and sizes.get(second) else None

        pads = getattr(processor, "do_pad", False)
        padded = pair(getattr(processor, "pad_size", None), "height", "width") if pads else None
        # transformers pads with zeros after it has normalised, so this is the colour that becomes zero.
        fill = (-self.shift / self.scale).round().clamp(0, 255).flatten().expand(3).int().tolist()
        return Canvas(
            longest_px,
            fixed=pair(processor.size, "height", "width"),
            within=pair(processor.size, "max_height", "max_width"),
            # A model that is not padded to one size has learnt from many, and gets the size in the settings.
            edges=pair(processor.size, "shortest_edge", "longest_edge") if padded else None,
            padded=padded,
            fill=tuple(fill),
            stride_px=max(getattr(self.model.config, "feat_strides", [1])),
        )

    def forward(self, images: Tensor) -> Tensor:
        # It gets no mask of the padding, since transformers' guide to fine-tuning trains without one.
        output = self.model(pixel_values=self._pixels(images))
        logits, (centre, size) = output.logits.float(), output.pred_boxes.float().chunk(2, dim=-1)
        # DETR and YOLOS have a class for "nothing"; the later models score each class by itself.
        scores = logits.softmax(-1) if logits.shape[-1] > self.model.config.num_labels else logits.sigmoid()
        scores = scores.index_select(-1, self.columns)
        return torch.cat([centre - size / 2, centre + size / 2, scores], dim=-1)

    @property
    def backbone(self) -> Any:
        return getattr(self.model.base_model, "backbone", None)

    def feature_maps(self, images: Tensor) -> list[Tensor]:
        return [values for values, _ in self.backbone(self._pixels(images), torch.ones_like(images[..., 0]))]

    def _pixels(self, images: Tensor) -> Tensor:
        return images.permute(0, 3, 1, 2).to(self.scale.dtype) * self.scale + self.shift


class FasterRcnnNetwork(nn.Module):
    """A Faster R-CNN from torchvision."""

    columns: Tensor

    def __init__(self, card: ModelCard, longest_px: int) -> None:
        super().__init__()
        weights = load_file(card.path)
        classes = len(weights["roi_heads.box_predictor.cls_score.bias"])
        for build in _FASTER_RCNNS:
            self.model = build(
                weights_backbone=None, num_classes=classes, min_size=longest_px, max_size=longest_px
            )
            try:
                self.model.load_state_dict(weights)
            except RuntimeError:
                continue
            break
        else:
            raise InputError(f"{card.name}: it fits none of {', '.join(b.__name__ for b in _FASTER_RCNNS)}")
        self.canvas = Canvas(longest_px)
        self.register_buffer("columns", torch.tensor(list(card.columns)))

    def forward(self, images: Tensor) -> Tensor:
        height, width = images.shape[1:3]
        rows = []
        for one in self.model(list(images.permute(0, 3, 1, 2) / 255)):
            boxes = one["boxes"] / one["boxes"].new_tensor([width, height] * 2)
            scores = one["scores"][:, None] * (one["labels"][:, None] == self.columns)
            rows.append(torch.cat([boxes, scores], dim=1))
        return nn.utils.rnn.pad_sequence(rows, batch_first=True).float()

    @property
    def backbone(self) -> Any:
        return self.model.backbone

    def feature_maps(self, images: Tensor) -> list[Tensor]:
        return list(self.backbone(self.model.transform.normalize(images.permute(0, 3, 1, 2) / 255)).values())


DetectorNetwork = TransformersNetwork | FasterRcnnNetwork


def load_network(card: ModelCard, longest_px: int) -> DetectorNetwork:
    if card.is_custom:
        raise InputError(f"{card.name}: a class of your own has no image features for a relation model")
    network = (FasterRcnnNetwork if card.is_faster_rcnn else TransformersNetwork)(card, longest_px)
    return network.eval().requires_grad_(False)
