"""Tells fusion_node of each find, so that it is kept with the graph."""

from threading import Event

from rclpy.node import Node

from sgg_ros.graph.scene_graph import PastFind
from sgg_ros.nodes import topics
from sgg_ros.nodes.conversions.graphs import past_find_to_msg
from sgg_ros.search import RunningSearch
from sgg_ros.srv import NoteFind

_ANSWER_WITHIN_S = 2.0  # a time-out, after which the search goes on with a warning


class FindRecorder:
    """A client of `sgg/note_find`. A simulated find goes to a service that no real robot has."""

    def __init__(self, node: Node, is_simulated: bool) -> None:
        is_simulated = is_simulated or topics.mode_of(node.resolve_topic_name) == topics.SIM
        service = topics.SIM + topics.NOTE_FIND if is_simulated else topics.NOTE_FIND
        self._node, self._client = node, node.create_client(NoteFind, service)
        self._search: RunningSearch | None = None
        self._noted: list[PastFind] = []

    def update(self, search: RunningSearch) -> None:
        """Note its new finds, and take back those that have been rejected."""
        noted, finds = self._noted if search is self._search else [], search.beliefs.finds
        for find in dict.fromkeys([*noted, *finds]):
            if (find in noted) != (find in finds):
                self._send(find, is_rejected=find in noted)
        self._search, self._noted = search, finds

    def _send(self, find: PastFind, is_rejected: bool) -> None:
        """Send it and wait, so that a graph saved just after the search has the find."""
        request = NoteFind.Request(find=past_find_to_msg(find), seen_as=find.seen_as, rejected=is_rejected)
        answer, answered = self._client.call_async(request), Event()
        answer.add_done_callback(lambda _: answered.set())
        if not (answered.wait(_ANSWER_WITHIN_S) and answer.result().success):
            self._client.remove_pending_request(answer)
            self._node.get_logger().warning(f"fusion_node has not confirmed the find of {request.find.label}")
