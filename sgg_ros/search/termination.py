"""When a search ends, and whether as found, not found, out of time or failed."""

import math
from collections.abc import Sequence

from sgg_ros.search.cost import CostMeter
from sgg_ros.search.faults import CameraMonitor, DriveMonitor
from sgg_ros.search.result import Outcome
from sgg_ros.search.settings import SearchSettings

_NEARLY_EVERYWHERE = 0.9  # of the prior, that must have had a clear view before effort ends a search
_MIN_EFFORT_S = 30.0  # for a tiny region: time to get there and look around
_LONGEST_DRIVE_S = 300.0  # across a large building, during which nothing new need show
_PROGRESS = 0.01  # the least fall in the unseen share of the prior that counts as progress


class Effort:
    """The time spent on one sought object, against what `area_m2` of floor deserves.

    A thing that is hard to detect could be missed for hours, at ever closer range, so the effort is bounded.
    """

    def __init__(self, settings: SearchSettings, things: int) -> None:
        self._s_per_m2, self._things = settings.effort_s_per_m2, things
        self._began_s: float | None = None
        self._spent_s = self._idle_s = self._progress_s = self.area_m2 = 0.0
        self._least_unseen = 1.0

    def update(self, elapsed_s: float, unseen: float, sees_region: bool) -> None:
        """The way to the region that the search is confined to does not count."""
        if self._began_s is None and sees_region:
            self._began_s = elapsed_s
        self._spent_s = 0.0 if self._began_s is None else elapsed_s - self._began_s
        if unseen < self._least_unseen - _PROGRESS:
            self._least_unseen, self._progress_s = unseen, elapsed_s
        self._idle_s = elapsed_s - self._progress_s

    def note_new_floor(self) -> None:
        self._least_unseen = math.inf

    @property
    def share_spent(self) -> float:
        return min(self._spent_s / self._budget_s, 1.0)

    def is_used_up(self, unseen: float) -> bool:
        if unseen < 1 - _NEARLY_EVERYWHERE:
            return self._spent_s > self._budget_s
        return self._idle_s > max(self._budget_s, _LONGEST_DRIVE_S)  # the camera cannot see what is left

    @property
    def _budget_s(self) -> float:
        return max(self._s_per_m2 * self.area_m2, _MIN_EFFORT_S) * self._things


class Termination:
    """Gives the outcome once the planner has no goal left. Its two monitors raise Fault before that."""

    def __init__(
        self, settings: SearchSettings, cost: CostMeter, sees_furniture: bool, slack_m: float
    ) -> None:
        self._limit_s, self._cost = settings.time_limit_s, cost
        self.camera, self.drives = CameraMonitor(sees_furniture), DriveMonitor(slack_m)

    @property
    def is_late(self) -> bool:
        return self._cost.elapsed_s > self._limit_s

    def outcome(self, unseen_shares: Sequence[float], is_furnished: bool) -> Outcome:
        """`unseen_shares` has, for each object not found, the share of its prior without a clear view."""
        if unseen_shares:
            self.drives.check_end(0 if self.is_late else max(unseen_shares))
            self.camera.check_end(is_furnished)
        return "timeout" if self.is_late else "not_found" if unseen_shares else "found"
