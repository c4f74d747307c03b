"""Turning a camera driver's messages, as they arrive, into its newest frame."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError, naming
from sgg_ros.sensing.frame import Frame
from sgg_ros.sensing.lens import Lens, is_rectified
from sgg_ros.sensing.messages import nanoseconds
from sgg_ros.sensing.pairing import Pairing
from sgg_ros.sensing.rgbd import frame_from_msgs
from sgg_ros.sensing.transforms import NoTransform, TransformBuffer


@dataclass(frozen=True)
class CameraTopics:
    """The topics of one camera. The depth topics are empty for a camera without depth."""

    color: str
    color_info: str
    depth: str = ""
    depth_info: str = ""


class LiveCamera:
    """Pairs a camera's messages. One thread adds them, and another may `take` and decode the newest."""

    def __init__(
        self,
        topics: CameraTopics,
        tolerance_s: float,
        transforms: TransformBuffer,
        on_frame: Callable[[], None],
    ) -> None:
        self.topics = topics
        # Once a camera is known to be aligned, neither is worth receiving.
        self.needs_depth_info, self.needs_tf = bool(topics.depth), False
        self._tolerance_s, self._transforms, self._on_frame = tolerance_s, transforms, on_frame
        self._pairing: Pairing[Any] = Pairing(tolerance_s)
        self._newest: deque[tuple[Any, Any, Floats | NoTransform | None]] = deque(maxlen=1)
        self._color_info: Any = None
        self._depth_info: Any = None
        self._stamps_ns: dict[str, int] = {}
        self._has_paired = self._has_ever_paired = False

    def add_color_info(self, info: Any) -> None:
        self._color_info = info
        if self._newest:
            self._on_frame()

    def add_depth_info(self, info: Any) -> None:
        self._depth_info = info

    def add_color(self, image: Any) -> None:
        stamp_ns = self._stamps_ns[self.topics.color] = nanoseconds(image.header.stamp)
        if not self.topics.depth:
            self._offer(image, None)
        elif pair := self._pairing.add_color(stamp_ns, image):
            self._offer(*pair)

    def add_depth(self, image: Any) -> None:
        stamp_ns = self._stamps_ns[self.topics.depth] = nanoseconds(image.header.stamp)
        if pair := self._pairing.add_depth(stamp_ns, image):
            self._offer(*pair)

    def take(self) -> tuple[Frame, Any] | None:
        """The newest frame, once, with its colour image's header. A bad one raises InputError."""
        if not self._newest or self._color_info is None:
            return None
        color, depth, color_from_depth = self._newest.pop()
        color_lens = depth_lens = _lens(self._color_info, self.topics.color_info, self.topics.color)
        if depth is not None:
            info = self._depth_info
            if info is not None and info.header.frame_id == depth.header.frame_id:
                depth_lens = _lens(info, self.topics.depth_info, self.topics.depth)
            elif color_from_depth is not None:
                raise InputError(
                    f"{self.topics.depth} is in {depth.header.frame_id!r}, not in the colour image's frame,"
                    f" and {self.topics.depth_info} has no calibration to align it with"
                )
        if isinstance(color_from_depth, NoTransform):
            raise InputError(f"cannot align {self.topics.depth} to colour: {color_from_depth}")
        frame = frame_from_msgs(color.header.frame_id, color, color_lens, depth, depth_lens, color_from_depth)
        return frame, color.header

    def complaint(self) -> str:
        """Why no frame was made since the last call. A camera that worked and now rests is no cause."""
        topics, heard, has_paired = self.topics, self._stamps_ns, self._has_paired
        self._stamps_ns, self._has_paired = {}, False
        if has_paired or (self._has_ever_paired and not heard):
            return f"waiting for {topics.color_info}" if self._color_info is None else ""
        if silent := [topic for topic in (topics.color, topics.depth) if topic and topic not in heard]:
            hint = "; for a camera without depth, set the depth topic to none" * (topics.color in heard)
            return f"waiting for a frame on {' and '.join(silent)}{hint}"
        stamps = " and ".join(f"{topic} at {stamp_ns / 1e9:.3f} s" for topic, stamp_ns in heard.items())
        return f"waiting for new stamps within {self._tolerance_s} s of each other; the last were {stamps}"

    def _offer(self, color: Any, depth: Any) -> None:
        color_from_depth: Floats | NoTransform | None = None
        if depth is not None:
            target, source = color.header.frame_id, depth.header.frame_id
            self.needs_tf = source not in (target, "")
            self.needs_depth_info = self.needs_tf or not _have_one_size(color, depth, self._depth_info)
            if self.needs_tf:
                try:
                    # The two are bolted together, so there is no waiting for tf to reach this stamp.
                    color_from_depth = self._transforms.lookup(target, source, None)
                except NoTransform as reason:
                    color_from_depth = reason
        self._has_paired = self._has_ever_paired = True
        self._newest.append((color, depth, color_from_depth))
        self._on_frame()


def _have_one_size(*messages: Any) -> bool:
    """Whether all have the same known size. A compressed image or a missing calibration has none."""
    sizes = {(each.width, each.height) if hasattr(each, "width") else None for each in messages}
    return len(sizes) == 1 and None not in sizes


def _lens(info: Any, info_topic: str, image_topic: str) -> Lens:
    with naming(info_topic):
        return Lens.from_msg(info, is_rectified(image_topic))
