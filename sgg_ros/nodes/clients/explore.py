"""Sends the goal for `sgg-ros explore --robot`, and has the graph saved."""

from pathlib import Path
from typing import Any

from rclpy.node import Node

from sgg_ros.errors import Fault
from sgg_ros.nodes import topics
from sgg_ros.nodes.clients.command_node import run, say, spin_until
from sgg_ros.nodes.clients.search import document, result_of
from sgg_ros.nodes.conversions.search import GoalMessage
from sgg_ros.search.exploration import MOSTLY_SEEN
from sgg_ros.srv import GraphFile

_SAVED_WITHIN_S = 30.0  # enough for the largest graph


def explore(node: Node, request: dict[str, Any]) -> None:
    """Explore, and save the graph unless that was cancelled or failed. A partial graph has its own name."""
    saving = node.create_client(GraphFile, topics.SAVE)
    result, file = result_of(node, GoalMessage(explore=True)), None
    if result.outcome in (result.EXPLORED, result.TIMEOUT):
        name = Path(request["name"])
        if result.outcome == result.TIMEOUT or result.confidence < MOSTLY_SEEN:
            name = name.with_suffix(f".partial{name.suffix}")
        spin_until(node, saving.service_is_ready, _SAVED_WITHIN_S)
        answer = saving.call_async(GraphFile.Request(name=str(name)))
        if not (spin_until(node, answer.done, _SAVED_WITHIN_S) and answer.result().success):
            cause = answer.result().message if answer.done() else "fusion_node does not answer"
            raise Fault(f"{result.message}, but {topics.SAVE} failed: {cause}")
        file = answer.result().message.removeprefix("saved ")
    say(result=document(result) | {"graph": file})


if __name__ == "__main__":
    run(explore)
