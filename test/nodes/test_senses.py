from dataclasses import replace

from nodes.samples import cup_ahead
from sgg_ros.msg import View
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from sgg_ros.nodes.conversions.geometry import link_to_msg, stamp_to_msg
from sgg_ros.nodes.conversions.graphs import local_graph_to_msg
from sgg_ros.nodes.robots.nav2_settings import Nav2Settings
from sgg_ros.nodes.robots.sensor_watchdog import Senses
from sgg_ros.nodes.runtime.waiting import Inbox
from sgg_ros.sensing.poses import Pose2D


def test_late_or_crippled_news_replaces_none_but_a_clock_set_back_is_followed(system):
    inbox = Inbox(system.node, lambda: None, lambda _: None)
    senses = Senses(inbox, "base", Nav2Settings(stale_tf_s=60))
    hear = {each.topic: each.callback for each in system.node.subscriptions}

    def locate(*seconds):
        for second in seconds:
            link = link_to_msg("map", "base", Pose2D(second, 0).matrix(), stamp_to_msg(second * 10**9))
            hear["tf"](TFMessage(transforms=[link]))
        return senses.fix().pose.x_m

    def see(second, frame_id="map", **changes):
        stamp = stamp_to_msg(second * 10**9)
        graph = local_graph_to_msg(replace(cup_ahead(), **changes), stamp)
        hear["sgg/views"](View(header=Header(stamp=stamp, frame_id=frame_id), graph=graph))
        return [fix.pose.x_m for _, fix in senses.fresh_views().values()]

    see(51)
    assert locate(50, 51, 52, 53, 54) == 54
    assert locate(50) == locate(55, 54) - 1 == 54
    assert see(53) == see(52) == see(54, frame_id="") == see(54, depth_m=None) == [53]
    assert locate(1, 2, 3, 4, 5) == 5
    assert see(4) == [4]
