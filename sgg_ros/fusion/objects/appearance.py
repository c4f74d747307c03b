"""What a track looks like: the mean of its sightings' embeddings."""

from dataclasses import dataclass

from sgg_ros.arrays import Floats
from sgg_ros.graph.appearance import CLEAR_PX, side_px, unit
from sgg_ros.graph.local_graph import LocalObject

SETTLED = 3.0  # the weight of a trusted mean, in clear sightings; chosen
_MAX_WEIGHT = 20.0  # so that old sightings fade as the light changes; chosen
_OTHER_LIKENESS = 0.62  # a sighting with a lower likeness shows another thing; chosen
_MISMATCHES_TO_REPLACE = 2  # such sightings in a row; chosen so that one changes nothing


@dataclass
class Appearance:
    """The running mean of the embeddings of one track, with its weight in clear sightings."""

    mean: Floats | None = None
    weight: float = 0.0
    _mismatches: int = 0

    def likeness(self, embedding: Floats | None) -> float:
        return 0.0 if self.mean is None or embedding is None else float(self.mean @ embedding)

    def is_replaced_by(self, thing: LocalObject, was_unwatched: bool) -> bool:
        """Whether another thing was put in its place: after a gap, two clear sightings do not match."""
        if thing.embedding is None or side_px(thing) < CLEAR_PX / 2:
            return False
        may_differ = self._mismatches or (was_unwatched and self.weight >= SETTLED / 2)
        self._mismatches = (
            self._mismatches + 1 if may_differ and self.likeness(thing.embedding) < _OTHER_LIKENESS else 0
        )
        return self._mismatches >= _MISMATCHES_TO_REPLACE

    def see(self, thing: LocalObject) -> bool:
        """Add the sighting to the mean, unless it may show another thing. Returns whether it was added."""
        if not self._mismatches:
            self.add(thing.embedding, min(side_px(thing) / CLEAR_PX, 1))
        return not self._mismatches

    def add(self, embedding: Floats | None, weight: float) -> None:
        if embedding is not None:
            self.mean = embedding if self.mean is None else unit(self.weight * self.mean + weight * embedding)
            self.weight = min(self.weight + weight, _MAX_WEIGHT)
