"""A camera driver in the test's own process, which has Fast DDS's default settings."""

import time
from array import array

import numpy as np
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from sgg_ros.nodes.conversions.geometry import stamp_to_msg
from sgg_ros.nodes.conversions.images import camera_to_msg
from sgg_ros.sensing.camera import Camera


class Driver:
    """Sends bgr8 and 16UC1 of a grey wall 1.5 m away, or noise, with depth stamped 2 ms late."""

    def __init__(self, system, qos, width, height, prefix="", depth_frame=None, noisy=False):
        self.system, self.camera, self.stamps_ns = system, Camera.from_fov(width, height, 1.2), []
        self.frames = f"{prefix}eye", depth_frame or f"{prefix}eye"
        topics = ((CameraInfo, "k"), (Image, "rgb"), (Image, "mm"))
        self.publishers = [system.publisher(kind, prefix + topic, qos) for kind, topic in topics]
        contents = b"\x80" * (width * height * 3), np.full(width * height, 1500, "<u2").tobytes()
        noise = np.random.default_rng(0).bytes
        self.color, self.depth = (array("B", noise(len(each)) if noisy else each) for each in contents)

    def send(self, encoding="bgr8"):
        stamp_ns, width, height = time.time_ns(), self.camera.width, self.camera.height
        header = Header(stamp=stamp_to_msg(stamp_ns), frame_id=self.frames[0])
        late = Header(stamp=stamp_to_msg(stamp_ns + 2_000_000), frame_id=self.frames[1])
        size = {"width": width, "height": height}
        messages = (
            camera_to_msg(self.camera, header),
            Image(header=header, encoding=encoding, step=width * 3, data=self.color, **size),
            Image(header=late, encoding="16UC1", step=width * 2, data=self.depth, **size),
        )
        for publisher, message in zip(self.publishers, messages, strict=True):
            publisher.publish(message)
        self.stamps_ns.append(stamp_ns)
        self.system.idle(1 / 30)
        return stamp_ns

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for publisher in self.publishers:
            self.system.node.destroy_publisher(publisher)
