"""What a track is: its sightings vote on its label and colour."""

from collections import Counter
from collections.abc import Mapping

from sgg_ros.graph.detection_model import FIRM_SCORE
from sgg_ros.graph.vocabulary import kind_of

_SETTLED_VOTES = 2.0  # a label is settled with more votes than this; chosen
_SETTLED_SHARE = 0.8  # and with more than this share of all votes; chosen
_LEAST_VOTE = 1e-9  # keeps the sum of the votes above zero


class LabelVotes:
    """The votes of one track for each label and colour. `label` is the winner."""

    def __init__(self, label: str) -> None:
        self.label, self.kind = label, kind_of(label)
        self.votes: dict[str, float] = {}
        self._colors: Counter[str] = Counter()
        self._lent: dict[str, float] = {}
        self._mismatches = 0

    @property
    def share(self) -> float:
        return self.votes[self.label] / sum(self.votes.values())

    @property
    def color(self) -> str | None:
        return max(self._colors, key=self._colors.__getitem__, default=None)

    def vote(self, scores: Mapping[str, float], color: str | None, longest_m: float | None = None) -> None:
        """Add a detection. Its measured size weighs each label: an apple is smaller than a ball."""
        for label, score in scores.items():
            fit = kind_of(label).size_fit(longest_m) if longest_m else 1.0
            self.votes[label] = self.votes.get(label, 0.0) + fit * score**3 + _LEAST_VOTE
        self._elect()
        if color:
            self._colors[color] += 1

    def discount(self) -> None:
        """Let the votes so far count for next to nothing, now that better ones come."""
        self.votes = {label: self._lent.get(label, 0.0) + _LEAST_VOTE for label in self.votes}

    def agreement(self, scores: Mapping[str, float]) -> float:
        """1 if their best labels are the same, 0 if they have none in common."""
        best, most = max(scores.values()) or 1.0, self.votes[self.label]
        return max(score / best * self.votes.get(label, 0.0) / most for label, score in scores.items())

    def allow_for_swap(self, scores: Mapping[str, float], was_unwatched: bool) -> None:
        """Drop the old votes if, after a gap, two firm detections show that the thing was swapped."""
        if self.label in scores or self.kind.is_furniture:
            self._mismatches = 0
        elif max(scores.values()) > FIRM_SCORE and (self._mismatches or (was_unwatched and self._is_settled)):
            self._mismatches += 1
            if self._mismatches == 2:
                self.votes, self._colors = {self.label: min(self.votes[self.label], 0.5)}, Counter()

    def vouch(self, label: str, share: float) -> None:
        """Add the votes that give `label` this share, until `retract` removes them."""
        own = self.votes.get(label, 0.0)
        self.votes[label] = max(own, (sum(self.votes.values()) - own) * share / (1 - share), 1.0)
        self._lent[label] = self.votes[label] - own
        self._elect()

    def retract(self) -> None:
        for label in self._lent.keys() & self.votes.keys():
            self.votes[label] = max(self.votes[label] - self._lent[label], _LEAST_VOTE)
        self._lent = {}
        self._elect()

    def absorb(self, other: "LabelVotes") -> None:
        for label, votes in other.votes.items():
            self.votes[label] = self.votes.get(label, 0.0) + votes
        self._elect()
        self._colors += other._colors
        self._lent |= other._lent

    @property
    def _is_settled(self) -> bool:
        return self.votes.get(self.label, 0) > _SETTLED_VOTES and self.share > _SETTLED_SHARE

    def _elect(self) -> None:
        self.label = max(self.votes, key=self.votes.__getitem__)
        # A laptop's keyboard may be detected more often than the laptop is.
        for whole in list(filter(kind_of(self.label).is_part_of, self.votes)):
            if self.votes[whole] > 0.25 * self.votes[self.label]:
                self.votes[whole] += self.votes.pop(self.label)
                self.label = whole
        self.kind = kind_of(self.label)
