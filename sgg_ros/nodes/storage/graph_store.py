"""The one folder in which fusion_node saves and loads graphs."""

import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from platformdirs import user_state_path

from sgg_ros.errors import InputError
from sgg_ros.files import reading
from sgg_ros.graph.graph_file import load_graph, save_graph
from sgg_ros.graph.scene_graph import SceneGraph


class GraphStore:
    """A folder of graphs. A simulation or a replay may replace only the files that one of those saved."""

    def __init__(self, folder: str, is_real: bool = True) -> None:
        self._folder, self._is_real = Path(folder).expanduser().resolve(), is_real
        self._autosave: str | None = None
        self._autosaved: SceneGraph | None = None

    def save(self, graph: SceneGraph, name: str) -> Path:
        path = self._file(name)
        if not graph.objects and path.is_file():
            raise InputError(f"{path} was kept, since this graph has no objects: save it under another name")
        if self._is_real:
            save_graph(graph, path)
            return path
        receipt = user_state_path("sgg_ros") / "simulated" / sha256(bytes(path)).hexdigest()
        with reading(path):
            if path.is_file() and not (receipt.is_file() and receipt.read_text() == _digest(path)):
                raise InputError(f"{path} may be a real robot's graph: save this one under another name")
        save_graph(graph, path)
        with suppress(OSError):  # without a receipt, the file is only kept from being replaced
            receipt.parent.mkdir(parents=True, exist_ok=True)
            receipt.write_text(_digest(path))
        return path

    def load(self, name: str) -> SceneGraph:
        return load_graph(self._file(name))

    def remembered(self, name: str) -> SceneGraph:
        """The graph that the parameter `graph` names: any file, or else one that was saved here."""
        path = Path(name).expanduser()
        return load_graph(
            self._folder / path if not path.exists() and (self._folder / path).exists() else path
        )

    def autosave(self, graph: SceneGraph) -> None:
        if graph.objects and graph is not self._autosaved:
            now = f"{time.strftime('%Y%m%d-%H%M%S')}-{time.time_ns() % 10**6:06}"
            self._autosave = self._autosave or f"autosave-{now}.json"
            save_graph(graph, self._file(self._autosave))
            self._autosaved = graph

    def start_anew(self) -> None:
        """Autosave to a new file from now on, so that a load or a reset overwrites no earlier graph."""
        self._autosave = None

    def _file(self, name: str) -> Path:
        # Anyone on the network may call the services. Resolving first also catches links that lead out.
        path = (self._folder / name).resolve()
        if self._folder not in path.parents:
            raise InputError(f"{name!r} does not name a file inside {self._folder}")
        return path


def _digest(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest()
