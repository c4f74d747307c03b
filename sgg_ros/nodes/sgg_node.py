"""Perception: camera images in, local graphs out."""

from collections import deque
from threading import Condition

from pydantic import Field
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image

from sgg_ros.msg import Labels, LocalSceneGraph
from sgg_ros.nodes import topics
from sgg_ros.nodes.endpoints import LATCHED, Display, subscribe_to_camera, surviving
from sgg_ros.nodes.graph_messages import local_graph_to_msg
from sgg_ros.nodes.image_messages import color_to_msg, frame_from_msgs
from sgg_ros.nodes.parameters import read_parameters
from sgg_ros.nodes.process import in_background
from sgg_ros.perception import Perception
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.sensing.messages import nanoseconds
from sgg_ros.sensing.pairing import Pairing
from sgg_ros.settings import Settings
from sgg_ros.views.photo import draw_local_graph

_PATIENCE_S = 10.0


class Parameters(Settings):
    perception: PerceptionSettings = PerceptionSettings()
    pairing_tolerance_s: float = Field(
        0.016, ge=0, le=1, description="Largest gap between the stamps of a colour and a depth image."
    )


class SggNode:
    """The executor only pairs messages. A thread decodes and perceives the newest pair; the rest are lost."""

    def __init__(self, node: Node) -> None:
        self._node = node
        parameters = read_parameters(node, Parameters)
        node.get_logger().info(f"loading {parameters.perception.model}")
        self._perception = Perception(parameters.perception)
        self._pairing: Pairing[Image] = Pairing(parameters.pairing_tolerance_s)
        self._newest: deque[tuple[Image, Image]] = deque(maxlen=1)
        self._info: CameraInfo | None = None
        self._arrival = Condition()
        self._graphs = node.create_publisher(LocalSceneGraph, topics.LOCAL_GRAPH, LATCHED)
        self._picture = Display(node, Image, "sgg/image")
        node.create_publisher(Labels, topics.LABELS, LATCHED).publish(Labels(labels=self._perception.labels))
        subscribe_to_camera(node, CameraInfo, topics.CAMERA_INFO, self._on_info)
        subscribe_to_camera(node, Image, topics.COLOR, self._on_color)
        subscribe_to_camera(node, Image, topics.DEPTH, self._on_depth)
        in_background(self._perceive_forever)

    def _on_info(self, info: CameraInfo) -> None:
        with self._arrival:
            self._info = info
            self._arrival.notify()

    def _on_color(self, image: Image) -> None:
        self._offer(self._pairing.add_color(nanoseconds(image.header.stamp), image))

    def _on_depth(self, image: Image) -> None:
        self._offer(self._pairing.add_depth(nanoseconds(image.header.stamp), image))

    def _offer(self, pair: tuple[Image, Image] | None) -> None:
        if pair:
            with self._arrival:
                self._newest.append(pair)
                self._arrival.notify()

    def _perceive_forever(self) -> None:
        with self._arrival:
            while not self._arrival.wait_for(self._has_frame, _PATIENCE_S):
                needed = [topics.CAMERA_INFO] if self._newest else [topics.COLOR, topics.DEPTH]
                names = " and ".join(map(self._node.resolve_topic_name, needed))
                self._node.get_logger().warning(f"waiting for a first frame on {names}")
        while True:
            with self._arrival:
                self._arrival.wait_for(self._has_frame)
                color, depth = self._newest.pop()
            with surviving(self._node, "a frame"):
                self._perceive(color, depth)

    def _has_frame(self) -> bool:
        return bool(self._newest) and self._info is not None

    def _perceive(self, color: Image, depth: Image) -> None:
        frame = frame_from_msgs(color, depth, self._info)
        graph = self._perception.perceive(frame)
        self._graphs.publish(local_graph_to_msg(graph, color.header.stamp))
        self._picture.show(lambda: color_to_msg(draw_local_graph(frame.color, graph), color.header))
