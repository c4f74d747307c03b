"""Where searches have found things."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from sgg_ros.arrays import Ints
from sgg_ros.fusion.loop_closure import Correction
from sgg_ros.graph.scene_graph import PastFind

FINDS_A_LABEL = 50


@dataclass(eq=False)
class _Entry:
    """A search takes a find back as it `noted` it, though the find may have moved with its keyframe."""

    noted: PastFind
    now: PastFind
    keyframe: int


class Finds:
    """The newest of each label, the oldest first."""

    def __init__(self) -> None:
        self._entries: list[_Entry] = []
        self._counts = Counter[str]()

    @property
    def all(self) -> tuple[PastFind, ...]:
        return tuple(entry.now for entry in self._entries)

    @property
    def keyframes(self) -> Ints:
        return np.array([entry.keyframe for entry in self._entries], int)

    def add(self, find: PastFind, keyframe: int) -> None:
        self._entries.append(_Entry(find, find, keyframe))
        self._counts[find.label] += 1
        if self._counts[find.label] > FINDS_A_LABEL:
            self._remove(next(entry for entry in self._entries if entry.now.label == find.label))

    def take_back(self, find: PastFind) -> PastFind | None:
        """Gives it as it now lies, if it was kept."""
        entry = next((entry for entry in reversed(self._entries) if entry.noted == find), None)
        if entry:
            self._remove(entry)
        return entry.now if entry else None

    def correct(self, correction: Correction) -> None:
        points_m = np.reshape([entry.now.position for entry in self._entries], (-1, 3))
        for entry, point_m, slack_m in zip(
            self._entries, *correction.apply(points_m, self.keyframes), strict=True
        ):
            if slack_m:
                entry.now = replace(entry.now, position=tuple(point_m.round(3).tolist()))

    def _remove(self, entry: _Entry) -> None:
        self._entries.remove(entry)
        self._counts[entry.now.label] -= 1
