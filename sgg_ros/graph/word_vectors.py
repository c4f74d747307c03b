"""Static word vectors, through which a label borrows from labels that mean something similar."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from sgg_ros.arrays import Floats, Ints
from sgg_ros.files import DATA

DIMENSIONS = 128  # stored relation networks hold vectors of this length


class WordVectors:
    """A table of word vectors, which also looks up plurals and phrases."""

    def __init__(self, words: Sequence[str], vectors: Ints) -> None:
        self._row = {word: row for row, word in enumerate(words)}
        self._vectors = vectors

    def of(self, name: str) -> Floats:
        """A unit vector, or zeros if no word is known. A phrase without its own is made of its words."""
        whole = self._find(name)
        if whole.any() or " " not in name:
            return whole
        *modifiers, head = map(self._find, name.split())
        return _unit(2 * head + np.mean(modifiers, axis=0))  # a "coffee jar" is mostly a jar

    def _find(self, word: str) -> Floats:
        for form in (word, word.removesuffix("s"), word.removesuffix("es"), word.removesuffix("ies") + "y"):
            if form in self._row:
                return _unit(self._vectors[self._row[form]].astype(float))
        return np.zeros(self._vectors.shape[1])


@cache
def shipped_words() -> WordVectors:
    """The vectors that `sgg_ros.training.placements` stores with the planner's prior."""
    with np.load(DATA / "habits.npz") as file:
        return WordVectors(file["words"].item().decode().split("\n"), file["vectors"])


class Smoothing(NamedTuple):
    """How a label borrows from its nearest labels."""

    neighbours: float
    power: float  # a neighbour weighs its cosine similarity to this power
    doubt: float  # the usual distribution weighs as much as one neighbour of this similarity
    strength: float  # the counts that all that is borrowed is worth

    def shares(self, similarity: Floats) -> Floats:
        """Each label's share, along the last axis. They sum to less than 1: the rest is not borrowed."""
        least = np.sort(similarity)[..., -min(int(self.neighbours), similarity.shape[-1]), None]
        weights = np.where(similarity >= np.maximum(least, 0.0), similarity, 0.0) ** self.power
        return np.asarray(weights / (weights.sum(axis=-1, keepdims=True) + self.doubt**self.power))

    def prior(self, similarity: Floats, counts: Floats, usual: Floats) -> Floats:
        """(..., places) borrowed from the rows of `counts` (labels, places), given (..., labels)."""
        totals = counts.sum(axis=1, keepdims=True)
        shares = self.shares(similarity * (totals[:, 0] > 0))
        # A neighbour with a handful of counts is not certain either.
        return np.asarray(usual + shares @ ((counts + usual) / (totals + 1) - usual))

    def posterior(self, counts: Floats, prior: Floats) -> Floats:
        """The mean of the Dirichlet."""
        return np.asarray(
            (counts + self.strength * prior) / (counts.sum(axis=-1, keepdims=True) + self.strength)
        )


def _unit(vector: Floats) -> Floats:
    return vector / max(float(np.linalg.norm(vector)), 1e-9)
