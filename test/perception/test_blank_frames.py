from dataclasses import replace

import numpy as np
import pytest
from box_worlds import cup, fused, labels, simulator, table, views

from sgg_ros.fusion import Fusion
from sgg_ros.perception import build_local_graph
from sgg_ros.perception.detections import Detections
from sgg_ros.perception.relations import Relater


def is_blank(frame, color):
    nothing = Detections.above(0.5, np.zeros((0, 5)), frame.camera, ("cup",))
    return build_local_graph(
        replace(frame, color=color.clip(0, 255).astype(np.uint8)), nothing, Relater()
    ).is_blank


@pytest.mark.parametrize(
    ("gain", "offset", "noise", "expected"),
    [
        (1, 0, 0, False),
        (0.25, 0, 5, False),
        (0.03, 0, 8, True),
        (0, 0, 0, True),
        (0, 255, 0, True),
        (0, 90, 2, True),
    ],
)
def test_a_dark_or_even_image_of_a_room_is_blank(gain, offset, noise, expected):
    frame = simulator(table(4, 1)).frame()
    color = gain * frame.color + offset + np.random.default_rng(0).normal(0, noise, frame.color.shape)
    assert is_blank(frame, color) == expected


def test_a_bare_wall_close_by_is_not_blank():
    frame = simulator(start=(7.4, 3)).frame()
    assert not is_blank(frame, np.full_like(frame.color, 200))


def test_the_graph_is_not_forgotten_in_the_dark():
    sim, fusion = simulator(table(), cup()), Fusion()
    fused(fusion, views(sim))
    for _ in range(8):
        dark = (replace(view, graph=replace(view.graph, objects=(), is_blank=True)) for view in views(sim))
        graph = fused(fusion, dark)
    assert labels(graph) == ["cup", "dining table"]
