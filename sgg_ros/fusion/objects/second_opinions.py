"""What the slow path has said of one track. Its mistakes repeat, so its opinions are averaged, not added."""

import math
from dataclasses import dataclass, field

from sgg_ros.arrays import Floats
from sgg_ros.fusion.objects.existence import Existence
from sgg_ros.graph.appearance import side_px
from sgg_ros.graph.local_graph import LocalObject
from sgg_ros.graph.scene_graph import Node

_CLEAR_PX = 120  # the side of a box from which an opinion has its full weight; chosen
_MAX_WEIGHT = 8.0  # in such opinions, so that old ones fade; chosen
_RESTORED_WEIGHT = 2.0  # of a saved graph's opinion; chosen
_MAX_SPOTS = 7  # more add nothing, since a mistake repeats from every spot; chosen on the real kitchen
# A logistic regression for the confidence, fitted on the tracks of generated homes 0 to 3.
_BIAS = -2.65
_OPINION = 1.1  # the weight of the mean chance's log odds
_EXISTENCE = 0.2  # of the existence's log odds
_LOG_SPOTS = 1.9  # of the logarithm of the number of spots that it was seen from


@dataclass
class SecondOpinions:
    """The mean chance of each label, and the mean word vector. One `is_due` if a sighting awaits it."""

    chances: dict[str, float] = field(default_factory=dict)
    word_vector: Floats | None = None
    weight: float = 0.0
    is_due: bool = False
    is_restored: bool = False

    @classmethod
    def restored(cls, node: Node, word_vector: Floats | None, existence: Existence) -> "SecondOpinions":
        """The opinion that gives a saved node the confidence that it was saved with."""
        if word_vector is None:
            return cls(is_restored=True)
        chance = _chance((_logit(node.confidence) - _from_sightings(existence)) / _OPINION)
        return cls({node.label: chance}, word_vector, _RESTORED_WEIGHT, is_restored=True)

    def judge(self, label: str) -> bool:
        """Whether they decide a track with this label. A saved node stays listed while it waits for one."""
        return label in self.chances or (self.is_due and bool(self.weight or not self.is_restored))

    def confidence(self, label: str, existence: Existence) -> float:
        """The chance that the track is a thing with this label. It is 0 until an opinion has come."""
        if not (chance := self.chances.get(label)) or existence.has_left:
            return 0.0
        return _chance(_OPINION * _logit(chance) + _from_sightings(existence))

    def see(self, thing: LocalObject) -> None:
        weight = min(max(side_px(thing), 1) / _CLEAR_PX, 1) * (thing.check == "done")
        self.absorb(SecondOpinions(dict(thing.scores), thing.word_vector, weight, thing.check == "due"))

    def absorb(self, other: "SecondOpinions") -> None:
        self.is_due |= other.is_due
        self.is_restored |= other.is_restored
        if other.weight:
            share = other.weight / (self.weight + other.weight)
            self.chances = {
                label: (1 - share) * self.chances.get(label, 0.0) + share * other.chances.get(label, 0.0)
                for label in self.chances | other.chances
            }
            own, new = self.word_vector, other.word_vector
            if new is not None:
                self.word_vector = new if own is None or own.shape != new.shape else own + share * (new - own)
            self.weight = min(self.weight + other.weight, _MAX_WEIGHT)


def _from_sightings(existence: Existence) -> float:
    spots = math.log(min(existence.hits, _MAX_SPOTS) + 0.5)
    return _BIAS + _EXISTENCE * _logit(min(max(existence.probability, 0.01), 0.99)) + _LOG_SPOTS * spots


def _logit(chance: float) -> float:
    chance = min(max(chance, 1e-6), 1 - 1e-6)
    return math.log(chance / (1 - chance))


def _chance(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))
