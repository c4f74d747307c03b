"""What a bag holds, and which of it is the camera and the map."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from sgg_ros.errors import InputError
from sgg_ros.sensing.image_decoding import DEPTH_ENCODINGS, encoding_of
from sgg_ros.sensing.lens import info_topic_beside, is_rectified
from sgg_ros.sensing.messages import map_from_msg, nanoseconds
from sgg_ros.sensing.occupancy import OccupancyMap
from sgg_ros.sensing.recordings.bag_messages import Faults, read_messages
from sgg_ros.sensing.recordings.bag_tf import BagTf, frame_of

IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_INFO = "sensor_msgs/msg/CameraInfo"
_TF = "tf2_msgs/msg/TFMessage"
_GRID = "nav_msgs/msg/OccupancyGrid"
_FIXED_FRAMES = ("map", "world", "odom")  # in order of preference


@dataclass(frozen=True)
class ImageTopic:
    """The images of one topic."""

    topic: str
    frame_id: str
    encoding: str
    stamps_ns: list[int] = field(default_factory=list)

    @property
    def raw_topic(self) -> str:
        return re.sub(r"/compressed(Depth)?$", "", self.topic)

    @property
    def namespace(self) -> str:
        return self.raw_topic.rpartition("/")[0]

    @property
    def is_rectified(self) -> bool:
        return is_rectified(self.topic)

    @property
    def is_depth(self) -> bool:
        # Infrared is mono16 too, and a bare PNG may be anything.
        if self.encoding in ("mono16", "png"):
            return "depth" in self.topic.lower()
        return self.encoding in DEPTH_ENCODINGS


class BagContents:
    """An index of a bag, without its images. Its methods take the user's choice, or else make their own."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._streams: dict[str, ImageTopic] = {}
        self._infos: dict[str, Any] = {}
        self._grids: dict[str, Any] = {}
        self.map_has_changed = False
        self.tf = BagTf()
        self.faults: Faults = []
        for topic, kind, message in read_messages(path, _is_used, self.faults):
            if kind == _TF:
                self.tf.add(message, topic.endswith("_static"))
            elif kind == _GRID:
                self.map_has_changed |= not np.array_equal(self._grids.get(topic, message).data, message.data)
                self._grids[topic] = message
            elif kind == _INFO:
                self._infos[topic] = message
            else:
                if topic not in self._streams:
                    self._streams[topic] = ImageTopic(topic, frame_of(message.header), encoding_of(message))
                self._streams[topic].stamps_ns.append(nanoseconds(message.header.stamp))

    def color(self, chosen: str) -> ImageTopic:
        streams = self._streams if chosen else {t: s for t, s in self._streams.items() if not s.is_depth}
        rectified = {stream.namespace for stream in streams.values() if stream.is_rectified}
        preferences: list[Callable[[str], object]] = [
            lambda topic: not streams[topic].encoding.startswith(("mono", "8UC1")),
            lambda topic: self._info_beside(streams[topic]),
            lambda topic: streams[topic].is_rectified or streams[topic].namespace not in rectified,
            self._is_no_copy,
        ]
        return streams[self._choose("colour topic", "--color-topic", chosen, streams, preferences)]

    def depth(self, chosen: str, color: ImageTopic) -> ImageTopic | None:
        streams = self._streams if chosen else {t: s for t, s in self._streams.items() if s.is_depth}
        if chosen == "none" or not streams:
            return None
        preferences: list[Callable[[str], object]] = [
            lambda topic: not re.search("confidence|disparity", topic),
            lambda topic: streams[topic].frame_id == color.frame_id,
            self._is_no_copy,
        ]
        return streams[self._choose("depth topic", "--depth-topic", chosen, streams, preferences)]

    def color_info(self, chosen: str, color: ImageTopic) -> Any:
        fitting = [t for t, info in self._infos.items() if chosen or frame_of(info.header) == color.frame_id]
        beside = self._info_beside(color)
        candidates = [beside] if beside and not chosen else fitting
        what = f"CameraInfo topic for {color.topic}"
        return self._infos[self._choose(what, "--camera-info-topic", chosen, candidates, [])]

    def depth_info(self, depth: ImageTopic, color: ImageTopic, color_info: Any) -> Any | None:
        """The depth camera's own calibration, if the bag has one."""
        own = {
            topic: info
            for topic, info in self._infos.items()
            if info is not color_info and frame_of(info.header) == depth.frame_id
        }
        if (beside := self._info_beside(depth)) in own:
            return own[beside]
        is_apart = depth.frame_id != color.frame_id
        return next(iter(own.values())) if is_apart and len(own) == 1 else None

    def map_frame(self, chosen: str, color: ImageTopic) -> str:
        above = self.tf.above(color.frame_id)
        if not above:
            raise InputError(f"{self._path}: no poses: the camera's frame {color.frame_id!r} is not in tf")
        if chosen:
            return chosen.lstrip("/")
        mapped = {frame_of(grid.header) for grid in self._grids.values()}
        fixed = [frame for frame in above if frame in mapped]
        fixed += [frame for name in _FIXED_FRAMES for frame in above if frame.rpartition("/")[2] == name]
        if not fixed:
            raise InputError(
                f"{self._path}: no poses: tf has no map, world or odom above the camera;"
                f" if one of {', '.join(above)} stands still, name it with --map-frame"
            )
        return fixed[0]

    def occupancy(self, map_frame: str) -> OccupancyMap | None:
        topics = [topic for topic, grid in self._grids.items() if frame_of(grid.header) == map_frame]
        best = min(topics, key=lambda topic: (not topic.endswith("/map"), len(topic)), default=None)
        return map_from_msg(self._grids[best]) if best else None

    def _info_beside(self, stream: ImageTopic) -> str:
        topic = info_topic_beside(stream.topic)
        return topic if topic in self._infos else ""

    def _is_no_copy(self, topic: str) -> bool:
        raw_topic = self._streams[topic].raw_topic
        return raw_topic == topic or raw_topic not in self._streams

    def _choose(
        self,
        what: str,
        option: str,
        chosen: str,
        candidates: Iterable[str],
        preferences: Iterable[Callable[[str], object]],
    ) -> str:
        names = sorted(candidates)
        if chosen:
            for name in names:
                if name.lstrip("/") == chosen.lstrip("/"):
                    return name
            raise InputError(f"{self._path}: {option} {chosen} is not one of: {', '.join(names) or 'none'}")
        for prefer in preferences:
            names = list(filter(prefer, names)) or names
        if not names:
            raise InputError(f"{self._path}: it has no {what}")
        if len(names) > 1:
            raise InputError(f"{self._path}: choose the {what} with {option}: {', '.join(names)}")
        return names[0]


def _is_used(topic: str, kind: str) -> bool:
    # Nav2's costmaps are grids too, but inflated, and the local one shows only the robot's surroundings.
    return kind in (*IMAGES, _INFO, _TF) or (kind == _GRID and "costmap" not in topic)
