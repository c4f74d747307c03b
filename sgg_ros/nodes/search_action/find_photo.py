"""The photo of a find. Images stop at perception, so the planner listens to `sgg/image` only for this."""

from io import BytesIO
from typing import Any

from PIL import Image as Picture
from rclpy.qos import QoSProfile
from sensor_msgs.msg import CompressedImage, Image

from sgg_ros.nodes import topics
from sgg_ros.nodes.conversions.images import compressed_to_msg
from sgg_ros.nodes.runtime.endpoints import every, subscribe
from sgg_ros.nodes.runtime.waiting import Waiter
from sgg_ros.sensing.image_decoding import color_from_msg
from sgg_ros.sensing.messages import nanoseconds

_WITHIN_S = 5.0  # a time-out, after which the result has no photo


class FindPhoto:
    """Takes one of perception's drawn images as a JPEG."""

    def __init__(self, waiter: Waiter) -> None:
        self._waiter, self._node = waiter, waiter.node
        self._wanted: tuple[int, str | None] | None = None
        self._photo: CompressedImage | None = None
        self._subscriptions: list[Any] = []
        every(self._node, 0.2, self._listen_while_wanted)

    def take(self, since_ns: int, camera: str | None) -> CompressedImage:
        """The next image of that camera. Empty if nothing draws images, as with the oracle, or none comes."""
        if not self._is_drawn():
            return CompressedImage()
        self._photo, self._wanted = None, (since_ns, camera)
        try:
            return self._waiter.wait("a photo", lambda: self._photo, _WITHIN_S) or CompressedImage()
        finally:
            self._wanted = None

    def _is_drawn(self) -> bool:
        """Whether perception runs. A discovery server tells a plain client of every node, not every topic."""
        node = self._node
        has_perception = ("sgg_node", node.get_namespace()) in node.get_node_names_and_namespaces()
        return has_perception or bool(node.count_publishers(node.resolve_topic_name(topics.IMAGE)))

    def _listen_while_wanted(self) -> None:
        if self._wanted and not self._subscriptions:
            for index in range(topics.MOST_CAMERAS):
                topic, qos = topics.numbered(topics.IMAGE, index), QoSProfile(depth=2)
                self._subscriptions.append(subscribe(self._node, Image, topic, self._on_image, qos))
        while self._subscriptions and not self._wanted:
            self._node.destroy_subscription(self._subscriptions.pop())

    def _on_image(self, image: Image) -> None:
        wanted, header = self._wanted, image.header
        if wanted and nanoseconds(header.stamp) >= wanted[0] and wanted[1] in (header.frame_id, None):
            jpeg = BytesIO()
            Picture.fromarray(color_from_msg(image)).save(jpeg, "JPEG", quality=90)
            self._photo = compressed_to_msg(jpeg.getvalue(), "jpeg", header)
            self._waiter.wake()
