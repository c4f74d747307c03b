"""A network's start from what was learnt without relation labels. docs/training.md describes the file."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from pydantic import BaseModel, Field

from sgg_ros.arrays import Floats
from sgg_ros.files import reading
from sgg_ros.graph.vocabulary import Term
from sgg_ros.graph.word_vectors import DIMENSIONS
from sgg_ros.perception.relations.labels import KnownLabels
from sgg_ros.research.lagraph import LaGraph
from sgg_ros.tensor_file import read_tensors, write_tensors

_MAX_LABELS = 10_000  # a limit on a file


class _Header(BaseModel):
    format_version: Literal[1]
    model: str | None = None
    labels: list[Term] = Field(default_factory=list, max_length=_MAX_LABELS)


def write_pretrained(path: Path, tensors: Mapping[str, Floats], labels: Sequence[str] = ()) -> None:
    """Write `embeddings` (a row for each of the `labels`), weights named `encoder.*`, or both."""
    write_tensors(_Header(format_version=1, labels=list(labels)), tensors, path)


def start_from(path: Path, network: torch.nn.Module, labels: Sequence[str]) -> str:
    """Load the file into a network that is to learn these `labels`, and return the file's digest."""
    header, tensors = read_tensors(_Header, path)
    if header.model == "lagraph":
        tensors = {"embeddings": LaGraph.read(path).embeddings}
    shapes = {name: tuple(tensor.shape) for name, tensor in network.state_dict().items()}
    with reading(path):
        if not tensors or not all(name == "embeddings" or name.startswith("encoder.") for name in tensors):
            raise ValueError("it must hold `embeddings` or `encoder.*`, and nothing else")
        if "embeddings" in tensors:
            tensors["embeddings"] = _rows_for(labels, header.labels, tensors["embeddings"])
        for name, tensor in tensors.items():
            if shapes.get(name) != tensor.shape:
                raise ValueError(
                    f"its {name} is {tensor.shape}, and this network has {shapes.get(name, 'none')}"
                )
        weights = {name: torch.tensor(tensor) for name, tensor in tensors.items()}
        network.load_state_dict(weights, strict=False)
        return hashlib.sha256(path.read_bytes()).hexdigest()[:16]


def _rows_for(labels: Sequence[str], own_labels: list[str], embeddings: Floats) -> Floats:
    """Return an embedding for each label: centred, about as long as word vectors, and padded like them."""
    if not own_labels or embeddings.shape[:-1] != (len(own_labels),) or embeddings.shape[1] > DIMENSIONS:
        raise ValueError(f"its embeddings need a row for each of its labels, of at most {DIMENSIONS} numbers")
    centred = embeddings - embeddings.mean(axis=0, dtype=np.float64)
    scaled = 4 * centred / max(float(np.linalg.norm(centred, axis=1).mean()), 1e-9)
    rows = KnownLabels(own_labels).mixtures(labels) @ scaled
    return np.pad(rows, [(0, 0), (0, DIMENSIONS - scaled.shape[1])])
