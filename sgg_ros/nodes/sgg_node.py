"""Perception: camera images in, local graphs out."""

from functools import partial

from rclpy.qos import QoSProfile
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from sgg_ros.graph.local_graph import LocalGraph
from sgg_ros.msg import Labels, LocalSceneGraph
from sgg_ros.nodes import topics
from sgg_ros.nodes.camera_inputs import CameraInputs, InputParameters
from sgg_ros.nodes.endpoints import LATCHED, Display, surviving
from sgg_ros.nodes.graph_messages import local_graph_to_msg
from sgg_ros.nodes.image_messages import color_to_msg
from sgg_ros.nodes.managed_node import ManagedNode
from sgg_ros.nodes.parameters import read_parameters
from sgg_ros.nodes.process import in_background
from sgg_ros.perception import Perception
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.sensing.frame import Frame
from sgg_ros.views.photo import draw_local_graph


class Parameters(InputParameters):
    perception: PerceptionSettings = PerceptionSettings()


class SggNode:
    """A thread perceives the newest frame of each camera, in one batch; older frames are lost."""

    def __init__(self, node: ManagedNode) -> None:
        self._node = node
        parameters = read_parameters(node, Parameters)
        node.get_logger().info(f"loading {parameters.perception.model}")
        self._perception = Perception(parameters.perception)
        count = len(parameters.color_topics)
        # With less history, a batch's last graph would push out its first.
        whole_batch = QoSProfile(depth=count, durability=LATCHED.durability)
        self._graphs = node.create_publisher(LocalSceneGraph, topics.LOCAL_GRAPH, whole_batch)
        self._pictures = [
            Display(node, Image, topics.numbered(topics.IMAGE, index)) for index in range(count)
        ]
        node.create_publisher(Labels, topics.LABELS, LATCHED).publish(Labels(labels=self._perception.labels))
        self._cameras = CameraInputs(node, parameters)
        self._cameras.diagnose(node)
        in_background(self._perceive_forever)

    def _perceive_forever(self) -> None:
        while True:
            newest = self._cameras.newest()
            with surviving(self._node, "a frame"):
                graphs = self._perception.perceive_all([frame for frame, _ in newest.values()])
                for (index, (frame, header)), graph in zip(newest.items(), graphs, strict=True):
                    self._graphs.publish(local_graph_to_msg(graph, header.stamp))
                    self._pictures[index].show(partial(_picture, frame, graph, header))


def _picture(frame: Frame, graph: LocalGraph, header: Header) -> Image:
    return color_to_msg(draw_local_graph(frame.color, graph), header)
