"""Sends one goal for `sgg-ros search --robot`."""

from base64 import b64encode
from pathlib import Path
from time import monotonic
from typing import Any

from action_msgs.msg import GoalStatusArray
from rclpy.action import ActionClient
from rclpy.node import Node

import sgg_ros.action as action
from sgg_ros.errors import Fault, InputError
from sgg_ros.graph.enrolled import enrolled_things, mentioned
from sgg_ros.nodes import topics
from sgg_ros.nodes.clients.command_node import run, say, spin_until, when_interrupted
from sgg_ros.nodes.conversions.examples import photos_to_msg, shown_to_msg
from sgg_ros.nodes.conversions.search import GoalMessage, ResultMessage, goal_to_msg, result_from_msg
from sgg_ros.nodes.diagnostics.discovery_hints import ACTION_STATUS, topic_hint
from sgg_ros.nodes.diagnostics.peers import RestartDetector
from sgg_ros.nodes.runtime.action_goal import ActionGoal
from sgg_ros.sensing.messages import pose_from_msg
from sgg_ros.sensing.photos import read_photos

_SERVER_WITHIN_S = 10.0  # for DDS to find planner_node
_CANCEL_WITHIN_S = 15.0  # for planner_node to stop the robot and answer


def search(node: Node, request: dict[str, Any]) -> None:
    goal = goal_to_msg(request["target"], request["within"])
    goal.planner, goal.reject = request["planner"], request["reject"]
    goal.like = photos_to_msg(read_photos(list(map(Path, request["like"]))))
    goal.enrolled = list(map(shown_to_msg, mentioned(enrolled_things(goal.target), goal.target)))
    say(result=document(result_of(node, goal)))


def result_of(node: Node, goal: GoalMessage) -> ResultMessage:
    client, name = ActionClient(node, action.Search, topics.SEARCH), node.resolve_topic_name(topics.SEARCH)
    sent = ActionGoal(client, goal, _say_feedback)
    when_interrupted(sent.cancel)
    if not spin_until(node, lambda: client.server_is_ready() or sent.is_cancel_requested, _SERVER_WITHIN_S):
        seen = topic_hint(node, name + ACTION_STATUS, [GoalStatusArray], None, {})
        raise Fault(f"{seen}. Start `ros2 launch sgg_ros search.launch.py sim:=none`")
    heard_s, planners, has_restarted = monotonic(), RestartDetector(node, name + ACTION_STATUS), False
    while not sent.end:
        if has_restarted := has_restarted or planners.has_restarted():
            sent.cancel()
        sent.poll()
        spin_until(node, lambda: sent.end, 0.1)
        if client.server_is_ready() and not sent.is_cancel_requested:
            heard_s = monotonic()
        elif monotonic() > heard_s + _CANCEL_WITHIN_S:
            break
    if has_restarted and (sent.result is None or sent.end == "canceled"):
        raise Fault("planner_node has restarted, or a second has started, which ends the search")
    if not sent.end:
        raise Fault(f"{name} no longer answers: check that the robot has stopped")
    if sent.result is None and not sent.is_cancel_requested:
        raise Fault(f"{name} has {sent.end} the goal")
    if sent.result and sent.result.is_bad_goal:
        raise InputError(sent.result.message)
    return sent.result or ResultMessage(outcome=ResultMessage.CANCELED, message="cancelled")


def _say_feedback(message: Any) -> None:
    feedback = message.feedback
    if feedback.waiting_for:
        say(status=f"waiting for {feedback.waiting_for}")
    else:
        say(status=feedback.failure or feedback.reason, elapsed_s=feedback.elapsed_s)


def document(result: ResultMessage) -> dict[str, object]:
    pose = pose_from_msg(result.pose.pose)
    return result_from_msg(result).to_json() | {
        "planner": result.planner,
        "pose": (pose.x_m, pose.y_m, pose.yaw_rad) if result.pose.header.frame_id else None,
        "photo": b64encode(bytes(result.photo.data)).decode(),
    }


if __name__ == "__main__":
    run(search)
