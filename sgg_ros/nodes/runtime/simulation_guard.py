"""Tells a real robot's nodes that a simulation or a replay uses the same `sgg/` names as they do."""

import math
from collections.abc import Iterable
from time import monotonic

from rclpy.node import Node
from std_msgs.msg import Empty

from sgg_ros.errors import InputError
from sgg_ros.nodes import topics
from sgg_ros.nodes.runtime.endpoints import LATCHED, every, subscribe

SHARED_NAMES = "a simulation or recording shares these names: give it a namespace"
_ANNOUNCE_EVERY_S = 1.0  # several announcements fit into the time for which one counts
_COUNTS_FOR_S = 5.0  # the default age at which a view is stale, so the last simulated one is never used


def announce_simulation(node: Node) -> None:
    """Tell a real robot's nodes of this one. Call it before anything else is published under `sgg/`."""
    publisher = node.create_publisher(Empty, topics.SIMULATED, LATCHED)
    publisher.publish(Empty())
    every(node, _ANNOUNCE_EVERY_S, lambda: publisher.publish(Empty()))


class SimulationGuard:
    """Announces a simulated node, or listens for those on a real robot. The names of `inputs` tell which.

    Both use one topic, so it also works where discovery shows a node only the topics that it uses.
    """

    def __init__(self, node: Node, inputs: Iterable[str] = topics.INPUTS) -> None:
        self._node, self._heard_s = node, -math.inf
        self._is_real = not topics.mode_of(node.resolve_topic_name, inputs)
        self._topic = node.resolve_topic_name(topics.SIMULATED)
        if self._is_real:
            subscribe(node, Empty, topics.SIMULATED, self._hear, LATCHED)
        else:
            announce_simulation(node)

    @property
    def is_raised(self) -> bool:
        """Whether this is a real robot's node, and what it receives under `sgg/` may be for a simulation."""
        is_recent = monotonic() < self._heard_s + _COUNTS_FOR_S
        # The publisher is known a moment before its first message comes.
        return self._is_real and (is_recent or bool(self._node.count_publishers(self._topic)))

    def protect_graph(self) -> None:
        if self.is_raised:
            raise InputError(f"the real robot's graph is left alone, since {SHARED_NAMES}")

    def _hear(self, _: Empty) -> None:
        self._heard_s = monotonic()
