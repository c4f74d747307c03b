from dataclasses import replace

import numpy as np
import pytest
from nodes.samples import cup_ahead

from sgg_ros.errors import InputError
from sgg_ros.graph.view import View
from sgg_ros.navigation import sensor_watchdog
from sgg_ros.navigation.settings import Nav2Settings
from sgg_ros.sensing.poses import Pose2D


@pytest.fixture
def watchdog(monkeypatch):
    monkeypatch.setattr(sensor_watchdog, "monotonic", lambda: 100.0)
    return sensor_watchdog.SensorWatchdog("base", Nav2Settings())


def locate(watchdog, *seconds):
    """The robot drives along x at 1 m/s."""
    for second in seconds:
        watchdog.tf.add("map", "base", Pose2D(second, 0).matrix(), round(second * 1e9))
        watchdog.update_pose()
    return watchdog.base_pose().pose.x_m


def see(watchdog, second, **changes):
    watchdog.add_view(View(replace(cup_ahead(), **changes), np.eye(4)), round(second * 1e9), "map")
    return [base.pose.x_m for _, base in watchdog.fresh_views().values()]


def test_late_or_crippled_news_replaces_none_but_a_clock_set_back_is_followed(watchdog):
    see(watchdog, 51)
    assert locate(watchdog, 50, 51, 52, 53, 54) == 54
    assert locate(watchdog, 50) == locate(watchdog, 55, 54) - 1 == 54
    assert see(watchdog, 53) == [53]
    with pytest.raises(InputError, match="lost their depth"):
        see(watchdog, 54, depth_m=None)
    assert see(watchdog, 52) == [53]
    assert locate(watchdog, 1, 2, 3, 4, 5) == 5
    assert see(watchdog, 4) == [4]


def test_the_robot_must_stop_in_time_to_stay_within_a_metre_of_its_newest_view(watchdog):
    see(watchdog, 11)
    locate(watchdog, 10, 11, 11.5)
    assert watchdog.missing("eye") is None  # 0.5 m, and 0.4 m to stop
    locate(watchdog, 11.7)
    assert "fresh frames" in watchdog.missing("eye")
    see(watchdog, 11.7)
    assert watchdog.missing("eye") is None


def test_tf_is_missing_after_two_silent_seconds(watchdog, monkeypatch):
    see(watchdog, 10)
    locate(watchdog, 10)
    monkeypatch.setattr(sensor_watchdog, "monotonic", lambda: 102.1)
    assert (watchdog.base_pose(), watchdog.missing(None)) == (None, "tf from 'map' to 'base'")


def test_a_search_gets_the_survey_of_a_provisional_view_and_never_outruns_it(watchdog):
    see(watchdog, 10.8)
    locate(watchdog, 10, 11.2, 11.5)
    for second in 11.2, 11.5:
        see(watchdog, second, is_provisional=True)
    assert watchdog.look("eye")[1].pose.x_m == pytest.approx(10.8)
    assert "fresh frames" in watchdog.missing("eye")
    assert see(watchdog, 11.2, is_surveyed=True) == [11.5]
    assert (watchdog.look("eye")[0].graph.is_surveyed, watchdog.missing("eye")) == (True, None)


def test_a_survey_that_quick_views_have_overtaken_is_handed_out_once(watchdog):
    see(watchdog, 12)
    locate(watchdog, 10, 11, 12)
    see(watchdog, 11, is_surveyed=True)
    taken = [len(watchdog.take_surveys("eye", second * 10**9)) for second in (10, 12, 12)]
    assert (taken, watchdog.look("eye")[1].pose.x_m) == ([0, 1, 0], 12)


def test_surveys_count_again_after_the_clock_was_set_back(watchdog):
    see(watchdog, 501)
    locate(watchdog, 500, 501)
    locate(watchdog, 1, 2, 3, 4, 5)
    see(watchdog, 5, is_provisional=True)
    see(watchdog, 4, is_surveyed=True)
    assert watchdog.look("eye")[1].pose.x_m == 4
