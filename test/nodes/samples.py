"""Small graphs and frames with values that the tests can work out by hand."""

import numpy as np

from sgg_ros.graph.local_graph import LocalGraph, LocalObject, Relation
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.sensing.camera import Camera

CAMERA = Camera(640, 480, 500.0, 510.0, 319.5, 239.5)
# No float holds this many nanoseconds.
STAMP_NS = 1_800_000_000_123_456_789

CUP_ON_TABLE = SceneGraph(
    "map",
    (
        Node(
            3,
            "object",
            "cup",
            (1.0, 2.0, 0.8),
            (0.1, 0.1, 0.1),
            0.9,
            4.5,
            {"color": "red"},
            approach=(0, 1, 2),
        ),
        Node(7, "object", "dining table", (1.0, 2.0, 0.375), (1.5, 0.8, 0.75), 0.95),
    ),
    (Relation(3, "on", 7, 0.8),),
)


def cup_ahead():
    """A cup 2 m along the optical axis, before a wall at 3 m."""
    points_m = np.random.default_rng(0).uniform(-0.05, 0.05, (32, 3)).astype(np.float32)
    points_m[:, 2] += 2
    cup = LocalObject(
        0, {"cup": 0.97, "bowl": 0.02}, (307.0, 227.0, 332.0, 252.0), points_m, {"color": "red"}
    )
    unmeasured = LocalObject(1, {"book": 0.6}, (1.0, 2.0, 30.0, 40.0))
    depth_m = np.full((60, 80), 3, np.float32)
    depth_m[28:32, 38:42], depth_m[:6, :5] = 2, np.nan
    return LocalGraph(
        STAMP_NS / 1e9, "eye", CAMERA, (cup, unmeasured), (Relation(0, "near", 1, 0.3),), depth_m
    )
