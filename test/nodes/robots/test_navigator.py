"""Faults that cannot be provoked from outside the process, on a mock of Nav2's client."""

from unittest.mock import Mock

import pytest
from action_msgs.srv import CancelGoal
from rclpy.task import Future

from sgg_ros.nodes.robots import navigator
from sgg_ros.nodes.runtime import action_goal
from sgg_ros.sensing.poses import Pose2D

pytest.importorskip("nav2_msgs")


@pytest.fixture
def driving(monkeypatch):
    """A navigator, its goal, which was sent and never answered, and the answers to its cancels."""
    answers = []

    def cancel(_):
        answers.append(Future())
        return answers[-1]

    monkeypatch.setattr(navigator, "ActionClient", lambda *_: Mock(_cancel_goal_async=cancel))
    nav2 = navigator.Navigator(Mock(), lambda: True)
    goal = nav2.send(Pose2D(1, 0), "map")
    goal.poll()
    return nav2, goal, answers


def test_with_a_dead_executor_the_cancel_goes_out_early_and_is_repeated(driving):
    nav2, _, answers = driving
    assert not nav2.stop(1.5)
    assert len(answers) >= 2


def test_a_goal_that_ended_without_ever_being_answered_does_not_block_the_next(driving, monkeypatch):
    nav2, goal, answers = driving
    monkeypatch.setattr(action_goal, "_IN_TRANSIT_S", 0.0)
    goal.cancel()
    goal.poll()
    answers[0].set_result(CancelGoal.Response(return_code=CancelGoal.Response.ERROR_GOAL_TERMINATED))
    assert nav2.is_idle()
