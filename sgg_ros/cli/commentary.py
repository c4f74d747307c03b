"""What a search says while it runs."""

import math
from collections import Counter
from collections.abc import Iterator

from sgg_ros.graph.detection_model import quick_score
from sgg_ros.graph.sighting import sightings
from sgg_ros.search import Step

_SURE_SCORE = 0.9  # of a detection that is worth telling
_SURE_FRAMES = 3  # in which it must be seen, since a false detection seldom lasts
_PAUSE_S = 5.0  # between two reasons, since a plan can change at every frame


class Commentary:
    """Turns steps into lines: each label once, each failed drive, and the reason for a new plan."""

    def __init__(self) -> None:
        self._frames_with = Counter[str]()
        self._reason, self._told_s = "", -math.inf

    def on(self, step: Step) -> Iterator[str]:
        time = f"{step.elapsed_s:5.1f} s"
        if step.failure:
            yield f"{time}  {step.failure}"
            return
        # No reason is worth telling for the first look, which takes no time.
        if step.elapsed_s and step.reason != self._reason and step.elapsed_s - self._told_s >= _PAUSE_S:
            self._reason, self._told_s = step.reason, step.elapsed_s
            yield f"{time}  {step.reason}"
        things = (seen.thing for seen in sightings(step.view) if seen.thing.check != "due")
        labels = {thing.label for thing in things if quick_score(thing, thing.label) > _SURE_SCORE}
        self._frames_with.update(labels)
        if new := [label for label in labels if self._frames_with[label] == _SURE_FRAMES]:
            yield f"{time}  sees {', '.join(sorted(new))}"
