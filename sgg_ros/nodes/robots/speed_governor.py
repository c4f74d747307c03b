"""Decides when a Nav2 robot is slowed, and by which of Nav2's two means."""

from collections.abc import Callable
from time import monotonic, sleep

from sgg_ros.navigation.speed import applied_percent
from sgg_ros.nodes import topics
from sgg_ros.nodes.robots.speed_limit import SpeedLimiter, beside_nav2
from sgg_ros.nodes.robots.velocity_smoother import VelocitySmoother
from sgg_ros.nodes.runtime.managed_node import ManagedNode
from sgg_ros.nodes.runtime.run_files import run_file

_SMOOTHER = "velocity_smoother"  # its name in Nav2's launch files
_DISCOVERY_S = 3.0  # Fast DDS's period between announcements: until then, other nodes may be unknown
_RESTORE_WITHIN_S = 1.0  # what ros2 launch leaves of its ten seconds once the robot has stopped
_POLL_S = 0.02  # short beside that wait


class SpeedGovernor:
    """Slows the robot on our own goals, and never lets it go faster than it would without us.

    The velocity smoother is preferred, since the controller's limit cannot be read, and ours replaces it.
    """

    def __init__(
        self,
        node: ManagedNode,
        top_speed_m_s: float,
        is_idle: Callable[[], bool],
        is_searching: Callable[[], bool],
    ) -> None:
        self._is_idle, self._is_searching = is_idle, is_searching
        self._smoother = VelocitySmoother(node, beside_nav2(node, _SMOOTHER), run_file(node, "", _SMOOTHER))
        self._limiter = SpeedLimiter(node, top_speed_m_s, run_file(node, "", topics.SPEED_LIMIT))
        self._discovered_s, self._is_closed = monotonic() + _DISCOVERY_S, False
        node.health.watch(self._missing)

    def update(self, percent: float | None) -> None:
        """Call it again and again with the speed that people allow, or None if that is not yet known."""
        percent = applied_percent(percent, self._is_idle(), self._is_searching() and not self._is_closed)
        if percent is None:
            return
        has_discovered = monotonic() > self._discovered_s
        # Just after a restart, Nav2 may still be driving to a goal of ours that we have yet to hear of.
        if has_discovered or percent < 100:
            self._smoother.limit(percent)
        if has_discovered:
            self._limiter.limit(100 if self._smoother.is_usable else percent)

    def close(self) -> None:
        """Restore the speed, if the robot has stopped. The executor must go on calling `update` meanwhile."""
        if self._is_idle():
            self._is_closed, deadline_s = True, monotonic() + _RESTORE_WITHIN_S
            self._limiter.close()
            while self._smoother.is_lowered and monotonic() < deadline_s:
                sleep(_POLL_S)

    def _missing(self) -> str | None:
        if self._smoother.is_usable or self._limiter.knows_theirs():
            return None
        return (
            f"Nav2's {_SMOOTHER}, or a limit from the other publisher of {topics.SPEED_LIMIT}: "
            "until then the robot is not slowed near people"
        )
