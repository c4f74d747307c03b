"""What a node says of itself, and its lifecycle, on one fusion_node that starts with nothing to fuse."""

import time

import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from nodes.driver import Driver
from nodes.samples import cup_ahead
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CompressedImage, Image
from sgg_ros.msg import LocalSceneGraph, View
from sgg_ros.srv import Query
from tf2_msgs.msg import TFMessage

from sgg_ros.nodes.conversions.geometry import link_to_msg, stamp_to_msg
from sgg_ros.nodes.conversions.graphs import local_graph_to_msg
from sgg_ros.nodes.diagnostics.peers import PULSE
from sgg_ros.nodes.runtime.endpoints import LATCHED
from sgg_ros.sensing.messages import nanoseconds
from sgg_ros.sensing.poses import Pose2D

NOW_NS = 100 * 10**9


@pytest.fixture(scope="module")
def fusion(shared_system):
    shared_system.run("fusion_node", "-r", "/clock:=clock", use_sim_time=True, autosave_s=0.0)
    return shared_system


def links(*frames, stamp_ns=0):
    pose = Pose2D(1, 0).matrix()
    return TFMessage(transforms=[link_to_msg(*pair, pose, stamp_to_msg(stamp_ns)) for pair in frames])


def test_a_node_says_what_it_waits_for_at_each_stage_and_then_gives_its_rates(fusion):
    here = f"/{fusion.namespace}"
    fusion.node.create_publisher(LocalSceneGraph, "sgg/local_graphs", LATCHED)
    status = fusion.says(
        "fusion_node",
        f"waiting for /clock (nothing publishes {here}/clock",
        f"waiting for sgg/local_graph (nothing publishes {here}/sgg/local_graph;",
        f"other topics of its type: {here}/sgg/local_graphs",
    )
    assert status.level == DiagnosticStatus.WARN
    fusion.until(lambda: "waiting for sgg/local_graph (nothing publishes" in fusion.log("fusion_node"))

    clock, tf = fusion.publisher(Clock, "clock"), fusion.publisher(TFMessage, "tf_static", LATCHED)
    fusion.node.create_timer(0.1, lambda: clock.publish(Clock(clock=stamp_to_msg(NOW_NS))))
    graphs = fusion.publisher(LocalSceneGraph, "sgg/local_graph", LATCHED)
    graph = local_graph_to_msg(cup_ahead(), stamp_to_msg(NOW_NS - 250 * 10**6))
    tf.publish(links(("odom", "base"), ("base", "eye")))
    graphs.publish(graph)
    fusion.says("fusion_node", "does not connect 'eye' to 'map' (tf has 'base', 'eye' under 'odom')")

    tf.publish(links(("map", "odom")))
    values = {each.key: each.value for each in fusion.status("fusion_node", lambda s: s.level == s.OK).values}
    assert (values["state"], values[f"{here}/sgg/views out age ms"]) == ("active", "250")
    assert values[f"{here}/sgg/views out Hz"] == "0.2"  # one in five seconds
    assert float(values[f"{here}/sgg/views out latency ms"]) > 0


def test_an_inactive_node_does_nothing_and_resumes_with_what_was_latched(fusion):
    fusion.status("fusion_node", lambda status: status.message != "loading")
    views = fusion.listen(View, "sgg/views")
    graphs = fusion.publisher(LocalSceneGraph, "sgg/local_graph", LATCHED)
    tf = fusion.publisher(TFMessage, "tf_static", LATCHED)
    # As a lifecycle manager would, which does not know that the node starts by itself.
    configure = Transition(id=Transition.TRANSITION_CONFIGURE)
    assert not fusion.call(ChangeState, "fusion_node/change_state", transition=configure).success
    assert fusion.change("fusion_node", "deactivate") == "inactive"
    tf.publish(links(("map", "other_eye")))
    graph = local_graph_to_msg(cup_ahead(), stamp_to_msg(NOW_NS))
    graph.header.frame_id = "other_eye"
    graphs.publish(graph)
    fusion.says("fusion_node", "inactive")
    assert fusion.call(Query, "sgg/query", text="cup").message == "fusion_node is not active"
    assert [fusion.change("fusion_node", way) for way in ("cleanup", "configure")] == [
        "unconfigured",
        "inactive",
    ]
    assert not views
    assert fusion.change("fusion_node", "activate") == "active"
    assert fusion.until(lambda: views)[0].graph.header.frame_id == "other_eye"


def test_a_skewed_clock_is_reported_and_a_slow_network_is_not_taken_for_one(fusion):
    pulses = fusion.publisher(DiagnosticArray, PULSE, qos_profile_sensor_data)

    def pulse():
        # How old our pulses look there, and how old theirs are here.
        for name, ours_s, theirs_s in ("early", 3.0, -3.0), ("late", -2.0, 2.0), ("far", 1.5, 1.5):
            ages = [KeyValue(key="fusion_node", value=str(ours_s))]
            message = DiagnosticArray(status=[DiagnosticStatus(name=name, hardware_id="pc", values=ages)])
            message.header.stamp = stamp_to_msg(time.time_ns() - round(theirs_s * 1e9))
            pulses.publish(message)

    timer = fusion.node.create_timer(0.05, pulse)
    status = fusion.says(
        "fusion_node", "early on pc is 3.0 s ahead of this one", "late on pc is 2.0 s behind"
    )
    timer.cancel()
    assert "far" not in status.message


def test_the_relay_names_the_camera_that_there_is_rests_while_inactive_and_survives_a_kill(system):
    here, frames = f"/{system.namespace}", system.listen(CompressedImage, "relay/color/compressed")
    system.node.create_publisher(Image, "front/rgb", 1)
    system.launch(
        ["camera_node"], sim="none", relay="true", color_topic="rgb", depth_topic="mm", camera_info_topic="k"
    )
    system.says("camera_node", f"nothing publishes {here}/rgb; other topics of its type: {here}/front/rgb")
    with Driver(system, 5, 64, 48) as driver:
        system.until(lambda: driver.send() and frames)
        system.change("camera_node", "deactivate")
        stamp_ns = driver.send()
        system.says("camera_node", "inactive")
        assert nanoseconds(frames[-1].header.stamp) < stamp_ns
        system.kill("camera_node")
        system.respawn("camera_node")
        system.until(lambda: driver.send() and nanoseconds(frames[-1].header.stamp) > stamp_ns)
