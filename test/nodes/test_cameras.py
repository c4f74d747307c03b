"""A recording through camera_node, then other drivers, into the real detector."""

import time
from array import array

import numpy as np
import pytest
from rclpy.qos import QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, Image
from sgg_ros.msg import LocalSceneGraph, View
from sgg_ros.srv import Query
from std_msgs.msg import Header

from sgg_ros.nodes.geometry_messages import stamp_to_msg
from sgg_ros.nodes.image_messages import camera_to_msg
from sgg_ros.sensing.camera import Camera
from sgg_ros.sensing.messages import nanoseconds


def test_a_recording_is_mapped(system, public_data):
    views, pictures = system.listen(View, "sgg/views"), system.listen(Image, "sgg/image")
    # Slowly, so that a busy computer still perceives several frames before the recording ends.
    params_file = system.folder / "slow.yaml"
    params_file.write_text("/**/camera_node: {ros__parameters: {rate_hz: 1}}")
    system.launch(sim="none", recording=str(public_data / "kitchen"), params_file=str(params_file))
    system.until(lambda: len(views) >= 4 and pictures, 120)
    assert nanoseconds(views[3].header.stamp) - nanoseconds(views[0].header.stamp) > 2e9
    assert system.call(Query, "sgg/query", text="chair").nodes
    assert (pictures[-1].width, pictures[-1].height) == (640, 480)
    assert system.node.count_publishers(f"/{system.namespace}/tf") == 0


@pytest.fixture(scope="module")
def perception(shared_system):
    shared_system.graphs = shared_system.listen(LocalSceneGraph, "sgg/local_graph")
    shared_system.launch(
        only=["sgg_node"], sim="none", color_topic="rgb", depth_topic="mm", camera_info_topic="k"
    )
    return shared_system


class Driver:
    """Sends bgr8 and 16UC1 of a grey wall 1.5 m away, with depth stamped 2 ms late."""

    def __init__(self, system, qos, width, height):
        self.system, self.camera = system, Camera.from_fov(width, height, 1.2)
        topics = ((CameraInfo, "k"), (Image, "rgb"), (Image, "mm"))
        self.publishers = [system.publisher(kind, topic, qos) for kind, topic in topics]

    def send(self, encoding="bgr8"):
        stamp_ns, width, height = time.time_ns(), self.camera.width, self.camera.height
        header, late = (Header(stamp=stamp_to_msg(stamp_ns + ns), frame_id="eye") for ns in (0, 2_000_000))
        size = {"width": width, "height": height}
        grey = array("B", b"\x80" * (width * height * 3))
        wall = array("B", np.full(width * height, 1500, "<u2").tobytes())
        messages = (
            camera_to_msg(self.camera, header),
            Image(header=header, encoding=encoding, step=width * 3, data=grey, **size),
            Image(header=late, encoding="16UC1", step=width * 2, data=wall, **size),
        )
        for publisher, message in zip(self.publishers, messages, strict=True):
            publisher.publish(message)
        self.system.idle(1 / 30)
        return stamp_ns

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for publisher in self.publishers:
            self.system.node.destroy_publisher(publisher)


def stamps_of(graphs):
    return [nanoseconds(graph.header.stamp) for graph in graphs]


def test_of_a_burst_of_full_size_frames_the_newest_is_perceived_with_no_backlog(perception):
    with Driver(perception, QoSProfile(depth=5), 640, 480) as driver:
        sent = [driver.send() for _ in range(60)]
        before = len(perception.graphs)
        perception.until(lambda: sent[-1] in stamps_of(perception.graphs))
    # One on its way here, one in the detector, and the newest.
    assert len(perception.graphs) - before <= 3
    assert set(stamps_of(perception.graphs[before:])) <= set(sent)
    np.testing.assert_allclose(perception.graphs[-1].depth, 1.5, rtol=1e-6)


def test_a_best_effort_driver_is_heard_and_a_bad_frame_is_survived(perception):
    with Driver(perception, qos_profile_sensor_data, 320, 240) as driver:
        perception.until(lambda: driver.send("jpeg") and "encoding 'jpeg'" in perception.log("sgg_node"))
        perception.until(lambda: driver.send() and any(graph.width == 320 for graph in perception.graphs))
    assert perception.graphs[-1].header.frame_id == "eye"
