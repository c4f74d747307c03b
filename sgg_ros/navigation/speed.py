"""How much to slow a robot near people, without ever raising a limit that someone else has set."""

import math

from sgg_ros.search.environment.people import People

Limit = tuple[float, bool]  # the speed, and whether it is in percent
Bounds = dict[str, list[float]]  # the velocity smoother's parameters, by name
BoundChanges = dict[str, list[list[float]]]  # the owner's value, then those of ours that it may have now

NO_LIMIT: Limit = 0.0, True  # to Nav2, a speed of zero means no limit
_CROSSING_S = 0.5  # a generous time in transit: within it, our message may have arrived after theirs
_STEP_PERCENT = 5  # coarse enough that noise in a person's distance seldom changes a parameter


def allowed_percent(people: People, distance_m: float, last_percent: float | None) -> float | None:
    """The speed at this distance from a person. If the distance is NaN, the robot does not speed up."""
    if not math.isnan(distance_m):
        return people.settings.speed_percent(distance_m)
    return people.settings.slowest_percent if people.has_unplaced else last_percent


def applied_percent(allowed: float | None, is_idle: bool, is_searching: bool) -> float | None:
    """Only our own goals are slowed. None keeps the limit, so that a search's next goal starts slowly."""
    if not is_idle:
        return allowed
    return None if is_searching else 100


def scaled_bounds(present: Bounds, changes: BoundChanges, percent: float) -> tuple[Bounds, BoundChanges]:
    """The bounds to set, and the changes to remember. A value that we did not set is the owner's new one."""
    updates, remembered = {}, {}
    for name, value in present.items():
        known = changes.get(name, [])
        owners = known[0] if value in known else value
        wanted = [bound * (percent // _STEP_PERCENT * _STEP_PERCENT / 100) for bound in owners]
        if not value == wanted == owners:
            remembered[name] = [owners, value, wanted]
        if wanted != value:
            updates[name] = wanted
    return updates, remembered


class SharedLimit:
    """The controller's speed limit. `theirs` is the last from others, and `is_owed` if ours may hide it."""

    def __init__(self, top_speed_m_s: float, theirs: Limit, is_owed: bool) -> None:
        self._top_speed_m_s, self.theirs, self.is_owed = top_speed_m_s, theirs, is_owed
        self._is_slowing, self._sent_s = False, -math.inf

    def lower_of(self, percent: float) -> Limit:
        """The lower of our limit and theirs, in their unit."""
        speed, is_percent = self.theirs
        if percent >= 100:
            return self.theirs
        if not speed:  # in percent, since RPP and MPPI take m/s as their top speed even if that is faster
            return percent, True
        return min(speed, percent if is_percent else percent / 100 * self._top_speed_m_s), is_percent

    def sent(self, percent: float, has_listener: bool, now_s: float) -> None:
        if percent < 100 or self._is_slowing:  # a mere repeat of theirs must not cause the next
            self._sent_s = now_s
        self._is_slowing = percent < 100
        self.is_owed = self._is_slowing or not has_listener

    def heard(self, theirs: Limit, now_s: float) -> None:
        self.theirs, self.is_owed = theirs, self.is_owed or now_s < self._sent_s + _CROSSING_S
