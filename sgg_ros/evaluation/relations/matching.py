"""Which true relations of one image a guess finds, and at what rank."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sgg_ros.arrays import Floats, Ints, Mask, Records
from sgg_ros.evaluation.relations.predictions import Ranking
from sgg_ros.graph.ontology import Ontology
from sgg_ros.graph.vocabulary import common_name
from sgg_ros.perception.detections import iou

DEEPEST = 100  # the largest K of recall at K
_MIN_IOU = 0.5  # with a true box, as in the published scorers
_INCLUSIVE = np.array([0, 0, 1, 1])  # the published scorers count a box's last row and column


def constrained(guess: Ranking) -> Ranking:
    """The graph constraint: only the best predicate of each pair."""
    pairs = guess.triplets[:, 0] * len(guess.boxes) + guess.triplets[:, 2]
    return replace(guess, triplets=guess.triplets[np.sort(np.unique(pairs, return_index=True)[1])])


def on_annotated_pairs(guess: Ranking, truth: Ranking, repeated: bool) -> Ranking:
    """Keep the annotated pairs. If `repeated`, each answers once an annotation, as in the 2016 code."""
    if not len(guess.boxes):
        return guess
    overlaps = _overlaps(guess, truth) * np.equal.outer(guess.labels, truth.labels)
    own = np.where(overlaps.any(axis=1), overlaps.argmax(axis=1), -1)
    times = np.zeros((len(truth.boxes) + 1,) * 2, int)
    np.add.at(times, (truth.triplets[:, 0], truth.triplets[:, 2]), 1)
    counts = times[own[guess.triplets[:, 0]], own[guess.triplets[:, 2]]]
    return replace(guess, triplets=guess.triplets.repeat(counts if repeated else counts > 0, axis=0))


def in_common_words(graph: Ranking, ontology: Ontology) -> Ranking:
    def renamed(names: Records, rename: Callable[[str], str]) -> Records:
        return np.array(list(map(rename, names.tolist())), str)

    labels, predicates = renamed(graph.labels, common_name), renamed(graph.predicates, ontology.meaning)
    return replace(graph, labels=labels, predicates=predicates)


def ranks(guess: Ranking, truth: Ranking, one_to_one: bool, by_label: bool = True) -> Ints:
    """For each true relation, the rank of the triplet that finds it, from 0; DEEPEST if none does."""
    overlaps = _overlaps(guess, truth) * (np.equal.outer(guess.labels, truth.labels) | (not by_label))
    (s, p, o), (true_s, true_p, true_o) = guess.triplets[:DEEPEST].T, truth.triplets.T
    same = np.equal.outer(guess.predicates[p], truth.predicates[true_p])
    fits = np.minimum(overlaps[s][:, true_s], overlaps[o][:, true_o]) * same
    found = np.full(len(true_p), DEEPEST)
    for rank in np.flatnonzero(fits.any(axis=1)):
        open_fits = fits[rank] * (found == DEEPEST)
        if open_fits.any():
            found[open_fits.argmax() if one_to_one else open_fits > 0] = rank
    return found


def objects_found(guess: Ranking, truth: Ranking) -> Mask:
    return np.asarray((_overlaps(guess, truth) * np.equal.outer(guess.labels, truth.labels)).any(axis=0))


def _overlaps(guess: Ranking, truth: Ranking) -> Floats:
    """(guessed, true) boxes: their IoU, or 0 if that is too little."""
    overlaps = iou((guess.boxes + _INCLUSIVE)[:, None], truth.boxes + _INCLUSIVE)
    return np.asarray(overlaps * (overlaps >= _MIN_IOU))
