"""`sgg/people`, which is published with or without a search, and the speed that the nearest person allows."""

import math
from collections.abc import Callable

from geometry_msgs.msg import Point, PoseStamped

import sgg_ros.msg as msg
from sgg_ros.navigation.speed import allowed_percent
from sgg_ros.nodes import topics
from sgg_ros.nodes.conversions.geometry import xyz
from sgg_ros.nodes.robots.speed_governor import SpeedGovernor
from sgg_ros.nodes.runtime.endpoints import every, surviving
from sgg_ros.nodes.runtime.managed_node import ManagedNode
from sgg_ros.search.environment.people import People
from sgg_ros.sensing.messages import pose_from_msg

_PERIOD_S = 0.1  # between reports


class PeopleMonitor:
    """Reports the nearest person. `locate` gives the robot's pose, with no frame if it is not fresh."""

    def __init__(
        self,
        node: ManagedNode,
        people: People,
        radius_m: float,
        locate: Callable[[], PoseStamped],
        governor: SpeedGovernor | None,
    ) -> None:
        self._node, self._people, self._radius_m = node, people, radius_m
        self._locate, self._governor = locate, governor
        self._percent: float | None = None
        self._publisher = node.create_publisher(msg.NearestPerson, topics.PEOPLE, 1)
        every(node, _PERIOD_S, self._tick)

    def _tick(self) -> None:
        if not self._node.is_paused:
            with surviving(self._node, "a look for people"):
                self._publisher.publish(report := self._report(self._locate()))
                self._percent = allowed_percent(self._people, report.distance_m, self._percent)
        if self._governor:
            self._governor.update(self._percent)

    def _report(self, pose: PoseStamped) -> msg.NearestPerson:
        Report, settings = msg.NearestPerson, self._people.settings
        if not pose.header.frame_id or self._people.has_unplaced:
            return Report(risk=Report.UNKNOWN, distance_m=math.nan)
        xy_m = pose_from_msg(pose.pose).xy_m
        report = Report(header=pose.header, risk=Report.LOW, distance_m=math.inf)
        if person := self._people.nearest(xy_m):
            report.distance_m = max(float(person.gap_m(xy_m)) - self._radius_m, 0.0)
            report.position = Point(**xyz(person.centre_m))
        if report.distance_m < settings.caution_m:
            report.risk = Report.HIGH if report.distance_m <= settings.clearance_m else Report.MEDIUM
        return report
