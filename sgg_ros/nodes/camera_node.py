"""Streams a recording with its poses, a video or a USB camera; or relays a driver's topics."""

from collections.abc import Callable
from pathlib import Path

from pydantic import Field
from tf2_msgs.msg import TFMessage

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.nodes import topics
from sgg_ros.nodes.camera.inputs import InputParameters
from sgg_ros.nodes.camera.publisher import CameraPublisher
from sgg_ros.nodes.camera.relay import CameraRelay
from sgg_ros.nodes.conversions.geometry import link_to_msg
from sgg_ros.nodes.runtime.endpoints import every, surviving
from sgg_ros.nodes.runtime.managed_node import ManagedNode
from sgg_ros.nodes.runtime.parameters import read_parameters
from sgg_ros.sensing.frame import Frame
from sgg_ros.sensing.recordings import RecordingSettings, open_recording
from sgg_ros.sensing.video import Video


class CameraParameters(InputParameters):
    """The parameters of camera_node."""

    recording: str = Field("", description="The ROS 2 bag, RGB-D folder or TUM folder to stream.")
    video: str = Field("", description="The video file, or USB camera such as /dev/video0, to stream.")
    relay: bool = Field(False, description="Whether to relay color_topics and depth_topics, compressed.")
    source: RecordingSettings = RecordingSettings()
    rate_hz: float = Field(5.0, ge=0.1, le=120, description="Frames a second.")
    max_mbit_s: float = Field(10.0, ge=1, le=1000, description="The relay's limit, for all cameras together.")
    map_frame: str = Field("map", min_length=1, description="The frame of the recording's poses.")
    frame_id: str = Field("camera_optical", min_length=1, description="The optical frame of the video.")


class CameraNode:
    """Starts the relay or the player, whichever the parameters ask for."""

    def __init__(self, node: ManagedNode) -> None:
        parameters = read_parameters(node, CameraParameters)
        if bool(parameters.recording) + bool(parameters.video) + parameters.relay != 1:
            raise InputError("parameters: set one of recording (a bag or folder), video and relay")
        if not parameters.relay:
            _Player(node, parameters)
        elif parameters.source.calibration:
            raise InputError("parameters: source.calibration: the relay takes the driver's CameraInfo")
        else:
            CameraRelay(node, parameters, parameters.max_mbit_s, parameters.rate_hz)


class _Player:
    def __init__(self, node: ManagedNode, parameters: CameraParameters) -> None:
        self._node, self._parameters = node, parameters
        self._read = self._open_video() if parameters.video else self._open_recording()
        is_live = parameters.video and Path(parameters.video).is_char_device()
        self._prefix = "" if is_live else topics.VIDEO if parameters.video else topics.RECORDING
        self._camera = CameraPublisher(node, self._prefix)
        self._timer = every(node, 1 / parameters.rate_hz, self._publish_next)
        color = node.resolve_topic_name(self._prefix + topics.COLOR)
        unheard = f"sgg_node, or anything else, to subscribe to {color}"
        node.health.watch(lambda: None if self._camera.watched else unheard)

    def _open_recording(self) -> Callable[[], tuple[Frame | None, Floats | None]]:
        frames = iter(open_recording(self._parameters.recording, self._parameters.source))
        self._tf = self._node.create_publisher(TFMessage, topics.RECORDING + topics.TF, 100)
        return lambda: next(frames, (None, None))

    def _open_video(self) -> Callable[[], tuple[Frame | None, Floats | None]]:
        parameters, lens = self._parameters, self._parameters.source.lens()
        video = Video(Path(parameters.video), lens, parameters.rate_hz, parameters.frame_id)
        if lens is None:
            self._node.get_logger().warning("no calibration file: positions rest on a guessed field of view")
        return lambda: (video.read(), None)

    def _publish_next(self) -> None:
        # Otherwise much of the recording would be over before the detector has loaded.
        if not (self._camera.watched and self._node.health.has_time()):
            return
        with surviving(self._node, "a frame"):
            frame, map_from_camera = self._read()
            if frame is None:
                self._node.get_logger().info("the recording has ended")
                self._timer.cancel()
                return
            stamp = self._node.get_clock().now().to_msg()
            if map_from_camera is not None:
                camera = self._prefix + frame.frame_id
                link = link_to_msg(self._parameters.map_frame, camera, map_from_camera, stamp)
                self._tf.publish(TFMessage(transforms=[link]))
            self._camera.publish(frame, stamp)
