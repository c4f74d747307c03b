"""Which frontiers are still worth a visit. Some never go away, such as those behind glass."""

import math

import numpy as np
from scipy.spatial import KDTree

from sgg_ros.arrays import Floats, Mask
from sgg_ros.search.environment.frontiers import Frontiers
from sgg_ros.search.viewpoints.lattice import Viewpoints
from sgg_ros.sensing.poses import Pose2D

_THERE_M, _TRIED_M = 0.15, 0.7


class Unexplored:
    """A frontier gets a visit to its viewpoint. If that shows nothing, it gets one to its very edge."""

    def __init__(self, slack_m: float) -> None:
        self._slack_m = slack_m
        self._visited_m: list[Floats] = []
        self._tried_m: list[Floats] = []

    def move_to(self, frontiers: Frontiers, viewpoints: Viewpoints) -> None:
        self._all, self._viewpoints = frontiers, viewpoints

    def visited(self, xy_m: Floats) -> None:
        self._visited_m.append(xy_m)

    @property
    def frontiers(self) -> Frontiers:
        return self._all.where(~_is_near(self._all.points_m, self._tried_m, _TRIED_M))

    def has_viewpoint(self, frontiers: Frontiers, here: int) -> Mask:
        """Whether a drive to its viewpoint may yet push each point back."""
        viewpoints, positions = self._viewpoints, frontiers.positions
        was_there = _is_near(viewpoints.positions_m[positions], self._visited_m, _THERE_M + self._slack_m)
        return np.asarray(viewpoints.reachable[positions] & ~was_there & (positions != here))

    def edge(self, frontiers: Frontiers, pose: Pose2D) -> Pose2D:
        """The nearest of the points, which is not offered again."""
        roadmap = self._viewpoints.roadmap
        away_s = roadmap.ways(np.array([roadmap.position_at(pose.xy_m)]), pose)["time_s"][0]
        point_m = frontiers.points_m[away_s[frontiers.positions].argmin()]
        self._tried_m.append(point_m)
        x_m, y_m = point_m.tolist()
        return Pose2D(x_m, y_m, math.atan2(y_m - pose.y_m, x_m - pose.x_m))


def _is_near(xy_m: Floats, others_m: list[Floats], reach_m: float) -> Mask:
    if not (others_m and len(xy_m)):
        return np.zeros(len(xy_m), bool)
    return np.asarray(KDTree(others_m).query(xy_m)[0] < reach_m)
