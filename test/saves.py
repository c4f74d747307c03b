"""Each kind of save, in two editions. Run as a script, it saves them through kills or onto a full disk."""

import itertools
import json
import os
import signal
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from evaluation.search.made_up_runs import RUN, episode, trial
from graph.layered_home import HOME

from sgg_ros.errors import InputError
from sgg_ros.evaluation.search.folder import RunFolder
from sgg_ros.evaluation.search.report import write_reports
from sgg_ros.graph.appearance import PhotoSet
from sgg_ros.graph.enrolled import enrol
from sgg_ros.graph.exports import export_graph
from sgg_ros.graph.graph_file import save_graph
from sgg_ros.sensing.images import write_color
from sgg_ros.sensing.map_file import write_map
from sgg_ros.sensing.occupancy import OccupancyMap
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.simulation.world import load_world, save_world
from sgg_ros.tensor_file import write_tensors
from sgg_ros.views.graph_page import write_graph_page

_WORLD = load_world(None)


def _graph(edition):
    return replace(HOME, nodes=(replace(HOME.nodes[0], label=f"house {edition}"), *HOME.nodes[1:]))


def _trial(edition):
    return trial(7, {"a": episode(1 + edition)})


def _pixels(edition):
    return np.random.default_rng(edition).integers(0, 255, (100, 100, 3), np.uint8)


def _enrol(folder, edition):
    os.environ["XDG_DATA_HOME"] = str(folder)
    enrol(PhotoSet("my mug", (bytes(9000),), f"cup {edition}"))


def _map(edition):
    return OccupancyMap(np.full((100, 100), 100 * edition, np.int8), 0.05, Pose2D(edition, 0, 0))


SAVES = {
    "graph": lambda folder, n: save_graph(_graph(n), folder / "g.json"),
    "dot": lambda folder, n: export_graph(_graph(n), folder / "g.dot"),
    "graphml": lambda folder, n: export_graph(_graph(n), folder / "g.graphml"),
    "spark": lambda folder, n: export_graph(_graph(n), folder / "g.json"),
    "page": lambda folder, n: write_graph_page(_graph(n), "home", folder / "g.html"),
    "things": _enrol,
    "trial": lambda folder, n: RunFolder(folder, RUN, {}).add(_trial(n)),
    "reports": lambda folder, n: write_reports(RunFolder(folder, RUN, {7: _trial(n)})),
    "weights": lambda folder, n: write_tensors(RUN, {"w": _pixels(n)}, folder / "w.safetensors"),
    "world": lambda folder, n: save_world(_WORLD, folder / "w.yaml", f"edition {n}"),
    "map": lambda folder, n: write_map(_map(n), folder / "map.yaml"),
    "jpeg": lambda folder, n: write_color(_pixels(n), folder / "a.jpg"),
    "png": lambda folder, n: write_color(_pixels(n), folder / "a.png"),
    "ply": lambda folder, n: export_graph(_graph(n), folder / "g.ply"),  # last: Open3D starts threads
}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and not path.name.endswith(".lock"))
    return {path.relative_to(folder): path.read_bytes() for path in files}


def _in_a_child(work):
    if not (child := os.fork()):
        try:
            work()
        finally:
            os._exit(0)
    return child


def through_kills(save, folder):
    """Whether each file is whole after a kill that came during a save, and the next process tidies up."""

    def drafts():
        if any(folder.rglob(".sgg-ros-*/old")):  # the moves have begun, which test_files.py covers
            return []
        return [path for parent, _, files in os.walk(folder) if "/drafts" in parent for path in files]

    def save_forever():
        for edition in itertools.cycle((0, 1)):
            save(folder, edition)

    editions = []
    for edition in 0, 1:
        os.waitpid(_in_a_child(lambda: save(folder, edition)), 0)  # noqa: B023 (it runs at once)
        editions.append(contents(folder))
    child = _in_a_child(save_forever)
    # Stopped first, so that the kill is known to land while a draft is there.
    while True:
        os.kill(child, signal.SIGSTOP)
        assert os.WIFSTOPPED(os.waitpid(child, os.WUNTRACED)[1])
        if drafts():
            break
        os.kill(child, signal.SIGCONT)
        signal.sigtimedwait([], 0.0005)
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    is_whole = all(contents(folder)[name] in (old, editions[1][name]) for name, old in editions[0].items())
    os.waitpid(_in_a_child(lambda: save(folder, 0)), 0)
    return is_whole and editions[0] != editions[1] and contents(folder) == editions[0]


def onto_a_full_disk(save, folder):
    """Whether, as room is made bit by bit, each failed save says why and changes nothing."""
    save(folder, 1)
    new = contents(folder)
    save(folder, 0)
    old, ballast = contents(folder), folder.with_name("ballast")
    disk = os.statvfs(folder)
    ballast.write_bytes(bytes(size := disk.f_bavail * disk.f_frsize))
    step = max(disk.f_frsize, sum(map(len, new.values())) // 8)
    for free in range(0, size, step):
        os.truncate(ballast, size - free)
        try:
            save(folder, 1)
        except InputError as error:
            if contents(folder) != old or "cannot write" not in str(error) or ".sgg-ros-" in str(error):
                return str(error)
        else:
            ballast.unlink()
            return free > 0 and contents(folder) == new
    return False


if __name__ == "__main__":
    test, root = {"kills": through_kills, "full": onto_a_full_disk}[sys.argv[1]], Path(sys.argv[2])
    print(json.dumps({name: test(save, root / name) for name, save in SAVES.items() if name in sys.argv[3:]}))
