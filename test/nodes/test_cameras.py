"""A recording through camera_node, then other drivers, into the real detector."""

import numpy as np
import pytest
from nodes.driver import Driver
from rclpy.qos import QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import Image
from sgg_ros.msg import LocalSceneGraph, View
from sgg_ros.srv import Query
from std_msgs.msg import String

from sgg_ros.nodes.runtime.endpoints import LATCHED
from sgg_ros.sensing.messages import nanoseconds


def test_a_recording_is_mapped(system, public_data):
    views, pictures = system.listen(View, "sgg/views"), system.listen(Image, "sgg/image")
    # Slowly, so that a busy computer still perceives several frames before the recording ends.
    params_file = system.folder / "slow.yaml"
    params_file.write_text("/**/camera_node: {ros__parameters: {rate_hz: 1}}")
    system.launch(sim="none", recording=str(public_data / "kitchen"), params_file=str(params_file))
    system.until(lambda: len(views) >= 8 and pictures, 120)
    stamps_ns = stamps_of(views)  # a survey comes after later frames
    assert max(stamps_ns) - min(stamps_ns) > 2e9
    system.until(lambda: system.call(Query, "sgg/query", text="chair").nodes, 120)
    survey = next(view for view in views if view.graph.is_surveyed)
    quick = [view for view in views[: views.index(survey)] if not view.graph.is_surveyed]
    assert survey.header.stamp in [view.header.stamp for view in quick]
    assert "cabinet" in set(survey.graph.looked_for) - set(quick[0].graph.looked_for)
    assert (pictures[-1].width, pictures[-1].height) == (640, 480)
    assert system.node.count_publishers(f"/{system.namespace}/tf") == 0


@pytest.fixture(scope="module")
def perception(shared_system):
    shared_system.graphs = shared_system.listen(LocalSceneGraph, "sgg/local_graph")
    shared_system.launch(
        only=["sgg_node"], sim="none", color_topic="rgb", depth_topic="mm", camera_info_topic="k"
    )
    return shared_system


def stamps_of(messages):
    return [nanoseconds(message.header.stamp) for message in messages]


def test_of_a_burst_of_full_size_frames_the_newest_is_perceived_with_no_backlog(perception):
    with Driver(perception, QoSProfile(depth=5), 640, 480) as driver:
        sent = [driver.send() for _ in range(60)]
        before = len(perception.graphs)
        perception.until(lambda: sent[-1] in stamps_of(perception.graphs))
    # One on its way here, one in the detector, and the newest.
    assert sum(not graph.is_surveyed for graph in perception.graphs[before:]) <= 3
    assert set(stamps_of(perception.graphs[before:])) <= set(sent)
    np.testing.assert_allclose(perception.graphs[-1].depth, 1.5, rtol=1e-6)


def test_a_best_effort_driver_is_heard_and_a_bad_frame_is_survived(perception):
    with Driver(perception, qos_profile_sensor_data, 320, 240) as driver:
        perception.until(lambda: driver.send("jpeg") and "encoding 'jpeg'" in perception.log("sgg_node"))
        perception.until(lambda: driver.send() and any(graph.width == 320 for graph in perception.graphs))
    assert perception.graphs[-1].header.frame_id == "eye"


def test_while_a_word_is_sought_quick_graphs_keep_coming_and_only_surveys_count(perception):
    target, graphs = perception.publisher(String, "sgg/target", LATCHED), perception.graphs
    target.publish(String(data="ukulele"))

    def surveys():
        return [index for index, graph in enumerate(graphs) if "ukulele" in graph.looked_for]

    with Driver(perception, QoSProfile(depth=5), 320, 240) as driver:
        perception.until(lambda: driver.send() and len(surveys()) >= 3)
        first, *_, last = surveys()
        target.publish(String())
        perception.until(lambda: driver.send() and not (graphs[-1].is_provisional or graphs[-1].is_surveyed))
    between = [(graph.is_surveyed, graph.is_provisional) for graph in graphs[first:last]]
    assert set(between) == {(True, False), (False, True)}
    assert between.count((False, True)) > between.count((True, False))


def test_relayed_cameras_are_all_perceived_beside_a_fast_one_and_a_broken_one(system):
    graphs = system.listen(LocalSceneGraph, "sgg/local_graph")
    topics = {
        "color_topic": "a/rgb,b/rgb,c/rgb",
        "depth_topic": "a/mm,b/mm,none",
        "camera_info_topic": "a/k,b/k,c/k",
    }
    system.launch(["camera_node", "sgg_node"], sim="none", relay="true", **topics)
    system.node.create_subscription(Image, "c/mm", lambda _: None, 1)
    fast, broken, slow = (Driver(system, 5, 320, 240, prefix) for prefix in ("a/", "b/", "c/"))

    def seen(frame_id):
        fast.send()
        broken.send("jpeg")
        return [graph for graph in graphs if graph.header.frame_id == frame_id]

    system.until(lambda: slow.send() and seen("c/eye") and seen("a/eye"), 120)
    for _ in range(3):
        stamp_ns = slow.send()
        system.until(lambda stamp_ns=stamp_ns: stamp_ns in stamps_of(seen("c/eye")))
    np.testing.assert_allclose(seen("a/eye")[-1].depth, 1.5, rtol=1e-6)
    assert not seen("c/eye")[-1].depth
    assert 0 < system.log("camera_node").count("b/rgb: colour encoding 'jpeg'") < len(broken.stamps_ns) / 4
