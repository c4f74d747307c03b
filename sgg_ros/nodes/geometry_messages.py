"""Stamps, poses and maps to and from their standard messages."""

import math
from array import array
from collections.abc import Iterable

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, Quaternion, Transform, TransformStamped, Vector3
from nav_msgs.msg import MapMetaData, OccupancyGrid
from scipy.spatial.transform import Rotation
from std_msgs.msg import Header

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.graph.scene_graph import Vector
from sgg_ros.sensing.occupancy import FREE, OCCUPIED, UNKNOWN, OccupancyMap
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.transforms import rigid

# The free_thresh that Nav2's map saver writes, in percent.
_FREE_UP_TO = 25


def nanoseconds(stamp: Time) -> int:
    return int(stamp.sec * 10**9 + stamp.nanosec)


def stamp_to_msg(stamp_ns: int) -> Time:
    return Time(sec=stamp_ns // 10**9, nanosec=stamp_ns % 10**9)


def xyz(values: Iterable[float]) -> dict[str, float]:
    """The fields of a Point or a Vector3."""
    return dict(zip("xyz", map(float, values), strict=True))


def vector_from_msg(vector: Point | Vector3) -> Vector:
    return vector.x, vector.y, vector.z


def transform_to_msg(pose: Floats) -> Transform:
    x, y, z, w = Rotation.from_matrix(pose[:3, :3]).as_quat().tolist()
    return Transform(translation=Vector3(**xyz(pose[:3, 3])), rotation=Quaternion(x=x, y=y, z=z, w=w))


def transform_from_msg(transform: Transform) -> Floats:
    return _rigid(transform.translation, transform.rotation)


def link_to_msg(parent: str, child: str, parent_from_child: Floats, stamp: Time) -> TransformStamped:
    header = Header(stamp=stamp, frame_id=parent)
    return TransformStamped(
        header=header, child_frame_id=child, transform=transform_to_msg(parent_from_child)
    )


def pose_to_msg(pose: Pose2D) -> Pose:
    heading = Quaternion(z=math.sin(pose.yaw_rad / 2), w=math.cos(pose.yaw_rad / 2))
    return Pose(position=Point(**xyz([pose.x_m, pose.y_m, 0])), orientation=heading)


def pose_from_msg(pose: Pose) -> Pose2D:
    matrix = _rigid(pose.position, pose.orientation)
    return Pose2D(pose.position.x, pose.position.y, math.atan2(matrix[1, 0], matrix[0, 0]))


def map_to_msg(occupancy: OccupancyMap, header: Header) -> OccupancyGrid:
    height, width = occupancy.cells.shape
    info = MapMetaData(
        resolution=float(occupancy.resolution_m),
        width=width,
        height=height,
        origin=pose_to_msg(occupancy.origin),
    )
    return OccupancyGrid(header=header, info=info, data=array("b", occupancy.cells.astype(np.int8).tobytes()))


def map_from_msg(grid: OccupancyGrid) -> OccupancyMap:
    info = grid.info
    if not (0 < len(grid.data) == info.width * info.height and 0 < info.resolution < math.inf):
        raise InputError(
            f"not a map: {len(grid.data)} cells of {info.resolution} m, {info.width}x{info.height}"
        )
    percent = np.asarray(grid.data).reshape(info.height, info.width)
    cells = np.select([percent < 0, percent <= _FREE_UP_TO], [UNKNOWN, FREE], OCCUPIED).astype(np.int8)
    # The field is float32; its shortest decimal form gives back 0.05 and not 0.0500000007.
    return OccupancyMap(cells, float(str(np.float32(info.resolution))), pose_from_msg(info.origin))


def _rigid(position: Point | Vector3, rotation: Quaternion) -> Floats:
    return rigid(vector_from_msg(position), (*vector_from_msg(rotation), rotation.w))
