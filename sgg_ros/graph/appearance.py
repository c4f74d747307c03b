"""What a thing looks like, as a unit vector: DINOv2's features, then its colours, with equal weight.

The product of two is their likeness. Graph files hold these, so another recipe would need another key.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.graph.local_graph import LocalObject
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.graph.vocabulary import kind_of

FEATURES = 384  # the length of DINOv2-small's embedding
COLORS = 256  # the bins of the colour histogram
LENGTH = FEATURES + COLORS
SAME = 0.76  # from this likeness on, it is more likely the same thing than another of its kind
_LIKENESS = [0.70, SAME, 0.80, 0.84, 0.90]  # the knots of the curve from likeness to score; chosen
_SCORES = [0.3, 0.5, 0.85, 0.95, 0.995]  # the detector's score that each knot is worth
_ANOTHER_SIDE = 0.73  # the least likeness of a clear sighting of a thing without a class; chosen
_CONVINCING = 0.80  # such a thing needs one sighting with this likeness; chosen
_MAX_WORD_VECTOR = 2048  # numbers: a limit on input
_MAX_LOGIT = 500  # a limit on input, below which exponentials do not overflow
CLEAR_PX = 40  # a box with a larger side is a clear sighting; chosen


@dataclass(frozen=True)
class PhotoSet:
    """The photos of one particular thing, as image files' contents. `kind`, such as "cup", may be empty."""

    name: str
    photos: tuple[bytes, ...]
    kind: str = ""


@dataclass(frozen=True, eq=False)
class Example:
    """The (N, LENGTH) `embeddings` of a `PhotoSet`. `label` is the thing's class, or else its name."""

    label: str
    embeddings: Floats

    @property
    def has_class(self) -> bool:
        return kind_of(self.label).size_m is not None

    @property
    def least_best_score(self) -> float:
        """The score that one sighting must reach. Without a class, weak sightings must not add up."""
        return 0.0 if self.has_class else float(np.interp(_CONVINCING, _LIKENESS, _SCORES))

    def likeness(self, embedding: Floats) -> float:
        return float((self.embeddings @ embedding).max())

    def score(self, thing: LocalObject) -> float:
        """The likeness as a detector's score. A near miss counts only if a closer look may tell more."""
        least = _LIKENESS[0] if side_px(thing) <= CLEAR_PX else SAME if self.has_class else _ANOTHER_SIDE
        if thing.embedding is None or (likeness := self.likeness(thing.embedding)) < least:
            return 0.0
        return float(np.interp(likeness, _LIKENESS, _SCORES))

    def among(self, nodes: Sequence[Node], graph: SceneGraph) -> list[tuple[Node, float]]:
        """The nodes that may be this thing, each with its likeness, the most similar first."""
        alike = [(n, self.likeness(graph.embeddings[n.id])) for n in nodes if n.id in graph.embeddings]
        return sorted((pair for pair in alike if pair[1] >= SAME), key=lambda pair: -pair[1])


def side_px(thing: LocalObject) -> float:
    x0, y0, x1, y1 = thing.box
    return math.sqrt(abs((x1 - x0) * (y1 - y0)))


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9), np.float32)


def word_vector_from(values: Sequence[float], whose: object) -> Floats:
    """Check the numbers of a file or a message. The vector's length is the scale of SigLIP's logits."""
    vector = np.array(values, float)
    if len(vector) > _MAX_WORD_VECTOR or not np.linalg.norm(vector.clip(-1e9, 1e9)) < _MAX_LOGIT:
        raise InputError(
            f"{whose}: a word vector has up to {_MAX_WORD_VECTOR} numbers, and a norm below {_MAX_LOGIT}"
        )
    return vector.astype(np.float32)


def embeddings_from(values: Sequence[float], whose: object, most: int = 1) -> Floats:
    """Check the numbers of a file or a message, and return them as (N, LENGTH) unit vectors."""
    flat = np.array(values, float)
    if len(flat) % LENGTH or not 0 < len(flat) <= most * LENGTH or not np.isfinite(flat).all():
        raise InputError(f"{whose}: an embedding is {LENGTH} finite numbers")
    return unit(flat.reshape(-1, LENGTH))
