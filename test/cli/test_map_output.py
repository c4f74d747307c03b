"""`map --out` over a good file."""

import shutil
from pathlib import Path

import pytest
from box_worlds import cup, labels, simulator, table, views
from damage import truncated
from sensing.recordings.scene import robot_messages, write_bag, write_folder
from typer.testing import CliRunner

from sgg_ros import pipeline
from sgg_ros.cli import app
from sgg_ros.fusion import Fusion
from sgg_ros.graph.graph_file import load_graph

GOOD = Path(__file__).parents[1] / "graph/graph_v1.json"
OUT, PARTIAL, SEEN = Path("home.json"), Path("home.partial.json"), ["book", "dining table"]


@pytest.fixture
def mapped(tmp_path, monkeypatch):
    """It maps a recording whose frames show a book on a table, and calls `before` ahead of each frame."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(GOOD, OUT)
    Path("frames").mkdir()
    write_folder(Path("frames"), 6)
    seen, update = list(views(simulator(table(), cup(label="book")))), Fusion.update

    def run(*options, recording="frames", before=lambda frame: None, shown=seen):
        frames = iter(range(100))

        class Perception:
            def __init__(self, _):
                self.perceive, self.look_for = lambda *_: before(next(frames)), tuple

        monkeypatch.setattr("sgg_ros.perception.Perception", Perception)
        monkeypatch.setattr("sgg_ros.pipeline.DepthMap.update", lambda *_: None)
        monkeypatch.setattr(Fusion, "update", lambda fusion, _: [update(fusion, view) for view in shown])
        return CliRunner().invoke(app, ["map", recording, "--out", str(OUT), *options])

    return run


def raising(error):
    def before(frame):
        if frame == 4:
            raise error

    return before


def test_the_good_file_stays_until_the_end_while_the_progress_is_saved_beside_it(mapped, monkeypatch):
    monkeypatch.setattr(pipeline, "SAVE_EVERY_S", -1)
    states = []
    done = mapped(before=lambda _: states.append((OUT.read_bytes() == GOOD.read_bytes(), PARTIAL.exists())))
    assert states == [(True, False)] + [(True, True)] * 5
    assert (done.exit_code, labels(load_graph(OUT)), PARTIAL.exists()) == (0, SEEN, False)


@pytest.mark.parametrize("error", [KeyboardInterrupt, MemoryError])
def test_a_run_that_stops_keeps_the_good_file_and_each_runs_progress(mapped, error):
    for partial in PARTIAL, Path("home.partial-2.json"):
        assert f"so far is in {partial}" in mapped(before=raising(error)).stderr
        assert (OUT.read_bytes(), labels(load_graph(partial))) == (GOOD.read_bytes(), SEEN)
    assert mapped("--graph", str(PARTIAL)).exit_code == 0
    assert (labels(load_graph(OUT)), PARTIAL.exists()) == (SEEN, True)


def test_with_no_earlier_file_the_progress_is_saved_in_its_place(mapped):
    OUT.unlink()
    mapped(before=raising(KeyboardInterrupt))
    assert labels(load_graph(OUT)) == SEEN


def test_a_graph_without_objects_does_not_replace_the_good_file(mapped):
    assert "home.json was kept, since the new graph has no objects" in str(mapped(shown=[]).exception)
    assert OUT.read_bytes() == GOOD.read_bytes()


@pytest.mark.parametrize("files", ["color.*", "pose.txt"])
def test_a_recording_with_many_damaged_frames_does_not_replace_the_good_file(mapped, files):
    for path in sorted(Path("frames").glob(f"*.{files}"))[3:]:
        path.write_bytes(b"damaged")
    assert "only 50% of the frames of frames could be used" in str(mapped().exception)
    assert (OUT.read_bytes(), labels(load_graph(PARTIAL))) == (GOOD.read_bytes(), SEEN)


def test_a_bag_that_is_cut_short_does_not_replace_the_good_file(mapped, tmp_path):
    messages = robot_messages(times_s=range(1, 9))
    truncated(*write_bag(tmp_path / "bag", messages[-4:] + messages[:-4]).glob("*.mcap"))  # tf first
    assert "bag is cut short; the new graph is in home.partial.json" in str(mapped(recording="bag").exception)
    assert OUT.read_bytes() == GOOD.read_bytes()
