"""Choosing how labels borrow from their neighbours, by the likelihood of counts that were held out."""

from itertools import product

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.graph.word_vectors import Smoothing

# The values that are tried for each field of `Smoothing`.
_NEIGHBOURS = (3, 5, 10, 20, 40)
_POWERS = (1, 2, 3, 4, 6)
_DOUBTS = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6)
_STRENGTHS = (1, 2, 4, 8, 16, 32)


def choose_smoothing(
    sources: Floats, usual: Floats, similarity: Floats
) -> tuple[Smoothing, dict[str, float]]:
    """Return the best smoothing for `sources` (sources, labels, places), and log-likelihoods in nats.

    `similarity` (labels, labels) has a zero diagonal.
    """
    counts = sources.sum(axis=0)
    best = max(
        (Smoothing(*values, strength=1) for values in product(_NEIGHBOURS, _POWERS, _DOUBTS)),
        key=lambda smoothing: _likelihood(counts, smoothing.prior(similarity, counts, usual)),
    )
    prior = best.prior(similarity, counts, usual)
    # Strength matters only for a label with counts, so here one source of it is left out at a time.
    best = max(
        (best._replace(strength=strength) for strength in _STRENGTHS),
        key=lambda smoothing: _likelihood(sources, smoothing.posterior(counts - sources, prior)),
    )
    others = counts.sum(axis=0) - counts
    return best, {
        "embeddings": _likelihood(counts, prior),
        "all_labels": _likelihood(counts, others / others.sum(axis=1, keepdims=True)),
        "usual": _likelihood(counts, usual),
    }


def _likelihood(counts: Floats, predicted: Floats) -> float:
    return round(float((counts * np.log(np.maximum(predicted, 1e-9))).sum() / counts.sum()), 4)
