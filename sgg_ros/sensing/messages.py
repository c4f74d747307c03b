"""Stamps, poses and maps from ROS messages. Only fields are read, so rclpy's and rosbags' both serve."""

import math
from typing import Any

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.sensing.occupancy import (
    FREE,
    MAX_RESOLUTION_M,
    MIN_RESOLUTION_M,
    OCCUPIED,
    UNKNOWN,
    OccupancyMap,
    check_cell_count,
)
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.transforms import rigid

_FREE_UP_TO = 25  # percent; the threshold of Nav2's map saver
_OCCUPIED_FROM = 65  # likewise; what SLAM has barely seen lies between the two


def nanoseconds(stamp: Any) -> int:
    return int(stamp.sec * 10**9 + stamp.nanosec)


def rigid_from_msgs(position: Any, rotation: Any) -> Floats:
    return rigid((position.x, position.y, position.z), (rotation.x, rotation.y, rotation.z, rotation.w))


def pose_from_msg(pose: Any) -> Pose2D:
    matrix = rigid_from_msgs(pose.position, pose.orientation)
    return Pose2D(pose.position.x, pose.position.y, math.atan2(matrix[1, 0], matrix[0, 0]))


def map_from_msg(grid: Any) -> OccupancyMap:
    info = grid.info
    check_cell_count(info.width, info.height)
    is_whole = 0 < len(grid.data) == info.width * info.height
    if not (is_whole and MIN_RESOLUTION_M <= info.resolution <= MAX_RESOLUTION_M):
        size = f"{info.width}x{info.height}"
        raise InputError(f"not a map: {len(grid.data)} cells of {info.resolution} m, {size}")
    percent = np.asarray(grid.data).reshape(info.height, info.width)
    is_free, is_occupied = (percent >= 0) & (percent <= _FREE_UP_TO), percent >= _OCCUPIED_FROM
    cells = np.select([is_free, is_occupied], [np.int8(FREE), np.int8(OCCUPIED)], np.int8(UNKNOWN))
    # The field is float32; its shortest decimal form gives back 0.05 and not 0.0500000007.
    return OccupancyMap(cells, float(str(np.float32(info.resolution))), pose_from_msg(info.origin)).checked()
