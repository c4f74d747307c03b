from types import SimpleNamespace

from sgg_ros.cli import commentary


def test_a_label_is_told_once_and_only_after_three_sure_frames(monkeypatch):
    monkeypatch.setattr(commentary, "sightings", lambda view: view)
    cup, bird, dog = (
        SimpleNamespace(label=label, score=score)
        for label, score in [("cup", 0.95), ("bird", 0.99), ("dog", 0.6)]
    )
    frames = [cup, cup, bird, dog], [bird, dog], [cup, dog], [cup, dog], [cup]
    told = commentary.Commentary()
    steps = (SimpleNamespace(elapsed_s=n, reason="", failure="", view=view) for n, view in enumerate(frames))
    assert [line for step in steps for line in told.on(step)] == ["  3.0 s  sees cup"]
