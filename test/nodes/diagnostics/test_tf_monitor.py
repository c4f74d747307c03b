from geometry_msgs.msg import TransformStamped
from std_msgs.msg import Header

from sgg_ros.nodes.diagnostics.tf_monitor import TfMonitor


def test_ever_new_frames_do_not_fill_the_memory():
    watch = TfMonitor()
    for number in range(2000):
        watch.hear(TransformStamped(header=Header(frame_id="map"), child_frame_id=f"tag{number}"), 0.0)
    assert watch.frames().endswith(" and 994 more under 'map'")
