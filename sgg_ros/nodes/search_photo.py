"""The photo of a find. Images stop at perception, so the planner listens to `sgg/image` only for this."""

from io import BytesIO
from itertools import count, takewhile
from typing import Any

from PIL import Image as Picture
from rclpy.qos import QoSProfile
from sensor_msgs.msg import CompressedImage, Image

from sgg_ros.nodes import topics
from sgg_ros.nodes.endpoints import every, subscribe
from sgg_ros.nodes.image_messages import compressed_to_msg
from sgg_ros.nodes.inbox import Inbox
from sgg_ros.sensing.image_decoding import color_from_msg
from sgg_ros.sensing.messages import nanoseconds

_WITHIN_S = 5.0


class Photographer:
    def __init__(self, inbox: Inbox) -> None:
        self._inbox, self._node = inbox, inbox.node
        self._wanted: tuple[int, str | None] | None = None
        self._photo: CompressedImage | None = None
        self._subscriptions: list[Any] = []
        every(self._node, 0.2, self._listen_while_wanted)

    def take(self, since_ns: int, camera: str | None) -> CompressedImage:
        """Empty if nothing draws images, as with the oracle, or none comes in time."""
        if not self._topics():
            return CompressedImage()
        self._photo, self._wanted = None, (since_ns, camera)
        try:
            return self._inbox.wait("a photo", lambda: self._photo, _WITHIN_S) or CompressedImage()
        finally:
            self._wanted = None

    def _topics(self) -> list[str]:
        """Each camera's."""
        names = (self._node.resolve_topic_name(topics.numbered(topics.IMAGE, index)) for index in count())
        return list(takewhile(self._node.count_publishers, names))

    def _listen_while_wanted(self) -> None:
        if self._wanted and not self._subscriptions:
            self._subscriptions = [
                subscribe(self._node, Image, name, self._on_image, QoSProfile(depth=2))
                for name in self._topics()
            ]
        while self._subscriptions and not self._wanted:
            self._node.destroy_subscription(self._subscriptions.pop())

    def _on_image(self, image: Image) -> None:
        wanted, header = self._wanted, image.header
        if wanted and nanoseconds(header.stamp) >= wanted[0] and wanted[1] in (header.frame_id, None):
            jpeg = BytesIO()
            Picture.fromarray(color_from_msg(image)).save(jpeg, "JPEG", quality=90)
            self._photo = compressed_to_msg(jpeg.getvalue(), "jpeg", header)
            self._inbox.wake()
