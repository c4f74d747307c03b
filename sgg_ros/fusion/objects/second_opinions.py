"""What the slow path has said of one track. Its mistakes repeat, so its opinions are averaged, not added."""

import math
from dataclasses import dataclass, field

from sgg_ros.arrays import Floats
from sgg_ros.fusion.objects.existence import Existence
from sgg_ros.graph.appearance import side_px
from sgg_ros.graph.local_graph import LocalObject

_CLEAR_PX = 120  # the side of a box from which an opinion has its full weight; chosen
_MAX_WEIGHT = 8.0  # in such opinions, so that old ones fade; chosen
_RESTORED_WEIGHT = 2.0  # of a saved graph's opinion; chosen
_MAX_SPOTS = 8  # more sightings add nothing, so that no number of them outweighs a clear "no"; chosen
# A logistic regression for the confidence, fitted on the tracks of generated homes 0 to 3.
_BIAS = -2.65
_OPINION = 1.1  # the weight of the mean chance's log odds
_EXISTENCE = 0.2  # of the existence's log odds
_SPOTS = 1.9  # of the logarithm of the number of spots that it was seen from


@dataclass
class SecondOpinions:
    """The mean chance of each label, and the mean word vector. One `is_due` if a sighting awaits it."""

    chances: dict[str, float] = field(default_factory=dict)
    word_vector: Floats | None = None
    weight: float = 0.0
    is_due: bool = False

    @classmethod
    def restored(cls, label: str, word_vector: Floats | None) -> "SecondOpinions":
        """A saved node stays listed until an opinion says otherwise, also if it has never had one."""
        return cls({label: 1.0}, word_vector, 0.0 if word_vector is None else _RESTORED_WEIGHT)

    def confidence(self, label: str, existence: Existence) -> float:
        """The chance that the track is a thing with this label. It is 0 until an opinion has come."""
        if not (chance := self.chances.get(label, 0.0) * bool(self.weight)) or existence.has_left:
            return 0.0
        spots = math.log(min(existence.hits, _MAX_SPOTS) + 0.5)
        log_odds = (
            _BIAS + _OPINION * _logit(chance) + _EXISTENCE * _logit(existence.probability) + _SPOTS * spots
        )
        return 1 / (1 + math.exp(-log_odds))

    def see(self, thing: LocalObject) -> None:
        weight = min(max(side_px(thing), 1) / _CLEAR_PX, 1) * (thing.check == "done")
        self.absorb(SecondOpinions(dict(thing.scores), thing.word_vector, weight, thing.check == "due"))

    def absorb(self, other: "SecondOpinions") -> None:
        self.is_due |= other.is_due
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


def _logit(chance: float) -> float:
    chance = min(max(chance, 0.01), 0.99)
    return math.log(chance / (1 - chance))
