"""The graph with which a restarted fusion_node comes back."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from sgg_ros.errors import InputError
from sgg_ros.graph.graph_file import load_graph, save_graph
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.nodes.runtime.endpoints import every, surviving
from sgg_ros.nodes.runtime.managed_node import ManagedNode
from sgg_ros.nodes.runtime.run_files import age_s, run_file
from sgg_ros.throttle import Throttle

_PERIOD_S = 2.0  # the shortest time between checkpoints
_STRETCH = 20  # writing a huge graph takes at most a twentieth of the time
_RETRY_S = 60.0  # the wait after a write has failed
_RESTART_WITHIN_S = 300.0  # the age up to which a run with no name resumes


class GraphCheckpoint:
    """A file that follows the graph. A named run always resumes from it, others only soon after a crash."""

    def __init__(self, node: ManagedNode, run: str, graph: Callable[[], SceneGraph], *also: str) -> None:
        self._node, self._is_named, self._graph = node, bool(run), graph
        self._file = run_file(node, run, *also)
        # A slow disk must not hold up the views.
        self._writer = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None
        self._written: SceneGraph | None = None
        self._throttle = Throttle(_STRETCH)
        every(node, _PERIOD_S, self._write_if_due)

    def resumed(self) -> SceneGraph | None:
        with surviving(self._node, "the graph from before the restart"), suppress(OSError):
            if age_s(self._file) < _RESTART_WITHIN_S or self._is_named:
                graph = self._read()
                self._node.get_logger().info(f"resuming after a restart, with {len(graph.objects)} objects")
                return graph
        return None

    def write(self) -> None:
        self._writer.submit(self._write, self._graph()).result()

    def close(self, has_failed: bool) -> None:
        if self._is_named:
            self.write()
        self._writer.shutdown()
        if not (self._is_named or has_failed):
            with suppress(OSError):
                self._file.unlink()

    def _read(self) -> SceneGraph:
        try:
            return load_graph(self._file)
        except InputError as error:  # the next checkpoint would overwrite it
            kept = self._file.rename(self._file.with_suffix(".unread"))
            raise InputError(f"{error}; it is kept as {kept}") from error

    def _write_if_due(self) -> None:
        if self._throttle.is_due() and (self._writing is None or self._writing.done()):
            self._writing = self._writer.submit(self._write, self._graph())

    def _write(self, graph: SceneGraph) -> None:
        with surviving(self._node, "a checkpoint"), self._throttle.timing(_RETRY_S):
            if graph is not self._written or not self._file.exists():
                save_graph(graph, self._file)
            os.utime(self._file)  # so that its age is the time since this node died
            self._written = graph
