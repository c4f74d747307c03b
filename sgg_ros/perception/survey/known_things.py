"""The things that have had a second opinion, by their places, so that each is shown to SigLIP once."""

import math
from collections import defaultdict, deque
from dataclasses import dataclass

from sgg_ros.arrays import Floats
from sgg_ros.graph.appearance import side_px
from sgg_ros.graph.local_graph import LocalObject
from sgg_ros.graph.vocabulary import kind_of
from sgg_ros.sensing.poses import transform

_SAME_PLACE_M = 0.1  # what errors of pose and depth explain
_SAME_PLACE = 0.3  # likewise, as a share of the thing's size, since each view shows another part
_CLEARER = 1.4  # times larger in the image, from which a thing is worth a new look
_SAME_SPOT_M = 0.4  # a search's target gets a new look from any other spot, since a find needs two
_DOUBTFUL = -1.5  # a verdict below this disputes the label; chosen
_DISPUTED_LOOKS = 3  # after which such a verdict stands
_STALE_S = 300.0  # after which a thing may have been swapped for another
_OF_A_LABEL = 128  # looks that are remembered, which bounds the time and the memory


@dataclass(frozen=True, eq=False)
class Encounter:
    """Where, when and how large a thing with depth was seen."""

    label: str
    centre_m: Floats
    eye_m: Floats
    side_px: float
    stamp_s: float

    @classmethod
    def of(cls, thing: LocalObject, map_from_camera: Floats, stamp_s: float) -> "Encounter":
        centre_m = transform(map_from_camera, thing.centre_m)
        return cls(thing.label, centre_m, map_from_camera[:3, 3], side_px(thing), stamp_s)

    def is_same_thing(self, other: "Encounter") -> bool:
        reach_m = _SAME_PLACE_M + _SAME_PLACE * kind_of(self.label).rough_size_m
        return (
            math.dist(self.centre_m, other.centre_m) < reach_m
            and abs(self.stamp_s - other.stamp_s) < _STALE_S
        )


@dataclass(frozen=True, eq=False)
class _Look:
    seen: Encounter
    vector: Floats
    verdict: float  # SigLIP's log odds of the label that the thing was proposed with


class KnownThings:
    """The word vector of each thing, under the label that it was proposed with."""

    def __init__(self) -> None:
        self._looks = defaultdict[str, deque[_Look]](lambda: deque(maxlen=_OF_A_LABEL))
        self._met = defaultdict[str, deque[Encounter]](lambda: deque(maxlen=_OF_A_LABEL))

    def add(self, seen: Encounter, vector: Floats, verdict: float) -> None:
        self._looks[seen.label].appendleft(_Look(seen, vector, verdict))

    def meet(self, seen: Encounter) -> bool:
        """Note a thing that a survey is about to cover. Returns whether it is new."""
        met = self._met[seen.label]
        if is_new := not (self._at(seen) or any(map(seen.is_same_thing, met))):
            met.append(seen)
        return is_new

    def vector_of(self, seen: Encounter, has_class: bool, is_target: bool) -> Floats | None:
        """The vector from the best earlier look that was about as clear; None if a new look is due.

        One blurred or partial look must not overrule the quick detector for good.
        """
        looks = [
            look
            for look in self._at(seen)
            if seen.side_px < _CLEARER * look.seen.side_px
            and not (is_target and math.dist(look.seen.eye_m, seen.eye_m) > _SAME_SPOT_M)
        ]
        best = max(looks, key=lambda look: look.verdict, default=None)
        is_disputed = best and has_class and best.verdict < _DOUBTFUL and len(looks) < _DISPUTED_LOOKS
        return best.vector if best and not is_disputed else None

    def _at(self, seen: Encounter) -> list[_Look]:
        return [look for look in self._looks.get(seen.label, ()) if seen.is_same_thing(look.seen)]
