"""The frames that a node has heard of, and how their stamps lie against its clock."""

from collections import defaultdict
from typing import Any

from sgg_ros.nodes.diagnostics.discovery_hints import short_list
from sgg_ros.nodes.diagnostics.meters import Meter
from sgg_ros.nodes.diagnostics.peers import SKEW_S

_LEAST_SAMPLES = 5  # the recent stamps that a link needs before its age counts
_MOST_FRAMES = 1000  # a limit on the memory, for a tf that names ever new frames
_YEAR_S = 3e7  # about a year: stamps that are older come from another kind of clock


class TfMonitor:
    """Watches tf for the diagnostics: its trees, and the age of each moving link."""

    def __init__(self) -> None:
        self._parents: dict[str, str] = {}
        self._moving: dict[str, Meter] = defaultdict(Meter)

    def hear(self, link: Any, age_s: float | None) -> None:
        """Note a link. A static link has no age."""
        if len(self._parents) >= _MOST_FRAMES and link.child_frame_id not in self._parents:
            return
        self._parents[link.child_frame_id] = link.header.frame_id
        if age_s is not None:
            self._moving[link.child_frame_id].count(age=age_s)

    def frames(self) -> str:
        parents, trees = self._parents.copy(), defaultdict(list)
        for frame in parents:
            path = [frame]
            while path[-1] in parents and len(path) <= len(parents):  # a bad tf may have a loop
                path.append(parents[path[-1]])
            is_silent = frame in self._moving and not self._moving[frame].recent_s("age")
            trees[path[-1]].append((len(path), repr(frame) + " (no longer sent)" * is_silent))
        told = [
            f"{short_list([name for _, name in sorted(tree)])} under {root!r}" for root, tree in trees.items()
        ]
        return "tf has " + short_list(told, "; and ") if told else ""

    def skew(self) -> str:
        """How far tf's clock is off, by the link nearest to now: AMCL dates its own ahead, and SLAM lags."""
        recent = [meter.recent_s("age") for meter in self._moving.copy().values()]
        age_s = min((min(ages_s) for ages_s in recent if len(ages_s) >= _LEAST_SAMPLES), key=abs, default=0)
        if age_s > _YEAR_S:
            return "tf is stamped years ago, as by a simulator or a bag: set use_sim_time"
        way = "behind" if age_s > 0 else "ahead of"
        return f"tf is stamped {abs(age_s):.1f} s {way} this computer's clock" if abs(age_s) > SKEW_S else ""
