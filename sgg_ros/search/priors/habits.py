"""Where each kind of thing is kept: in which rooms, on what, and near what. `docs/priors.md` has the method.

Answers are cached, so the arrays are read-only.
"""

from functools import cache

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.files import DATA
from sgg_ros.graph.vocabulary import ROOMS as ROOMS
from sgg_ros.graph.vocabulary import common_name, kind_of, labels_for, plain, without_article
from sgg_ros.graph.word_vectors import Smoothing, shipped_words

SUPPORTS = (
    "counter", "table", "desk", "coffee table", "nightstand", "cabinet", "shelf",
    "couch", "chair", "bed", "sink", "toilet", "floor",
)  # fmt: skip
SHIPPED = DATA / "habits.npz"
_PAIR_STRENGTH = 2.0  # pairs seen, or expected, at which the counts weigh as much as what is borrowed


def rooms_of(label: str) -> Floats:
    """P(room kind | label) over `ROOMS`, in a home with one room of each kind."""
    return _shipped().distribution("rooms", counted_name(label))


def supports_of(label: str) -> Floats:
    """P(support | label) over `SUPPORTS`, given that it lies in the open."""
    return _shipped().distribution("supports", counted_name(label))


def usual_rooms() -> Floats:
    """`rooms_of` a small thing of unknown kind."""
    return _shipped().arrays["usual_rooms"]


def usual_supports() -> Floats:
    """`supports_of` a small thing of unknown kind."""
    return _shipped().arrays["usual_supports"]


@cache
def nearness(label: str, other: str) -> float:
    """How many times likelier than chance the two are close together; 1 if nothing is known."""
    return _shipped().nearness(*sorted([counted_name(label), counted_name(other)]))


@cache
def together(label: str, other: str) -> Floats:
    """(2, 2): P(label absent or present, other absent or present) at one place."""
    first, second = (_shipped().presence(counted_name(name)) for name in (label, other))
    # Neither implies the other: a zero in a potential could not be outvoted.
    both = min(nearness(label, other) * first * second, 0.9 * min(first, second))
    return _frozen(np.array([[1 - first - second + both, second - both], [first - both, both]]))


@cache
def counted_name(label: str) -> str:
    """The name under which a label is counted. COCO takes desks for tables, but they are used differently."""
    name = without_article(plain(labels_for(label)[0]))
    return "desk" if name in ("desk", "desks") else common_name(name)


def lenders(label: str, table: str, similarity: Floats, furniture: Floats) -> Floats:
    """Its similarity to the labels it may borrow from. Soap shares a toilet's room, but not the floor."""
    kind = kind_of(label)
    is_furniture = kind.is_furniture if kind.size_m else furniture[similarity.argmax()]
    return similarity if table == "rooms" or is_furniture else similarity * (1 - furniture)


class _Habits:
    """The arrays that `sgg_ros.training.placements` writes."""

    def __init__(self) -> None:
        with np.load(SHIPPED) as file:
            self._row = {label: row for row, label in enumerate(file["labels"].tolist())}
            self._words = shipped_words()
            self.arrays = {
                key: _frozen(file[key].astype(float))
                for key in file.keys() - {"labels", "words", "vectors", "credit"}
            }
        self._vectors = np.array([self._words.of(label) for label in self._row])
        self._log_lift = np.log(_lift(self.arrays["observed"], self.arrays["expected"], 1.0))
        self.distribution = cache(self._distribution)
        self._mixture = cache(self._mixture_of_labels)

    def _distribution(self, table: str, name: str) -> Floats:
        counts, smoothing = self.arrays[table], Smoothing(*self.arrays[f"smoothing_{table}"])
        similarity, own = self._similarity(name), np.zeros(counts.shape[1])
        if name in self._row:
            similarity[self._row[name]], own = 0.0, counts[self._row[name]]
        similarity = lenders(name, table, similarity, self.arrays["furniture"])
        prior = smoothing.prior(similarity, counts, self.arrays[f"usual_{table}"])
        return _frozen(smoothing.posterior(own, prior))

    def nearness(self, name: str, other: str) -> float:
        borrowed = float(np.exp(self._mixture(name) @ self._log_lift @ self._mixture(other)))
        if name not in self._row or other not in self._row:
            return borrowed
        pair = self._row[name], self._row[other]
        return float(_lift(self.arrays["observed"][pair], self.arrays["expected"][pair], borrowed))

    def presence(self, name: str) -> float:
        known = self.arrays["presence"]
        own = known[self._row[name]] if name in self._row else 0.0
        return float(own or np.median(known))

    def _mixture_of_labels(self, name: str) -> Floats:
        smoothing = Smoothing(*self.arrays["smoothing_supports"])
        return smoothing.shares(self._similarity(name) * (self.arrays["presence"] > 0))

    def _similarity(self, name: str) -> Floats:
        return np.asarray(self._vectors @ self._words.of(name))


def _lift(observed: Floats, expected: Floats, prior: float) -> Floats:
    """The mean of a Poisson rate under a Gamma prior."""
    return (observed + _PAIR_STRENGTH * prior) / (expected + _PAIR_STRENGTH)


def _frozen(array: Floats) -> Floats:
    array.flags.writeable = False
    return array


_shipped = cache(_Habits)
