import math

from geometry_msgs.msg import TransformStamped
from nav2_msgs.msg import SpeedLimit
from std_msgs.msg import Header

from sgg_ros.nodes.diagnostics.tf_monitor import TfWatch
from sgg_ros.nodes.robots.speed_limit import SpeedLimiter


def test_a_speed_limit_that_is_no_speed_does_not_take_the_place_of_ours(system, tmp_path):
    limiter = SpeedLimiter(system.node, 0.5, tmp_path / "note.json")
    heard, theirs = system.listen(SpeedLimit, "speed_limit"), system.publisher(SpeedLimit, "speed_limit")
    for count, value in enumerate([math.nan, -1.0], 1):
        theirs.publish(SpeedLimit(percentage=True, speed_limit=value))
        system.until(lambda count=count: len(heard) == 2 * count - 1)
        system.idle(0.1)
        limiter.limit(30)
        system.until(lambda count=count: len(heard) == 2 * count)
        assert heard[-1].speed_limit == 30


def test_ever_new_frames_do_not_fill_the_memory():
    watch = TfWatch()
    for number in range(2000):
        watch.hear(TransformStamped(header=Header(frame_id="map"), child_frame_id=f"tag{number}"), 0.0)
    assert watch.frames().endswith(" and 994 more under 'map'")
