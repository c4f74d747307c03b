"""The subscriptions that fill a TransformBuffer from tf and tf_static."""

from collections.abc import Callable

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from sgg_ros.nodes import topics
from sgg_ros.nodes.conversions.geometry import transform_from_msg
from sgg_ros.nodes.runtime.endpoints import subscribe, surviving
from sgg_ros.sensing.messages import nanoseconds
from sgg_ros.sensing.transforms import TransformBuffer


def listen_to_tf(node: Node, transforms: TransformBuffer, then: Callable[[], None] = lambda: None) -> None:
    """Add every transform that comes to `transforms`, and call `then` after each message."""

    def receive(tf: TFMessage, static: bool = False) -> None:
        for link in tf.transforms:
            with surviving(node, f"the transform of {link.child_frame_id!r}"):
                parent, child = link.header.frame_id, link.child_frame_id
                pose = transform_from_msg(link.transform)
                if static:
                    transforms.add_static(parent, child, pose)
                else:
                    transforms.add(parent, child, pose, nanoseconds(link.header.stamp))
        then()

    every_static = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    subscribe(node, TFMessage, topics.TF_STATIC, lambda tf: receive(tf, static=True), every_static)
    subscribe(node, TFMessage, topics.TF, receive, QoSProfile(depth=100))
