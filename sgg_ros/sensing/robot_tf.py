"""A tf tree that says where it last put the robot."""

import math
from threading import Lock

from sgg_ros.arrays import Floats
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.transforms import NoTransform, TransformBuffer, frame_named


class RobotTf(TransformBuffer):
    """A TransformBuffer that knows the robot's base. One thread may add to it while another looks up."""

    def __init__(self, base_frame: str) -> None:
        super().__init__()
        self._base_frame, self._lock = base_frame, Lock()
        self._last_added_ns: dict[str, int] = {}

    def add_static(self, parent: str, child: str, parent_from_child: Floats) -> None:
        with self._lock:
            super().add_static(parent, child, parent_from_child)
            self._last_added_ns.pop(frame_named(child), None)

    def add(self, parent: str, child: str, parent_from_child: Floats, stamp_ns: int) -> None:
        with self._lock:
            super().add(parent, child, parent_from_child, stamp_ns)
            self._last_added_ns[frame_named(child)] = stamp_ns

    def base_pose(self, map_frame: str, stamp_ns: int) -> Pose2D:
        with self._lock:
            pose = self.lookup(map_frame, self._base_frame, stamp_ns)
        return Pose2D(float(pose[0, 3]), float(pose[1, 3]), math.atan2(pose[1, 0], pose[0, 0]))

    def located_ns(self, map_frame: str) -> int:
        """The last time that every link from the map to the base covers. AMCL dates its own ahead."""
        with self._lock:
            stamps_ns = [
                stamp_ns
                for frame, stamp_ns in self._last_added_ns.items()
                if self.is_above(frame, self._base_frame) and not self.is_above(frame, map_frame)
            ]
            if not (stamps_ns and self.is_above(map_frame, self._base_frame)):
                raise NoTransform(f"tf has no moving transform from {map_frame!r} to {self._base_frame!r}")
            return min(stamps_ns)
