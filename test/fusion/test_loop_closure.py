"""A robot drives round a room with a table at each side, while its idea of its pose drifts."""

from dataclasses import replace

import numpy as np
import pytest
from box_worlds import cup, fused, simulator, table, views

from sgg_ros.fusion import Fusion
from sgg_ros.graph.query import query
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.trajectory import Trajectory
from sgg_ros.sensing.transforms import TransformBuffer

CUPS_M = [(1, 0.8), (7, 0.8), (7, 5.2), (1, 5.2)]
CORNERS_M = np.array([(2.5, 2), (5.5, 2), (5.5, 4), (2.5, 4), (2.5, 2), (4, 2)])


@pytest.fixture(scope="module")
def sim():
    things = [(table(*at, 1.2, name=str(at)), cup(*at, on=str(at))) for at in CUPS_M]
    return simulator(*(thing for pair in things for thing in pair), start=(4, 3))


@pytest.fixture(scope="module")
def loop(sim):
    legs = zip(CORNERS_M, CORNERS_M[1:], [*CUPS_M, CUPS_M[0]], strict=False)
    return [view for start, end, at in legs for view in views(sim, np.linspace(start, end, 8)[:4], at)]


def drifted(loop):
    """Each view as the robot believed it, and the `map_from_odom` that would have put it right."""
    shares = np.linspace(0, 1, len(loop))
    errors = np.array([Pose2D(0.55 * share, 0.1 * share, np.radians(5) * share).matrix() for share in shares])
    believed = [
        replace(v, map_from_camera=e @ v.map_from_camera, map_from_odom=np.eye(4))
        for v, e in zip(loop, errors, strict=True)
    ]
    return believed, np.linalg.inv(errors)


def errors_m(graph):
    cups_m = np.array([node.position[:2] for node in query(graph, "cup")])
    assert len(cups_m) == len(query(graph, "table")) == len(CUPS_M)
    return np.linalg.norm(cups_m[:, None] - CUPS_M, axis=2).min(axis=0)


def away(sim, map_from_odom):
    """A view from the loop's end that shows nothing."""
    return [replace(view, map_from_odom=map_from_odom) for view in views(sim, [(3.2, 2)], at=(4, 0))]


def test_a_corrected_trajectory_carries_objects_with_their_keyframes(sim, loop):
    (believed, corrections), fusion = drifted(loop), Fusion()
    assert (
        max(
            np.linalg.norm(np.subtract(n.position[:2], CUPS_M), axis=1).min()
            for n in query(fused(fusion, believed), "cup")
        )
        > 0.3
    )
    stamps_s = np.array([view.graph.stamp_s for view in loop])
    knots = [0, 7, 13, len(loop) - 1]
    fusion.follow_trajectory(stamps_s[knots], corrections[knots], ["camera"])
    assert errors_m(fusion.graph()).max() < 0.06
    # tf's jump comes after the trajectory, and must not move things a second time.
    assert errors_m(fused(fusion, away(sim, corrections[-1]))).max() < 0.06
    assert len(query(fusion.graph(), "cup on table")) == len(CUPS_M)


def test_a_jump_alone_is_spread_along_the_drifted_stretch(sim, loop):
    believed, corrections = drifted(loop)
    assert errors_m(fused(Fusion(), believed, away(sim, corrections[-1]))).max() < 0.15


def test_a_relocalisation_in_a_fixed_map_leaves_well_placed_objects_alone(sim, loop):
    fusion = Fusion()
    fusion.set_map(sim.map)
    before = fused(fusion, [replace(view, map_from_odom=np.eye(4)) for view in loop])
    after = fused(fusion, away(sim, Pose2D(0.5, 0.3, 0.1).matrix()))
    assert [(n.id, n.position) for n in after.objects] == [(n.id, n.position) for n in before.objects]


def test_another_robots_correction_moves_nothing(loop):
    fusion = Fusion()
    before = fused(fusion, loop)
    fusion.follow_trajectory(np.array([0.0, 1e6]), np.array([Pose2D(1, 0).matrix()] * 2), ["other camera"])
    assert fusion.graph() == before


def test_a_path_becomes_corrections_even_after_tf_has_forgotten():
    transforms = TransformBuffer(history_s=5)
    trajectory, poses = Trajectory(transforms, "map", "base"), {}
    for second in range(20):
        transforms.add("odom", "base", Pose2D(second, 0).matrix(), second * 10**9)
        poses[second * 10**9] = Pose2D(second, 0.1 * second).matrix()
        if second:
            stamps_s, corrections = trajectory.corrections(poses)
    assert stamps_s.tolist() == list(range(20))
    assert corrections[:, :2, 3] == pytest.approx(np.arange(20)[:, None] * (0, 0.1))


def test_a_relocalisation_does_not_merge_neighbours():
    sim, fusion = simulator(table(), cup(3.85), cup(4.15)), Fusion()
    fusion.set_map(sim.map)
    fused(fusion, [replace(view, map_from_odom=np.eye(4)) for view in views(sim)])
    (view,) = views(sim, [(4, 2)])
    one_missed = replace(view.graph, objects=view.graph.objects[:-1])
    graph = fused(fusion, [replace(view, graph=one_missed, map_from_odom=Pose2D(0.6, 0).matrix())])
    assert sorted(node.position[0] for node in query(graph, "cup")) == pytest.approx([3.85, 4.15], abs=0.03)


def test_a_neighbour_that_drift_laid_on_an_object_leaves_it_again():
    sim, fusion = simulator(table(label=None), cup(3.75), cup(4.25)), Fusion()
    first, second = list(views(sim)), list(views(sim, [(3, 2), (4, 2)]))
    error = Pose2D(0.5, 0).matrix()
    fused(fusion, first, [replace(view, map_from_camera=error @ view.map_from_camera) for view in second])
    stamps_s = np.array([first[-1].graph.stamp_s, second[0].graph.stamp_s])
    fusion.follow_trajectory(stamps_s, np.array([np.eye(4), np.linalg.inv(error)]), ["camera"])
    cups = query(fusion.graph(), "cup")
    assert sorted(node.position[0] for node in cups) == pytest.approx([3.75, 4.25], abs=0.03)
    assert max(node.size[0] for node in cups) < 0.15
