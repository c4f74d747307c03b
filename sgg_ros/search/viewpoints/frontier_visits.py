"""Which frontiers are still worth a visit. Some never go away, such as those behind glass."""

import numpy as np
from scipy.spatial import KDTree

from sgg_ros.arrays import Floats, Mask
from sgg_ros.search.environment.frontiers import Frontiers
from sgg_ros.search.viewpoints.lattice import Lattice
from sgg_ros.sensing.poses import Pose2D

_VISITED_M = 0.15  # from a viewpoint, within which the robot has been there
_TRIED_M = 0.7  # from an edge that was tried, within which a frontier is given up


class FrontierVisits:
    """A frontier gets a visit to its viewpoint. If that shows nothing, it gets one to its very edge."""

    def __init__(self, slack_m: float) -> None:
        self._slack_m = slack_m
        self._visited_m: list[Floats] = []
        self._tried_m: list[Floats] = []

    def visited(self, xy_m: Floats) -> None:
        self._visited_m.append(xy_m)

    def untried(self, frontiers: Frontiers) -> Frontiers:
        return frontiers.where(~_is_near(frontiers.points_m, self._tried_m, _TRIED_M))

    def has_viewpoint(self, frontiers: Frontiers, lattice: Lattice, here: int) -> Mask:
        """Whether a drive to its viewpoint may yet push each point back."""
        positions = frontiers.positions
        was_there = _is_near(lattice.positions_m[positions], self._visited_m, _VISITED_M + self._slack_m)
        return np.asarray(lattice.reachable[positions] & ~was_there & (positions != here))

    def nearest_edge(self, frontiers: Frontiers, lattice: Lattice, pose: Pose2D) -> Pose2D:
        """The nearest of the points, which is not offered again."""
        self._tried_m.append(frontiers.points_m[lattice.roadmap.times_s(pose)[frontiers.positions].argmin()])
        return pose.ahead_to(self._tried_m[-1])


def _is_near(xy_m: Floats, others_m: list[Floats], reach_m: float) -> Mask:
    if not (others_m and len(xy_m)):
        return np.zeros(len(xy_m), bool)
    return np.asarray(KDTree(others_m).query(xy_m)[0] < reach_m)
