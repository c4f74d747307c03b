"""Fusion: one update in small and large graphs, beside the baseline, and memory over a long run."""

import gc
import itertools
import sys
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sgg_ros.evaluation.bench.measure import Row, Timing, times_of
from sgg_ros.evaluation.bench.setup import BenchSetup
from sgg_ros.evaluation.bench.warehouse import warehouse
from sgg_ros.evaluation.fusion.baseline import GaussianBaseline
from sgg_ros.evaluation.fusion.walk import record_walk
from sgg_ros.fusion import Fusion
from sgg_ros.graph.local_graph import LocalGraph, LocalObject, depth_camera
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.graph.view import View
from sgg_ros.sensing.poses import Pose2D, transform
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.homes import generate_home
from sgg_ros.simulation.simulator import Simulator

_DETECTIONS = 20  # in each timed view
_UPDATES = 300  # timed views, of which the first ten warm up
_LONG_RUN_FRAMES = 100_000  # after these, the memory is measured for the last time


def fusion(setup: BenchSetup) -> Iterator[Row]:
    for objects in 100, 10_000:
        graph = warehouse(objects)
        ours, peer = Fusion(), GaussianBaseline()
        ours.restore(graph)
        for start in range(0, objects, 100):
            peer.update(_view(graph, graph.nodes[start : start + 100], Pose2D(0, 0), 0.0))
        by_distance = sorted(graph.nodes, key=lambda node: node.position[0] + abs(node.position[1] - 4))
        # Each is from a new spot, so that each does all the work.
        poses = [Pose2D(-3.0, 3.5 + 0.5 * (step % 3)) for step in range(_UPDATES)]
        views = [_view(graph, by_distance[:_DETECTIONS], pose, float(n)) for n, pose in enumerate(poses)]
        timing, peers = (Timing.of(times_of(method.update, views)[10:]) for method in (ours, peer))
        yield Row(f"20 detections, {objects:,} objects", timing, peers)
        snapshots_s = []
        for view in views[:5]:
            ours.update(view)
            snapshots_s += times_of(Fusion.graph, [ours])
        yield Row(f"graph() of {objects:,} objects", Timing.of(snapshots_s))


def memory(setup: BenchSetup) -> Iterator[Row]:
    """Measure fusion's size while four tours of one home, each with its own oracle seed, repeat."""
    home = generate_home(1000)
    tours = [record_walk(Simulator(home, RobotProfile()), None, seed).views for seed in range(4)]
    fused, sizes_kb = Fusion(), dict[str, object]()
    views = itertools.islice(itertools.cycle(itertools.chain(*tours)), _LONG_RUN_FRAMES)
    for number, view in enumerate(views, 1):
        fused.update(replace(view, graph=replace(view.graph, stamp_s=0.7 * number)))
        if number in (len(tours[0]), 10_000, 50_000, _LONG_RUN_FRAMES):
            fused.graph()
            sizes_kb[f"kB after {number:,}"] = deep_size(fused) // 1024
    yield Row("frames of one home", notes=sizes_kb)


def deep_size(root: object) -> int:
    """The bytes that an object keeps alive, arrays included."""
    seen, waiting, total = set(), [root], 0
    while waiting:
        if id(each := waiting.pop()) not in seen and not callable(each):
            seen.add(id(each))
            total += sys.getsizeof(each)
            waiting += [each.base] if isinstance(each, np.ndarray) else gc.get_referents(each)
    return total


def _view(graph: SceneGraph, nodes: list[Node] | tuple[Node, ...], pose: Pose2D, stamp_s: float) -> View:
    """Return a view of the nodes, whose depth shows one level surface at the height of the tables."""
    profile = RobotProfile()
    map_from_camera = pose.matrix() @ profile.base_from_camera
    camera_from_map = np.linalg.inv(map_from_camera)
    objects = tuple(
        LocalObject(
            index,
            {node.label: 0.95},
            (30.0 * index, 0, 30.0 * index + 25, 25),
            transform(camera_from_map, graph.points_m[node.id]),
        )
        for index, node in enumerate(nodes)
    )
    drop = -depth_camera(profile.camera).rays() @ map_from_camera[2, :3]
    depth_m = np.minimum((profile.camera_height_m - 0.75) / np.maximum(drop, 1e-6), 8).astype(np.float32)
    return View(LocalGraph(stamp_s, "camera", profile.camera, objects, (), depth_m), map_from_camera)
