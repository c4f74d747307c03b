"""What a track looks like: the mean of its sightings' embeddings."""

from dataclasses import dataclass

from sgg_ros.arrays import Floats
from sgg_ros.graph.appearance import CLEAR_PX, side_px, unit
from sgg_ros.graph.local_graph import LocalObject

SETTLED = 3.0  # clear sightings
_MOST_WEIGHT = 20.0  # old ones fade, as the light changes
_OTHER, _DISSENTS = 0.62, 2


@dataclass
class Appearance:
    mean: Floats | None = None
    weight: float = 0.0
    _dissent: int = 0

    def likeness(self, embedding: Floats | None) -> float:
        return 0.0 if self.mean is None or embedding is None else float(self.mean @ embedding)

    def is_replaced_by(self, thing: LocalObject, was_unwatched: bool) -> bool:
        """Two clear sightings in a row of something else, after a gap: another was put in its place."""
        if thing.embedding is None or side_px(thing) < CLEAR_PX / 2:
            return False
        may_differ = self._dissent or (was_unwatched and self.weight >= SETTLED / 2)
        self._dissent = self._dissent + 1 if may_differ and self.likeness(thing.embedding) < _OTHER else 0
        return self._dissent >= _DISSENTS

    def see(self, thing: LocalObject) -> bool:
        """Returns whether it counted, which it does not while it may be something else."""
        if not self._dissent:
            self.add(thing.embedding, min(side_px(thing) / CLEAR_PX, 1))
        return not self._dissent

    def add(self, embedding: Floats | None, weight: float) -> None:
        if embedding is not None:
            self.mean = embedding if self.mean is None else unit(self.weight * self.mean + weight * embedding)
            self.weight = min(self.weight + weight, _MOST_WEIGHT)
