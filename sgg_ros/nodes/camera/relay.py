"""Passes a driver's frames on, paired, throttled and compressed, for perception on another machine."""

from time import monotonic, sleep

from sensor_msgs.msg import CameraInfo, CompressedImage
from std_msgs.msg import Header

from sgg_ros.nodes import topics
from sgg_ros.nodes.camera.inputs import CameraInputs, InputParameters
from sgg_ros.nodes.conversions.images import camera_to_msg, compressed_to_msg
from sgg_ros.nodes.runtime.endpoints import surviving
from sgg_ros.nodes.runtime.managed_node import ManagedNode
from sgg_ros.nodes.runtime.process import in_background
from sgg_ros.sensing.compression import COLOR_FORMAT, DEPTH_FORMAT, Budget, compress
from sgg_ros.sensing.frame import Frame


class CameraRelay:
    """Sends frames on, rectified and aligned. They go reliably, since Wi-Fi loses a packet of most."""

    def __init__(
        self, node: ManagedNode, parameters: InputParameters, max_mbit_s: float, rate_hz: float
    ) -> None:
        count, kinds = len(parameters.color_topics), (CompressedImage, CompressedImage, CameraInfo)
        self._node, self._budget = node, Budget(max_mbit_s, rate_hz, count)
        self._outputs = [
            [node.create_publisher(kind, name, 2) for kind, name in zip(kinds, names, strict=True)]
            for names in map(topics.relayed, range(count))
        ]
        self._inputs = CameraInputs(node, parameters)
        in_background(self._relay_forever)

    def _relay_forever(self) -> None:
        while True:
            frames, start_s, sent_bytes = self._inputs.newest(), monotonic(), 0
            for index, (frame, header) in frames.items():
                with surviving(self._node, "a frame"):
                    sent_bytes += self._send(index, frame, header)
            sleep(max(0.0, start_s + self._budget.round_s(sent_bytes) - monotonic()))

    def _send(self, camera_index: int, frame: Frame, header: Header) -> int:
        """Publish one frame, and return the bytes of its images."""
        color, depth, info = self._outputs[camera_index]
        info.publish(camera_to_msg(frame.camera, header))
        if not (color.get_subscription_count() or depth.get_subscription_count()):
            return 0
        small = compress(frame, self._budget.frame_bytes)
        color.publish(compressed_to_msg(small.color, COLOR_FORMAT, header))
        if small.depth:
            depth.publish(compressed_to_msg(small.depth, DEPTH_FORMAT, header))
        return len(small)
