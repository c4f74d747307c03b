"""A bag's tf."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.sensing.messages import nanoseconds
from sgg_ros.sensing.transforms import LOST, TransformBuffer, frame_named, rigid

_FOREVER_S = 1e10


def frame_of(header: Any) -> str:
    """Bags converted from ROS 1 may have a slash in front."""
    return frame_named(header.frame_id)


class BagTf:
    """Keeps every link as bare numbers, since few of a robot's joints turn out to carry the camera."""

    def __init__(self) -> None:
        self._parents: dict[str, str] = {}
        self._static: dict[tuple[str, str], array[float]] = {}
        self._moving: dict[tuple[str, str], tuple[array[int], array[float]]] = defaultdict(
            lambda: (array("q"), array("d"))
        )

    def add(self, message: Any, is_static: bool) -> None:
        for link in message.transforms:
            parent, child = frame_of(link.header), frame_named(link.child_frame_id)
            shift, turn = link.transform.translation, link.transform.rotation
            numbers = array("d", (shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, turn.w))
            self._parents[child] = parent
            if is_static:
                self._static[parent, child] = numbers
            else:
                self._moving[parent, child][0].append(nanoseconds(link.header.stamp))
                self._moving[parent, child][1].extend(numbers)

    def __bool__(self) -> bool:
        return bool(self._parents)

    def above(self, frame: str) -> list[str]:
        """The frame's parent, its parent and so on."""
        frames = [frame]
        while frames[-1] in self._parents and self._parents[frames[-1]] not in frames:
            frames.append(self._parents[frames[-1]])
        return frames[1:]

    def buffer(self, *frames: str) -> TransformBuffer:
        """The whole history of the links above these frames."""
        transforms = TransformBuffer(_FOREVER_S, _FOREVER_S)
        children = {child for frame in frames for child in [frame, *self.above(frame)][:-1]}
        for child in children:
            parent = self._parents[child]
            if (parent, child) not in self._moving:
                transforms.add_static(parent, child, _pose(self._static[parent, child]))
                continue
            stamps_ns, samples = self._moving[parent, child]
            for index, stamp_ns in enumerate(stamps_ns):
                transforms.add(parent, child, _pose(samples[7 * index : 7 * index + 7]), stamp_ns)
        return transforms


def _pose(numbers: Sequence[float]) -> Floats:
    """Odometry that has lost track sends NaN or zeros, and a straight line across that time is no pose."""
    try:
        return rigid(numbers[:3], numbers[3:])
    except InputError:
        return LOST
