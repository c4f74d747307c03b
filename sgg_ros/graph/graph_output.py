"""The graph file that a long run writes, which keeps an earlier graph until the new one is whole."""

import itertools
import os
from pathlib import Path

from sgg_ros.errors import InputError
from sgg_ros.graph.graph_file import load_graph, save_graph
from sgg_ros.graph.scene_graph import SceneGraph


class GraphOutput:
    """The output of one run. If an earlier graph is at `path`, the progress goes to a new file beside it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.progress_path = _unused_beside(path) if _is_worth_keeping(path) else path

    def save_progress(self, graph: SceneGraph) -> None:
        if graph.objects:
            save_graph(graph, self.progress_path)

    def finish(self, graph: SceneGraph, why_partial: str = "") -> None:
        """Save the last graph. One that is partial or has no objects does not replace an earlier graph."""
        is_replacing = self.progress_path != self._path
        if is_replacing and (why_partial or not graph.objects):
            save_graph(graph, self.progress_path)
            raise InputError(
                f"{self._path} was kept, since {why_partial or 'the new graph has no objects'};"
                f" the new graph is in {self.progress_path}"
            )
        save_graph(graph, self._path)
        if is_replacing:
            self.progress_path.unlink(missing_ok=True)


def _is_worth_keeping(path: Path) -> bool:
    try:
        graph = load_graph(path)
    except InputError:  # it may be a newer release's graph
        return path.is_file() and path.stat().st_size > 0
    return bool(graph.nodes)


def _unused_beside(path: Path) -> Path:
    """A name that no file has yet, since an earlier run's progress must not be overwritten."""
    endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    paths = (path.with_name(f"{path.stem}.partial{ending}{path.suffix}") for ending in endings)
    return next(each for each in paths if not os.path.lexists(each))
