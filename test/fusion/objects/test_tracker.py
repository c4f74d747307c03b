from dataclasses import replace

import numpy as np
import pytest
from box_worlds import box, cup, fused, labels, simulator, table, views
from hypothesis import given, settings
from hypothesis import strategies as st

from sgg_ros.evaluation.bench.fusion import deep_size
from sgg_ros.fusion import Fusion
from sgg_ros.fusion.objects.label_votes import LabelVotes
from sgg_ros.graph.graph_file import load_graph, save_graph
from sgg_ros.graph.local_graph import NO_POINTS, LocalObject
from sgg_ros.graph.query import query
from sgg_ros.sensing.poses import transform


def edited(stream, edit, **changes):
    for view in stream:
        objects = [replace(thing, id=index) for index, thing in enumerate(edit(view))]
        yield replace(view, graph=replace(view.graph, objects=tuple(objects), **changes))


def test_a_cup_is_where_it_stands_and_keeps_its_id():
    fusion, sim = Fusion(), simulator(table(), cup())
    (first,) = query(fused(fusion, views(sim)), "cup on table")
    (later,) = query(fused(fusion, views(sim, [(3, 5.5), (4, 5.5), (5, 5.5)])), "cup on table")
    assert later.id == first.id
    assert later.position == pytest.approx((4, 3.8, 0.81), abs=0.03)
    assert later.last_seen_s > first.last_seen_s


def test_a_table_seen_in_parts_is_one_table():
    sim = simulator(table(length_m=3))
    graph = fused(Fusion(), views(sim, [(x_m, 2.7) for x_m in (2.6, 5.4, 3.1, 4.9, 3.6, 4.4, 4)], at=None))
    (found,) = graph.objects
    assert found.size[0] > 2.3


@pytest.mark.parametrize(("score", "tables"), [(0.7, 1), (0.97, 2)])
def test_only_firm_boxes_on_its_two_ends_make_two_tables_of_one(score, tables):
    def in_halves(view):
        (whole,) = view.graph.objects
        (x0, y0, x1, y1), x_m = whole.box, whole.points_m[:, 0]
        halves = ((x0, y0, (x0 + x1) / 2, y1), x_m < 0.25), (((x0 + x1) / 2, y0, x1, y1), x_m > -0.25)
        return [LocalObject(0, {"dining table": score}, each, whole.points_m[own]) for each, own in halves]

    stream = views(simulator(table(length_m=2.2)), [(4, y_m) for y_m in (0.5, 1.1, 1.7)] * 3)
    assert len(fused(Fusion(), edited(stream, in_halves)).objects) == tables


def test_four_like_chairs_side_by_side_are_four():
    sim = simulator(*(box("chair", 3.2 + 0.52 * n, 4, [0.45, 0.45, 0.85]) for n in range(4)))
    graph = fused(Fusion(), views(sim), views(sim, [(3, 5.7), (4, 5.7), (5, 5.7)]))
    assert sorted(node.position[0] for node in graph.objects) == pytest.approx(
        [3.2, 3.72, 4.24, 4.76], abs=0.08
    )


def test_labels_are_voted_on():
    def as_bowl(view):
        return [replace(o, scores={"bowl": 0.8}) if o.label == "cup" else o for o in view.graph.objects]

    sim = simulator(table(), cup())
    assert labels(fused(Fusion(), edited(views(sim, [(5, 2)]), as_bowl), views(sim))) == [
        "cup",
        "dining table",
    ]


def test_a_removed_cup_goes_within_three_clear_looks():
    fusion = Fusion()
    fused(fusion, *(views(simulator(table(), cup())) for _ in range(10)))
    assert labels(fused(fusion, views(simulator(table()), [(4, 2)] * 3))) == ["dining table"]


def test_a_hidden_cup_stays():
    fusion = Fusion()
    fused(fusion, views(simulator(table(), cup())))
    screen = box(None, 4, 3.2, [3, 0.1, 2])
    assert "cup" in labels(fused(fusion, *(views(simulator(table(), cup(), screen)) for _ in range(5))))


def test_a_moved_cup_keeps_its_id():
    fusion = Fusion()
    (before,) = query(fused(fusion, views(simulator(table(), cup(3.5)))), "cup")
    fused(fusion, views(simulator(table())))
    (after,) = query(fused(fusion, views(simulator(table(), cup(4.5)))), "cup")
    assert (after.id, after.position[0]) == (before.id, pytest.approx(4.5, abs=0.05))


def test_a_person_leaves_no_trail():
    fusion = Fusion()
    for x_m in np.arange(2.5, 5.6, 0.5):
        graph = fused(fusion, views(simulator(box("person", x_m, 4.5, [0.45, 0.3, 1.7])), [(4, 1)]))
        assert len(graph.objects) <= 1
    assert [node.position[0] for node in graph.objects] == pytest.approx([5.5], abs=0.1)
    assert not fused(fusion, views(simulator(), [(4, 1)] * 7, at=(4, 0))).objects


@pytest.mark.parametrize(
    "mistake",
    [box("dining table", 4, 4, [1.6, 1, 0.01]), box("person", 4, 5.9, [0.15, 0.02, 0.2], elevation_m=1.1)],
    ids=["the floor", "a face in a photo"],
)
def test_size_and_height_reject_a_mistake(mistake):
    seen = list(views(simulator(mistake)))
    assert all(view.graph.objects for view in seen)
    assert not fused(Fusion(), seen).objects


def test_late_frames_of_another_camera_neither_double_nor_remove():
    before = list(views(simulator(table()), camera_name="slow"))
    sim = simulator(table(), cup())
    now, also = list(views(sim)), list(views(sim, [(4, 5.6)], camera_name="slow"))
    assert labels(fused(Fusion(), also, now[::-1], before)) == ["cup", "dining table"]


def test_a_late_frame_does_not_bring_back_what_has_left():
    sim = simulator(table(), cup())
    early, late = list(views(sim)), list(views(sim, [(4, 5.6)], camera_name="slow"))
    assert labels(fused(Fusion(), early, views(simulator(table())), late)) == ["dining table"]


def test_a_camera_without_depth_places_things_with_honest_uncertainty():
    def flat(stream):
        return edited(
            stream, lambda v: [replace(o, points_m=NO_POINTS) for o in v.graph.objects], depth_m=None
        )

    # It is half as large again as a cup usually is, so its size alone puts it too near.
    sim, fusion = simulator(table(label=None), cup() | {"size_m": [0.15, 0.15, 0.2]}), Fusion()
    (staring,) = fused(fusion, flat(views(sim, [(3, 2)] * 12))).objects
    (crossing,) = fused(fusion, flat(views(sim))).objects
    errors_m = [np.linalg.norm(np.subtract(node.position, (4, 3.8, 0.85))) for node in (staring, crossing)]
    assert 0.3 < errors_m[0] < 2 * staring.uncertainty_m
    assert errors_m[1] < min(0.1, 2 * crossing.uncertainty_m)
    assert crossing.uncertainty_m < staring.uncertainty_m / 3


def test_a_saved_graph_resumes_fusion(tmp_path):
    sim, first = simulator(table(), cup(3.5), cup(4.5)), Fusion()
    first.set_map(sim.map)
    saved = fused(first, views(sim))
    save_graph(saved, tmp_path / "g.json")
    second = Fusion()
    second.restore(load_graph(tmp_path / "g.json"))
    assert second.graph() == saved

    unseen = fused(second, views(sim, [(1, 1)], at=(0, 0)))
    assert {(n.id, n.label) for n in unseen.nodes} == {(n.id, n.label) for n in saved.nodes}
    assert {(r.subject, r.predicate, r.object) for r in unseen.relations} == {
        (r.subject, r.predicate, r.object) for r in saved.relations
    }
    resumed = fused(second, views(simulator(table(), cup(3.5))))
    assert [n.id for n in query(resumed, "cup")] == [n.id for n in query(saved, "cup") if n.position[0] < 4]


def test_memory_stays_flat():
    tour, fusion, sizes = list(views(simulator(table(), cup()))), Fusion(), []
    for number in range(1, 4001):
        view = tour[number % len(tour)]
        ghost = LocalObject(
            2, {"vase": 0.6}, (0, 0, 9, 9), view.graph.objects[0].points_m / 8 + (0, -3, number % 50)
        )
        fusion.update(
            replace(view, graph=replace(view.graph, stamp_s=number, objects=(*view.graph.objects, ghost)))
        )
        if number % 2000 == 0:
            sizes.append(deep_size(fusion))
    assert sizes[1] < 1.1 * sizes[0]


@settings(max_examples=15)
@given(st.integers(0, 99))
def test_any_noise_gives_a_well_formed_graph(seed):
    random, fusion, sim = np.random.default_rng(seed), Fusion(), simulator(table(), cup())
    fusion.set_map(sim.map)

    def noise(view):
        names = random.choice(["cup", "person", "chair", "gadget"], 5).tolist()
        clouds_m = random.normal((4, 4, 0.8), 0.3, (5, 1, 3)) + random.normal(
            0, 0.08, (5, random.integers(1, 33), 3)
        )
        local_m = transform(np.linalg.inv(view.map_from_camera), clouds_m)
        things = [
            LocalObject(0, {n: random.random()}, (0, 0, 9, 9), p) for n, p in zip(names, local_m, strict=True)
        ]
        return [*things, LocalObject(0, {"cup": 0.9}, (5, 5, 5, 5))]

    graph = fused(fusion, edited(views(sim, random.uniform(1, 3, (25, 2))), noise))
    ids = [node.id for node in graph.nodes]
    assert len(set(ids)) == len(ids)
    assert all(edge.subject in ids and edge.object in ids for edge in graph.relations)
    assert all(
        np.isfinite(node.position + node.size).all() and 0 <= node.confidence <= 1 for node in graph.nodes
    )


def test_a_pushed_table_is_followed():
    fusion = Fusion()
    fused(fusion, *(views(simulator(table())) for _ in range(10)))
    (found,) = fused(fusion, views(simulator(table(4.8)), [(3.8, 1.5), (4.4, 1.5), (5, 1.5)])).objects
    assert (found.position[0], found.size[0]) == pytest.approx((4.8, 1.6), abs=0.2)


def test_a_thing_swapped_in_place_gets_its_own_label_within_three_looks():
    fusion = Fusion()
    fused(fusion, *(views(simulator(table(), cup())) for _ in range(10)))
    swapped = views(simulator(table(), cup(label="apple")), [(3, 2), (4, 2), (5, 2)])
    assert labels(fused(fusion, swapped)) == ["apple", "dining table"]


@pytest.mark.parametrize(("score", "expected"), [(0.55, []), (0.97, ["cup"])])
def test_staring_does_not_make_a_weak_detection_certain(score, expected):
    def rescored(view):
        return [replace(thing, scores={"cup": score}) for thing in view.graph.objects]

    stream = views(simulator(table(label=None), cup()), [(4, 2)] * 200)
    assert labels(fused(Fusion(), edited(stream, rescored))) == expected


def test_a_late_camera_does_not_remove_a_person():
    sim = simulator(box("person", 4, 4.5, [0.45, 0.3, 1.7]))
    late = list(views(sim, [(1, 1)], at=(0, 0), camera_name="slow"))
    assert labels(fused(Fusion(), views(sim), views(sim), late)) == ["person"]


def test_a_resumed_graph_keeps_users_attributes_and_allows_for_a_restarted_clock():
    empty = list(views(simulator(table())))
    saved, fusion = fused(Fusion(), views(simulator(table(), cup()))), Fusion()
    fusion.restore(replace(saved, nodes=tuple(replace(n, attributes={"owner": "Anna"}) for n in saved.nodes)))
    (found,) = fused(fusion, empty).objects
    assert (found.label, found.attributes["owner"]) == ("dining table", "Anna")


@pytest.mark.parametrize(("part", "whole"), [("vase", "pottedplant"), ("tvmonitor", "Laptop")])
def test_a_part_yields_to_its_whole_in_any_detectors_wording(part, whole):
    votes = LabelVotes(part)
    votes.vote({part: 0.9, whole: 0.7}, None)
    assert votes.label == whole


def test_a_camera_that_only_turns_keeps_what_it_keeps_seeing():
    sim, fusion = simulator(table(), box("book", 4, 3.8, [0.25, 0.18, 0.04], rests_on="table")), Fusion()
    for number, view in enumerate(views(sim, [(4, 2.6)] * 40)):
        weak = [
            replace(thing, scores={thing.label: 0.6 if number < 30 else 0.99}) for thing in view.graph.objects
        ]
        fusion.update(replace(view, graph=replace(view.graph, objects=tuple(weak) * (number % 3 == 0))))
    assert labels(fusion.graph()) == ["book", "dining table"]
