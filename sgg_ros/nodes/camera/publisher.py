"""The three topics of an RGB-D camera."""

from builtin_interfaces.msg import Time
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from sgg_ros.nodes.conversions.images import camera_to_msg, color_to_msg, depth_to_msg
from sgg_ros.nodes.topics import CAMERA_INFO, COLOR, DEPTH
from sgg_ros.sensing.frame import Frame


class CameraPublisher:
    """Publishes frames reliably, which serves both kinds of subscriber.

    The prefix goes before the frame too. A real robot's tf then cannot place what is seen in these images.
    """

    def __init__(self, node: Node, prefix: str = "") -> None:
        self._prefix = prefix
        self._info = node.create_publisher(CameraInfo, prefix + CAMERA_INFO, 2)
        self._color = node.create_publisher(Image, prefix + COLOR, 2)
        self._depth = node.create_publisher(Image, prefix + DEPTH, 2)

    @property
    def watched(self) -> bool:
        return bool(self._color.get_subscription_count() or self._depth.get_subscription_count())

    def publish(self, frame: Frame, stamp: Time) -> None:
        header = Header(stamp=stamp, frame_id=self._prefix + frame.frame_id)
        self._info.publish(camera_to_msg(frame.camera, header))
        self._color.publish(color_to_msg(frame.color, header))
        if frame.depth_m is not None:
            self._depth.publish(depth_to_msg(frame.depth_m, header))
