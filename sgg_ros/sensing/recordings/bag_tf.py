"""The tf messages of a bag."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.sensing.messages import nanoseconds
from sgg_ros.sensing.transforms import LOST, TransformBuffer, frame_named, rigid

_FOREVER_S = 1e10  # longer than any bag


def frame_of(header: Any) -> str:
    """The header's frame, without the slash that bags from ROS 1 may have."""
    return frame_named(header.frame_id)


class BagTf:
    """The history of every tf link in a bag. It keeps bare numbers, since few links carry the camera."""

    def __init__(self) -> None:
        self._parents: dict[str, str] = {}
        self._static: dict[tuple[str, str], array[float]] = {}
        self._stamps_ns: dict[tuple[str, str], array[int]] = defaultdict(lambda: array("q"))
        self._moving: dict[tuple[str, str], array[float]] = defaultdict(lambda: array("d"))

    def add(self, message: Any, is_static: bool) -> None:
        for link in message.transforms:
            parent, child = frame_of(link.header), frame_named(link.child_frame_id)
            shift, turn = link.transform.translation, link.transform.rotation
            numbers = array("d", (shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, turn.w))
            self._parents[child] = parent
            if is_static:
                self._static[parent, child] = numbers
            else:
                self._stamps_ns[parent, child].append(nanoseconds(link.header.stamp))
                self._moving[parent, child].extend(numbers)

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
            samples = self._moving[parent, child]
            for index, stamp_ns in enumerate(self._stamps_ns[parent, child]):
                transforms.add(parent, child, _pose(samples[7 * index : 7 * index + 7]), stamp_ns)
        return transforms


def _pose(numbers: Sequence[float]) -> Floats:
    """The pose of seven numbers, or LOST for the NaN or zeros that odometry sends when it has lost track."""
    try:
        return rigid(numbers[:3], numbers[3:])
    except InputError:
        return LOST
