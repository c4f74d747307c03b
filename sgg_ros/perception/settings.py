"""Perception's settings, importable without torch."""

from typing import Literal

from pydantic import Field, field_validator

from sgg_ros.settings import Settings

DEFAULT_MODEL = "facebook/detr-resnet-50"
# The settings that also apply with the oracle detector.
RELATING = {"relation_model", "relation_class", "ontology", "debias", "debias_strength"}


class PerceptionSettings(Settings):
    """Which models perception runs, and how."""

    model: str = Field(
        DEFAULT_MODEL,
        min_length=1,
        description="A transformers name or folder, Faster R-CNN weights or module:Class.",
    )
    device: str = Field(
        "auto",
        pattern=r"^(auto|cpu|cuda(:\d+)?)$",
        description="Where it runs: cpu, cuda or cuda:1; auto takes CUDA if it can.",
    )
    input_size_px: int = Field(640, ge=128, le=2048, description="Longest side of the image that it sees.")
    min_score: float = Field(0.5, ge=0.01, le=1, description="Weaker detections are dropped.")
    prompt_score: float = Field(
        0.25, ge=0.01, le=0.99, description="If `model` takes words, its score that counts as 0.5."
    )
    open_vocabulary: bool = Field(
        True, description="Look for words that `model` has no class for; if off, they are refused."
    )
    survey: Literal["auto", "always", "never"] = Field(
        "auto",
        description="Survey new views with the slow models; auto does if `word_evidence` fits `model`.",
    )
    word_list: str = Field(
        "", description="A YAML list of the words that a survey looks for; empty for ours."
    )
    labels: str = Field("", description="More words to look for, with commas, as in `keys, wallet`.")
    word_detector: str = Field(
        "google/owlvit-base-patch32", min_length=1, description="The OWL-ViT that proposes boxes for words."
    )
    word_verifier: str = Field(
        "google/siglip-base-patch16-224", min_length=1, description="The SigLIP that checks those boxes."
    )
    word_evidence: str = Field(
        "", description="A file from `sgg-ros train --model words`; empty for the shipped one."
    )
    embed: bool = Field(
        False, description="Embed every portable thing, so that fusion knows it again when it has moved."
    )
    embedding_model: str = Field(
        "facebook/dinov2-small", min_length=1, description="That model's name, or a folder that holds it."
    )
    relation_model: str = Field(
        "", description="A file from `sgg-ros train`; empty for the shipped network, freq for shipped counts."
    )
    relation_class: str = Field("", description="Your own `module:Class`, if that file was trained with one.")
    ontology: str = Field("", description="A YAML file of changes to the shipped ontology.")
    debias: Literal["none", "logit", "tde"] = Field(
        "none", description="Favour rare predicates: none, logit (adjustment) or tde (total direct effect)."
    )
    debias_strength: float = Field(0.6, ge=0, le=2, description="How much; 1 takes the whole bias away.")
    optimize: bool = Field(True, description="Use int8 on a CPU and fp16 on a GPU; if off, plain fp32 torch.")
    skip_still: bool = Field(True, description="Reuse the detections while a camera's image stays the same.")

    @field_validator("labels", mode="before")
    @classmethod
    def _join_a_list(cls, labels: object) -> object:
        return ", ".join(map(str, labels)) if isinstance(labels, list) else labels
