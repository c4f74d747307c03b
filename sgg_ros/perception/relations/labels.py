"""Any label as a mixture of those that a model was trained on."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.graph.vocabulary import common_name, plain
from sgg_ros.graph.word_vectors import Smoothing, shipped_words

_BORROWING = Smoothing(neighbours=8, power=3, doubt=0.25, strength=0)  # how an unseen label is mixed


class KnownLabels:
    """The labels of a model. Only their likeness is used, so its weights outlive new word vectors."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self._mixture = lru_cache(maxsize=4096)(self._mixture_of)

    def mixtures(self, labels: Sequence[str]) -> Floats:
        """(N, known). A row sums to less than 1 if the label is like none of them."""
        return np.array(list(map(self._mixture, labels)), np.float32).reshape(len(labels), len(self.names))

    @cached_property
    def vectors(self) -> Floats:
        return np.array(list(map(_vector, self.names)), np.float32)

    def stand_ins(self) -> Floats:
        """(known, known): each label's mixture if it had never been seen."""
        similarity = self.vectors @ self.vectors.T
        np.fill_diagonal(similarity, 0)
        return _BORROWING.shares(similarity).astype(np.float32)

    def _mixture_of(self, label: str) -> Floats:
        for form in (str, plain, common_name):
            same = np.array([form(name) == form(label) for name in self.names])
            if same.any():
                return np.asarray(same / same.sum())
        return _BORROWING.shares(self.vectors @ _vector(label))


def _vector(label: str) -> Floats:
    own = shipped_words().of(plain(label))
    return own if own.any() else shipped_words().of(common_name(label))
