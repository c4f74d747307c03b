"""Perception's settings, importable without torch."""

from pydantic import Field

from sgg_ros.settings import Settings


class PerceptionSettings(Settings):
    model: str = Field(
        "facebook/detr-resnet-50", min_length=1, description="A transformers detector, by name or folder."
    )
    device: str = Field(
        "auto", pattern=r"^(auto|cpu|cuda(:\d+)?)$", description="Where it runs; auto takes CUDA if it can."
    )
    input_size_px: int = Field(640, ge=128, le=2048, description="Longest side of the image that it sees.")
    min_score: float = Field(0.5, ge=0.01, le=1, description="Weaker detections are dropped.")
    relation_model: str = Field("", description="A file from `sgg-ros train`; empty for the shipped model.")
