"""`GRAPH ROUNDS`: call each service with that saved graph loaded, and print each call's seconds."""

import json
import sys
from collections import defaultdict
from collections.abc import Callable
from time import perf_counter
from typing import Any

import rclpy
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from std_srvs.srv import Trigger

from sgg_ros.action import Search
from sgg_ros.msg import SceneGraph
from sgg_ros.nodes import topics
from sgg_ros.nodes.runtime.endpoints import LATCHED
from sgg_ros.srv import GraphFile, Query

_PATIENCE_S = 120  # a time-out for each answer


class ServicesProbe:
    """A node that calls the services and keeps the time that each call took."""

    def __init__(self) -> None:
        self._node, self._executor = rclpy.create_node("probe"), SingleThreadedExecutor()
        self._executor.add_node(self._node)
        self._search, self._clients = ActionClient(self._node, Search, topics.SEARCH), dict[str, Any]()
        self._graphs: list[bytes] = []
        self._node.create_subscription(
            SceneGraph, topics.GRAPH, lambda graph: self._graphs.append(graph), LATCHED, raw=True
        )
        self.times_s: dict[str, list[float]] = defaultdict(list)
        self._until(lambda: self._graphs and self._search.server_is_ready())

    def round(self, graph: str) -> None:
        """Call each service once. The goal comes at the worst time, just as the planner gets a new graph."""
        self._replace_graph(GraphFile, "sgg/load", name=graph)
        self._time(topics.SEARCH, lambda: self._search.send_goal_async(Search.Goal(target="cup")))
        self._call(Query, "sgg/query", text="cup on table")
        self._call(GraphFile, topics.SAVE, name="saved.json")
        self._replace_graph(Trigger, "sgg/reset")

    def _replace_graph(self, kind: Any, service: str, /, **fields: str) -> None:
        """Call a service and wait for the new graph, or the next call's time would include that wait."""
        self._graphs.clear()
        self._call(kind, service, **fields)
        self._until(lambda: self._graphs)

    def _call(self, kind: Any, service: str, /, **fields: str) -> None:
        if service not in self._clients:
            self._clients[service] = self._node.create_client(kind, service)
        self._until((client := self._clients[service]).service_is_ready)
        if not (answer := self._time(service, lambda: client.call_async(kind.Request(**fields)))).success:
            raise RuntimeError(f"{service}: {answer.message}")

    def _time(self, name: str, send: Callable[[], Any]) -> Any:
        start_s, answer = perf_counter(), send()
        self._until(answer.done)
        self.times_s[name].append(perf_counter() - start_s)
        return answer.result()

    def _until(self, is_done: Callable[[], object]) -> None:
        end_s = perf_counter() + _PATIENCE_S
        while not is_done():
            if perf_counter() > end_s:
                raise TimeoutError("the nodes do not answer")
            self._executor.spin_once(0.1)


if __name__ == "__main__":
    rclpy.init()
    probe = ServicesProbe()
    for _ in range(int(sys.argv[2])):
        probe.round(sys.argv[1])
    print(json.dumps(probe.times_s))
    rclpy.shutdown()
