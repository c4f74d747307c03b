"""Whether an object is real, and whether it is still there.

Detections and misses add up to the evidence that it is real. A few looks in a row at its empty place show
that it has left, however much evidence it had.
"""

import math
from dataclasses import dataclass, field

_PRIOR_LOG_ODDS = -3.2  # that a new track is real; tuned on generated homes
_EMPTY = 0.35  # a place is empty if depth shows less than this share of the usual; tuned likewise
_LEAST_EVIDENCE = -5.0  # the lower limit of the evidence, in log odds; tuned likewise
_MISS = 0.8  # the weight of a miss's log likelihood; chosen
_MEMORY = 0.98  # the share of the old evidence that each look keeps; chosen
_REPEAT = 0.35  # the weight of a further look from the same spot; tuned on generated homes
_MAX_REPEATS = 8  # more looks from one spot count for nothing; chosen
_SPOT_M = 0.4  # looks from within this distance are from one spot; chosen
_EMPTY_LOOKS = 3  # looks at an empty place that remove an object; chosen
LATE_S = 10.0  # a frame that is older than this is not late: the clock was set back; chosen
_MAX_PROBABILITY = 0.999  # keeps the log odds finite

Eye = tuple[float, float, float]


@dataclass
class _Spot:
    """Where the last look was from. A detector repeats itself, so more looks from there count little."""

    eye_m: Eye = (math.inf,) * 3
    repeats: int = 0

    def holds(self, eye_m: Eye) -> bool:
        return math.dist(eye_m, self.eye_m) <= _SPOT_M

    def weigh(self, eye_m: Eye) -> float:
        if not self.holds(eye_m):
            self.eye_m, self.repeats = eye_m, 0
            return 1.0
        self.repeats += 1
        return _REPEAT if self.repeats <= _MAX_REPEATS else 0.0


@dataclass
class Existence:
    """The evidence for one track. `intact` is the share of it that depth usually shows at a detection."""

    evidence: float = 0.0
    hits: float = 0.0
    misses: float = 0.0
    intact: float = 0.0
    doubt: float = 0.0
    last_seen_s: float = -math.inf
    last_empty_s: float = -math.inf
    _is_restored: bool = False
    _lent: float = 0.0
    _best_from_spot: float = 0.0
    _hit_from: _Spot = field(default_factory=_Spot)
    _missed_from: _Spot = field(default_factory=_Spot)

    @classmethod
    def restored(cls, probability: float, last_seen_s: float, hits: int) -> "Existence":
        return cls(_evidence_for(probability), hits, intact=0.5, last_seen_s=last_seen_s, _is_restored=True)

    @property
    def has_left(self) -> bool:
        return self.doubt > 0.99

    @property
    def is_refuted(self) -> bool:
        """Whether the track can end. A mistake that the detector repeats is kept, with its misses."""
        return self.evidence <= _LEAST_EVIDENCE and self.hits < 2

    @property
    def probability(self) -> float:
        is_real = min(_MAX_PROBABILITY, 1 / (1 + math.exp(-_PRIOR_LOG_ODDS - self.evidence)))
        return 0.0 if self.has_left else is_real * (1 - 0.2 * self.doubt)

    def hit(self, evidence: float, eye_m: Eye, stamp_s: float) -> bool:
        """Count a detection with this log likelihood ratio. Returns whether it is from a new spot."""
        weight = self._hit_from.weigh(eye_m)
        # The best look from a spot counts in full, whenever it comes.
        best = 0.0 if weight == 1 else self._best_from_spot
        self.evidence = (
            _MEMORY**weight * self.evidence + weight * min(evidence, best) + max(evidence - best, 0)
        )
        self._best_from_spot = max(evidence, best)
        self.hits += weight
        if not is_late(stamp_s, self.last_empty_s):
            self.doubt = 0.0
        if self._is_restored or not is_late(stamp_s, self.last_seen_s):
            self.last_seen_s, self._is_restored = stamp_s, False
        return weight == 1

    def miss(self, chance: float, intact: float | None, eye_m: Eye, stamp_s: float) -> None:
        """Count a miss in clear view, where a thing of its kind is detected with this `chance`.

        `intact` is how much of it the depth grid showed; None if the grid is too coarse to tell.
        """
        if is_late(stamp_s, self.last_seen_s) and not self._is_restored:  # a saved stamp is of another clock
            return
        weight = self._missed_from.weigh(eye_m) if chance else 0.0
        if self._hit_from.holds(eye_m):  # of the looks from one spot, a detection outweighs the misses
            weight = 0.0
        if intact is None or self.intact < 0.2:
            own_chance = min(chance, (self.hits + 1) / (self.hits + self.misses + 2))
            doubt = max(weight, _REPEAT) * own_chance**4 * 0.7
        elif intact < _EMPTY * self.intact:
            doubt = 1 / _EMPTY_LOOKS
        else:
            doubt = -1.0 if intact > 0.7 * self.intact else 0.0
        self.doubt = min(max(self.doubt + doubt, 0.0), 1.0)
        if doubt > 0:
            self.last_empty_s = stamp_s
        if not self.has_left:
            self.evidence = _MEMORY ** (weight * chance) * self.evidence + weight * _MISS * math.log(
                1 - 0.85 * chance
            )
            self.evidence = max(self.evidence, _LEAST_EVIDENCE)
            self.misses += weight * chance

    def leave(self) -> None:
        self.doubt = 1.0

    def vouch(self, probability: float) -> None:
        self._lent, self.doubt = max(_evidence_for(probability) - self.evidence, 0.0), 0.0
        self.evidence += self._lent

    def retract(self) -> None:
        self.evidence, self._lent = max(self.evidence - self._lent, _LEAST_EVIDENCE), 0.0

    def absorb(self, other: "Existence") -> None:
        own = max(self.evidence - self._lent, other.evidence - other._lent)
        self.evidence = max(self.evidence, other.evidence)
        self._lent = self.evidence - own
        self.hits, self.misses = max((self.hits, self.misses), (other.hits, other.misses))
        self.doubt = min(self.doubt, other.doubt)
        self.last_seen_s = max(self.last_seen_s, other.last_seen_s)


def _evidence_for(probability: float) -> float:
    probability = min(max(probability, 1 - _MAX_PROBABILITY), _MAX_PROBABILITY)
    return math.log(probability / (1 - probability)) - _PRIOR_LOG_ODDS


def is_late(stamp_s: float, than_s: float) -> bool:
    return 0 < than_s - stamp_s < LATE_S
