"""An occupancy map from depth, from which rooms can be cut when a recording has no map."""

import cv2
import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.graph.view import View
from sgg_ros.sensing.occupancy import FREE, MAX_CELLS, OCCUPIED, UNKNOWN, OccupancyMap
from sgg_ros.sensing.poses import Pose2D

_CELL_M = 0.05  # as in a usual map
_RANGE_M = 6.0  # depth beyond this is too coarse for a wall; estimate
_WALL_M = 0.9, 2.0  # the heights above most furniture and below a door's lintel
_BLOCKED = 0.3  # the share of the looks at a cell that must end in it; chosen


class DepthMap:
    """Keeps the plan of what each view saw across. Sight passes over furniture, so only walls remain."""

    def __init__(self) -> None:
        self._outlines_m: list[Floats] = []
        self._walls_m: list[Floats] = []
        self._last_pose: Floats = np.zeros((4, 4))

    def update(self, view: View) -> None:
        if view.graph.depth_m is None or np.abs(view.map_from_camera - self._last_pose).max() < _CELL_M:
            return
        self._last_pose = view.map_from_camera
        cloud_m, eye_m = view.cloud_m.reshape(-1, 3), view.eye_m[:2]
        offsets_m = cloud_m[:, :2] - eye_m
        ranges_m = np.linalg.norm(offsets_m, axis=1)
        seen = np.flatnonzero((ranges_m < _RANGE_M) & (cloud_m[:, 2] < _WALL_M[1]))
        if not len(seen):
            return
        # By bearing and not by column, since the camera may be rolled or tilted.
        ahead = complex(*offsets_m[seen].mean(axis=0)) or 1
        degrees = np.angle(offsets_m[seen] @ (1, 1j) / ahead, deg=True).round()
        order = np.lexsort((-ranges_m[seen], degrees))
        furthest = seen[order[np.unique(degrees[order], return_index=True)[1]]]
        self._outlines_m.append(np.vstack([eye_m, cloud_m[furthest, :2]]).astype(np.float32))
        walls_m = cloud_m[seen[cloud_m[seen, 2] > _WALL_M[0]], :2]
        self._walls_m.append(
            np.unique(np.floor(walls_m / _CELL_M) + 0.5, axis=0).astype(np.float32) * _CELL_M
        )

    def occupancy(self) -> OccupancyMap | None:
        """The map; None without depth, or if it would be over the limit for maps."""
        if not self._outlines_m:
            return None
        corners_m = np.vstack(self._outlines_m)
        first = np.floor(corners_m.min(axis=0) / _CELL_M) - 2
        columns, rows = (corners_m.max(axis=0) / _CELL_M - first + 3).tolist()
        if columns * rows > MAX_CELLS:
            return None
        crossed, ended = np.zeros((2, int(rows), int(columns)), np.int32)
        for outline_m, walls_m in zip(self._outlines_m, self._walls_m, strict=True):
            corners = (outline_m / _CELL_M - first).astype(np.int32)
            x, y, width, height = cv2.boundingRect(corners)
            inside = cv2.fillPoly(np.zeros((height, width), np.uint8), [corners], (1,), offset=(-x, -y))
            crossed[y : y + height, x : x + width] += inside > 0
            cells = (walls_m / _CELL_M - first).astype(int).clip(0, np.subtract(ended.shape[::-1], 1))
            ended[cells[:, 1], cells[:, 0]] += 1
        states = np.select([ended > _BLOCKED * crossed, crossed > 0], [OCCUPIED, FREE], UNKNOWN)
        return OccupancyMap(states.astype(np.int8), _CELL_M, Pose2D(*(first * _CELL_M).tolist()))
