"""What a search says while it runs."""

import math
from collections.abc import Iterator

from sgg_ros.graph.sighting import sightings
from sgg_ros.search import Step

_SURE_SCORE = 0.9
_PAUSE_S = 5.0


class Commentary:
    """Each label is told once. A new reason waits for a pause, since a plan can change at every frame."""

    def __init__(self) -> None:
        self._noticed: set[str] = set()
        self._reason, self._told_s = "", -math.inf

    def on(self, step: Step) -> Iterator[str]:
        time = f"{step.elapsed_s:5.1f} s"
        # No reason is worth telling for the first look, which takes no time.
        if step.elapsed_s and step.reason != self._reason and step.elapsed_s - self._told_s >= _PAUSE_S:
            self._reason, self._told_s = step.reason, step.elapsed_s
            yield f"{time}  {step.reason}"
        if new := {seen.label for seen in sightings(step.view) if seen.score > _SURE_SCORE} - self._noticed:
            self._noticed |= new
            yield f"{time}  sees {', '.join(sorted(new))}"
