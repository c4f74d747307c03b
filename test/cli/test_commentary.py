from types import SimpleNamespace

from sgg_ros.cli import commentary
from sgg_ros.graph.local_graph import LocalObject


def test_a_label_is_told_once_and_only_after_three_sure_frames(monkeypatch):
    monkeypatch.setattr(commentary, "sightings", lambda view: view)
    cup, bird, dog = (
        SimpleNamespace(thing=LocalObject(0, {label: score}, (0, 0, 1, 1), check=check))
        for label, score, check in [("cup", 0.8, "done"), ("bird", 0.99, "none"), ("dog", 0.99, "due")]
    )
    frames = [cup, cup, bird, dog], [bird, dog], [cup, dog], [cup, dog], [cup]
    told = commentary.Commentary()
    steps = (SimpleNamespace(elapsed_s=n, reason="", failure="", view=view) for n, view in enumerate(frames))
    assert [line for step in steps for line in told.on(step)] == ["  3.0 s  sees cup"]
