import pytest
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sgg_ros.msg import View
from std_msgs.msg import String

from sgg_ros.nodes.diagnostics.discovery_hints import topic_hint
from sgg_ros.nodes.runtime.endpoints import LATCHED


@pytest.mark.parametrize(
    ("kind", "qos", "seen"),
    [
        (String, LATCHED, "as std_msgs/msg/String, not sgg_ros/msg/View"),
        (View, QoSProfile(depth=1), "volatile, and it must be latched"),
        (View, QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT), "best effort, and it must be"),
    ],
)
def test_a_publisher_that_does_not_match_is_named_with_the_reason(system, kind, qos, seen):
    system.node.create_publisher(kind, topic := f"/{system.namespace}/wanted", qos)
    system.until(
        lambda: f"user publishes {topic} {seen}" in topic_hint(system.node, topic, [View], LATCHED, {})
    )
