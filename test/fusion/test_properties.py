"""What holds of fusion for any views."""

import json
import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from box_worlds import box, cup, fused, labels, simulator, table, views
from hypothesis import given, settings
from hypothesis import strategies as st

from sgg_ros.errors import InputError
from sgg_ros.fusion import Fusion, FusionSettings
from sgg_ros.graph.graph_file import load_graph, node_link, save_graph
from sgg_ros.graph.local_graph import LocalObject, Relation
from sgg_ros.graph.scene_graph import PastFind
from sgg_ros.sensing.poses import Pose2D, transform

SPOTS_M = [(x_m, y_m) for y_m in (1.6, 2.2) for x_m in (2.8, 3.6, 4.4, 5.2)]
THINGS = ["bowl", "chair", "cup", "cup", "dining table"]
TOUR = st.permutations(range(len(SPOTS_M)))
NAMES = st.sampled_from(["cup", "person", "chair", "laptop", "keyboard", "gadget"])


@pytest.fixture(scope="module")
def sim():
    chair = box("chair", 5.3, 4, [0.45, 0.45, 0.9])
    return simulator(table(), cup(3.5), cup(4), cup(4.5, label="bowl"), chair)


@pytest.fixture(scope="module")
def seen(sim):
    return list(views(sim, SPOTS_M))


def stamped(stream):
    return [replace(view, graph=replace(view.graph, stamp_s=float(s))) for s, view in enumerate(stream)]


def triplets(graph):
    label_of = {node.id: node.label for node in graph.objects}
    related = (r for r in graph.relations if {r.subject, r.object} <= label_of.keys() and r.predicate == "on")
    return Counter((label_of[r.subject], label_of[r.object]) for r in related)


@settings(max_examples=20)
@given(TOUR, st.floats(-5000, 5000), st.floats(-5000, 5000), st.floats(-math.pi, math.pi))
def test_a_rigid_move_of_the_world_moves_the_graph_with_it(seen, tour, x_m, y_m, yaw_rad):
    move, stream = Pose2D(x_m, y_m, yaw_rad).matrix(), stamped(seen[index] for index in tour)
    here = fused(Fusion(), stream)
    there = fused(Fusion(), (replace(view, map_from_camera=move @ view.map_from_camera) for view in stream))
    assert labels(here) == labels(there) == THINGS
    assert triplets(here) == triplets(there) == {("cup", "dining table"): 2, ("bowl", "dining table"): 1}
    for one, other in zip(here.objects, there.objects, strict=True):
        # A box lies along the map's axes, so its middle shifts a little as a thing turns.
        assert math.dist(transform(move, np.array(one.position)), other.position) < 0.25 * max(one.size)
        assert other.confidence == pytest.approx(one.confidence, abs=0.05)


@settings(max_examples=20)
@given(TOUR, st.lists(st.integers(0, len(SPOTS_M) - 1), max_size=20), st.booleans())
def test_repeated_views_make_no_duplicate_even_after_a_restore(seen, tour, repeats, is_restored):
    fusion, stream = Fusion(), stamped(seen[index] for index in [*tour, *repeats])
    before = fused(fusion, stream[: len(tour)])
    if is_restored:
        fusion.restore(before)
    after = fused(fusion, stream[len(tour) :])
    assert labels(after) == THINGS
    assert [node.id for node in after.objects] == [node.id for node in before.objects]


@st.composite
def odd_things(draw):
    count = draw(st.sampled_from([0, 1, 2, 32, 33]))
    spread_m = draw(st.sampled_from([0, 1e-9, 0.05, 0.3, 1e4]))
    depth_m = draw(st.sampled_from([2, 2, 2, 0, -2, 1e6, 3e38, np.inf, np.nan]))
    points_m = np.random.default_rng(count).normal(0, spread_m, (count, 3)) + np.array([0, 0, depth_m])
    scores = draw(
        st.dictionaries(NAMES, st.sampled_from([0.0, 1e-30, 0.5, 1.0, 1.0]), min_size=1, max_size=2)
    )
    corners = st.sampled_from([0.0, 0.0, 100.0, 300.0, -1e6, 3e38])
    return LocalObject(0, scores, draw(st.tuples(*[corners] * 4)), points_m.astype(np.float32))


@st.composite
def odd_views(draw, seen):
    view = draw(st.sampled_from(seen))
    things = draw(st.lists(odd_things(), max_size=3)) * draw(st.integers(1, 2))
    things += [replace(t, scores={draw(NAMES): 0.0}) for t in view.graph.objects[: draw(st.integers(0, 1))]]
    things = [replace(thing, id=id) for id, thing in enumerate([*view.graph.objects, *things])]
    ids = st.integers(0, len(things) - 1)
    relations = draw(st.lists(st.builds(Relation, ids, st.just("on"), ids, st.just(1.0)), max_size=2))
    own_m = view.graph.depth_m
    blanks_m = [np.full_like(own_m, value) for value in (np.nan, np.inf, 0, -1, 1e-30, 3e38)]
    graph = replace(
        view.graph,
        objects=tuple(things),
        relations=tuple(relations),
        depth_m=draw(st.sampled_from([own_m, own_m, None, *blanks_m])),
        stamp_s=draw(st.sampled_from([0.0, 1.0, 2.0, 100.0, 2e9])),
    )
    jump = draw(
        st.sampled_from([np.eye(4), np.eye(4), Pose2D(0.5, 0, 0.1).matrix(), Pose2D(1e5, 0, 3).matrix()])
    )
    return replace(view, graph=graph, map_from_camera=jump @ view.map_from_camera, map_from_odom=jump)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # NumPy's, of the infinities given
@settings(max_examples=40)
@given(st.data())
def test_degenerate_views_leave_a_finite_graph_that_saves_and_loads(sim, seen, tmp_path_factory, data):
    fusion = Fusion(FusionSettings(min_confidence=data.draw(st.sampled_from([0, 0.5]))))
    path = tmp_path_factory.getbasetemp() / "graph.json"
    finds = st.builds(PastFind, NAMES, st.sampled_from([(4.0, 3.8, 0.8), (0.0, 0.0, 0.0)]))
    if data.draw(st.booleans()):
        fusion.set_map(sim.map)
    for step in data.draw(st.lists(odd_views(seen) | odd_views(seen) | finds, min_size=1, max_size=6)):
        if isinstance(step, PastFind):
            fusion.note_find(step, rejected=step in fusion.graph().finds)
        else:
            fused(fusion, [step, replace(step, graph=replace(step.graph, stamp_s=step.graph.stamp_s + 1))])

    graph = fusion.graph()
    json.dumps(node_link(graph), allow_nan=False)
    assert all(0 <= node.confidence <= 1 and min(node.size) >= 0 for node in graph.nodes)
    save_graph(graph, path)
    assert load_graph(path) == graph
    fusion.restore(load_graph(path))
    assert set(THINGS) <= set(labels(fused(fusion, stamped(seen * 3))))


@pytest.mark.parametrize(("score", "depth_m"), [(0.0, 2.0), (1.0, np.nan)])
def test_a_detection_with_no_score_or_no_place_adds_nothing(seen, score, depth_m):
    def spoilt(view):
        [thing, *_] = (thing for thing in view.graph.objects if thing.label == "cup")
        thing = replace(thing, id=0, scores={"gadget": score}, points_m=thing.points_m * (depth_m / 2))
        return replace(view, graph=replace(view.graph, objects=(thing,), depth_m=None))

    fusion = Fusion(FusionSettings(min_confidence=0.2))
    assert labels(fused(fusion, stamped([*seen, *map(spoilt, seen)]))) == THINGS


@pytest.mark.parametrize("part", ["map_from_camera", "map_from_odom"])
def test_a_view_whose_pose_is_not_finite_is_refused_and_changes_nothing(seen, part):
    fusion = Fusion()
    before = fused(fusion, seen[:-1])
    with pytest.raises(InputError, match="pose"):
        fusion.update(replace(seen[-1], **{part: np.full((4, 4), np.nan)}))
    assert fusion.graph() == before
