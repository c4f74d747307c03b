"""SLAM's corrected trajectory, as the correction that it makes to odometry along the way."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.sensing.transforms import NoTransform, TransformBuffer


class Trajectory:
    """Turns SLAM's poses into corrections, which change smoothly in turns and so can be interpolated."""

    def __init__(self, transforms: TransformBuffer, map_frame: str, base_frame: str) -> None:
        self._transforms, self._map_frame, self._base_frame = transforms, map_frame, base_frame
        self._base_from_odom: dict[int, Floats] = {}

    def corrections(self, map_from_base: Mapping[int, Floats]) -> tuple[Floats, Floats]:
        """(N,) rising stamps and (N, 4, 4) `map_from_odom`, from poses by their stamps in nanoseconds.

        tf forgets, so each pose's odometry is noted when the pose first appears.
        """
        odom = self._transforms.odom_above(self._base_frame) or self._map_frame
        self._base_from_odom = {at: pose for at, pose in self._base_from_odom.items() if at in map_from_base}
        for stamp_ns in map_from_base.keys() - self._base_from_odom.keys():
            with suppress(NoTransform):
                self._base_from_odom[stamp_ns] = self._transforms.lookup(self._base_frame, odom, stamp_ns)
        stamps_ns = sorted(self._base_from_odom)
        if len(stamps_ns) < 2:
            base = self._base_frame
            raise InputError(f"fewer than two of its poses are stamped at times when tf had {base!r}")
        map_from_odom = [map_from_base[at] @ self._base_from_odom[at] for at in stamps_ns]
        return np.array(stamps_ns) / 1e9, np.array(map_from_odom)
