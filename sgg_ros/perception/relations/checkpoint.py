"""The file of a trained relation model: safetensors, with a JSON header. Users keep these.

Add optional keys freely, but never change what a key or a tensor's name means.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, Field, PositiveInt

from sgg_ros.arrays import Floats
from sgg_ros.files import reading
from sgg_ros.graph.vocabulary import Term
from sgg_ros.perception.relations.batch import Encoding
from sgg_ros.perception.relations.geometry import BOX_COLUMNS, PAIR_COLUMNS
from sgg_ros.perception.relations.labels import KnownLabels
from sgg_ros.tensor_file import read_tensors, write_tensors

MAX_LABELS = 1000  # limits on a file, which bound the memory that its network takes
MAX_PREDICATES = 500  # likewise
_ENCODING = "usual_box", "usual_pair", "usual_features", "feature_spread"  # the stored fields of `Encoding`


class CheckpointHeader(BaseModel):
    """Says which network the file holds, and how it was trained."""

    format_version: Literal[1]
    model: str
    options: dict[str, Any]
    labels: Annotated[list[Term], Field(min_length=1, max_length=MAX_LABELS)]
    # How often each predicate occurs in the training data.
    predicates: Annotated[dict[Term, PositiveInt], Field(min_length=1, max_length=MAX_PREDICATES)]
    detector: str | None = None  # the detector whose region features it reads
    backbone: str | None = None  # the digest of that detector's backbone
    source: str
    training: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """A trained relation network, as its file holds it."""

    header: CheckpointHeader
    encoding: Encoding
    weights: dict[str, Floats]

    @classmethod
    def read(cls, path: Path) -> "Checkpoint":
        header, weights = read_tensors(CheckpointHeader, path)
        with reading(path):
            arrays = [weights.pop(f"encoding.{name}", None) for name in _ENCODING]
            shapes = [np.shape(array) for array in arrays]
            features = (np.size(arrays[2]) if header.backbone else 0,)
            if shapes != [(BOX_COLUMNS,), (PAIR_COLUMNS,), features, features]:
                raise ValueError("its encoding is missing or damaged")
        return cls(header, Encoding(KnownLabels(header.labels), *map(np.asarray, arrays)), weights)

    def write(self, path: Path) -> None:
        encoding = {f"encoding.{name}": getattr(self.encoding, name) for name in _ENCODING}
        write_tensors(self.header, self.weights | encoding, path)
