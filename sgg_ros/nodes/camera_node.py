"""Streams a recording as a camera would, with its poses on tf."""

from pydantic import Field
from rclpy.node import Node
from tf2_msgs.msg import TFMessage

from sgg_ros.errors import InputError
from sgg_ros.nodes import topics
from sgg_ros.nodes.camera_publisher import CameraPublisher
from sgg_ros.nodes.endpoints import every
from sgg_ros.nodes.geometry_messages import link_to_msg
from sgg_ros.nodes.parameters import read_parameters
from sgg_ros.sensing.recordings import RecordingSettings, open_recording
from sgg_ros.settings import Settings


class Parameters(Settings):
    recording: str = Field("", description="The ROS 2 bag, RGB-D folder or TUM folder to stream.")
    source: RecordingSettings = RecordingSettings()
    rate_hz: float = Field(5.0, ge=0.1, le=120, description="Frames a second.")
    map_frame: str = Field("map", min_length=1, description="The frame of the recording's poses.")


class CameraNode:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._parameters = read_parameters(node, Parameters)
        if not self._parameters.recording:
            raise InputError("parameters: recording: name the bag or folder to stream")
        self._frames = iter(open_recording(self._parameters.recording, self._parameters.source))
        self._camera = CameraPublisher(node)
        self._tf = node.create_publisher(TFMessage, topics.TF, 100)
        self._timer = every(node, 1 / self._parameters.rate_hz, self._publish_next)

    def _publish_next(self) -> None:
        # Otherwise much of the recording would be over before the detector has loaded.
        if not self._camera.watched:
            return
        if (posed := next(self._frames, None)) is None:
            self._node.get_logger().info("the recording has ended")
            self._timer.cancel()
            return
        frame, map_from_camera = posed
        stamp = self._node.get_clock().now().to_msg()
        link = link_to_msg(self._parameters.map_frame, frame.frame_id, map_from_camera, stamp)
        self._tf.publish(TFMessage(transforms=[link]))
        self._camera.publish(frame, stamp)
