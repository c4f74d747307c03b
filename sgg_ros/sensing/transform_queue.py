"""Stamped messages that wait for their transform, as in tf2's MessageFilter."""

from collections import deque
from typing import Any

from sgg_ros.arrays import Floats
from sgg_ros.sensing.messages import nanoseconds
from sgg_ros.sensing.transforms import NoTransform, TransformBuffer

_MOST_PER_FRAME = 15  # a limit by camera, so that one which tf does not know pushes out no other's messages
_MOST_FRAMES = 8  # as many as one sgg_node has cameras
_LATE_NS = 10 * 10**9  # a message that is older than this is not late: the clock was set back


class TransformQueue:
    """Holds each message in `waiting` until tf has the pose of its frame in `target_frame` at its stamp."""

    def __init__(self, transforms: TransformBuffer, target_frame: str) -> None:
        self._transforms, self._target_frame = transforms, target_frame
        self.waiting: deque[Any] = deque(maxlen=_MOST_FRAMES * _MOST_PER_FRAME)

    def add(self, message: Any) -> Any:
        """Returns the older message of that frame that had to make room, or None."""
        own = [each for each in self.waiting if each.header.frame_id == message.header.frame_id]
        if dropped := own[0] if len(own) == _MOST_PER_FRAME else None:
            self.waiting.remove(dropped)
        self.waiting.append(message)
        return dropped

    def take_located(self) -> list[tuple[Any, Floats]]:
        """Remove and return the messages whose poses are known, in their order, each with its pose."""
        located, waiting = [], []
        for message in self.waiting:
            if isinstance(pose := self.locate(message), NoTransform):
                waiting.append(message)
            else:
                located.append((message, pose))
                waiting = [each for each in waiting if not _is_passed(each.header, message.header)]
        self.waiting = deque(waiting, self.waiting.maxlen)
        return located

    def locate(self, message: Any) -> Floats | NoTransform:
        """The message's pose, or the reason why it is not known."""
        header = message.header
        try:
            return self._transforms.lookup(self._target_frame, header.frame_id, nanoseconds(header.stamp))
        except NoTransform as reason:
            return reason


def _is_passed(waiting: Any, located: Any) -> bool:
    """Whether tf has passed the waiting header, so that its pose will never come."""
    is_late = 0 < nanoseconds(waiting.stamp) - nanoseconds(located.stamp) < _LATE_NS
    return waiting.frame_id == located.frame_id and not is_late
