"""The planner's map: a finished one, or each that SLAM publishes."""

from collections.abc import Callable

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid

from sgg_ros.errors import Fault
from sgg_ros.nodes import topics
from sgg_ros.nodes.conversions.geometry import frame_of
from sgg_ros.nodes.runtime.waiting import LatchedTopic, Waiter
from sgg_ros.search import MapSource
from sgg_ros.sensing.messages import map_from_msg, nanoseconds
from sgg_ros.sensing.occupancy import OccupancyMap

_CAUGHT_UP_WITHIN_S = 10.0  # twice the time that slam_toolbox leaves between maps


class MapClient:
    """Receives the maps for a search. `locate` gives the robot's pose at its last view."""

    def __init__(self, waiter: Waiter, locate: Callable[[], PoseStamped]) -> None:
        self._waiter, self._locate = waiter, locate
        self.last: OccupancyMap | None = None
        self._maps = LatchedTopic(waiter, OccupancyGrid, topics.MAP, self._receive)
        self.mapper = MapSource(self.latest, self._catch_up)

    def latest(self) -> OccupancyMap:
        occupancy = self._maps.wait()
        mapped, posed = self._maps.message.header.frame_id, self._locate().header.frame_id
        if mapped != posed:  # the robot would drive to one frame's coordinates in the other
            raise Fault(f"the map is in {mapped!r}, but fusion_node's map_frame is {posed!r}")
        return occupancy

    def _catch_up(self) -> None:
        since_ns = nanoseconds(self._locate().header.stamp)
        self._waiter.wait(
            "a newer map",
            lambda: nanoseconds(self._maps.message.header.stamp) >= since_ns,
            _CAUGHT_UP_WITHIN_S,
        )

    def _receive(self, grid: OccupancyGrid) -> OccupancyMap:
        frame_of(grid)
        self.last = map_from_msg(grid).following(self.last)
        return self.last
