"""Everything after the detector, on a scene whose geometry is known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sgg_ros.perception import build_local_graph
from sgg_ros.perception.detections import Detections
from sgg_ros.perception.relations import Relater
from sgg_ros.sensing.camera import Camera
from sgg_ros.sensing.frame import Frame

CAMERA = Camera(640, 480, 500, 500, 319.5, 239.5)
LABELS = ("cup", "bowl", "dining table", "person", "horse", "banana")


def scene():
    """A level camera 0.5 m over a table, a wall at 3 m, and a red card that stands on the table at 1.5 m."""
    slope = CAMERA.rays()[..., 1]
    depth_m = np.minimum(0.5 / np.maximum(slope, 1e-6), 3).astype(np.float32)
    color = np.full((480, 640, 3), 200, np.uint8)
    depth_m[366:406, 300:330], color[366:406, 300:330] = 1.5, (200, 20, 20)
    return Frame(1.0, "camera", CAMERA, color, depth_m)


def graph_of(frame, *found):
    scores = np.zeros((len(found), len(LABELS)))
    for row, (label, score, _) in enumerate(found):
        scores[row, LABELS.index(label)] = score
    boxes = np.array([box for _, _, box in found], float).reshape(-1, 4)
    return build_local_graph(frame, Detections(boxes, scores, LABELS), Relater())


def test_a_loose_box_is_lifted_from_the_things_own_pixels():
    # Seven tenths of this box are table.
    (cup,) = graph_of(scene(), ("cup", 0.9, (285, 352, 350, 415))).objects
    assert cup.points_m[:, 2] == pytest.approx(1.5)
    assert cup.centre_m[:2] == pytest.approx((-0.015, 0.435), abs=0.02)
    assert cup.attributes == {"color": "red"}


def test_an_occluder_at_the_side_of_the_box_is_not_the_thing():
    frame = scene()
    frame.depth_m[:, 295:306] = 0.8
    (cup,) = graph_of(frame, ("cup", 0.9, (296, 362, 334, 410))).objects
    assert cup.points_m[:, 2] == pytest.approx(1.5)


def test_a_flat_thing_lies_in_its_background():
    (picture,) = graph_of(scene(), ("bowl", 0.9, (100, 50, 200, 150))).objects
    assert picture.points_m[:, 2] == pytest.approx(3)


def test_a_thing_without_depth_has_no_points():
    frame = scene()
    frame.depth_m[40:160, 90:210] = np.nan
    assert not graph_of(frame, ("bowl", 0.9, (100, 50, 200, 150))).objects[0].has_depth


def test_doubled_boxes_merge_and_neighbours_do_not():
    found = [("cup", 0.7, (302, 368, 334, 410)), ("cup", 0.9, (300, 366, 330, 406))]
    found += [("bowl", 0.6, (300, 366, 331, 406)), ("cup", 0.8, (325, 366, 355, 406))]
    objects = graph_of(scene(), *found).objects
    assert [dict(thing.scores) for thing in objects] == [{"cup": 0.9, "bowl": 0.6}, {"cup": 0.8}]
    assert objects[0].box == (300, 366, 330, 406)


@pytest.mark.parametrize(
    ("subject", "thing", "predicates"),
    [
        (("cup", 0.9, (300, 300, 330, 340)), ("dining table", 0.8, (100, 280, 600, 470)), {"on"}),
        (("banana", 0.9, (300, 300, 350, 320)), ("dining table", 0.8, (100, 280, 600, 470)), {"on"}),
        (("person", 0.9, (280, 60, 380, 300)), ("horse", 0.8, (180, 170, 500, 450)), {"on", "ride"}),
    ],
)
def test_relations_follow_labels_and_layout(subject, thing, predicates):
    (relation,) = graph_of(scene(), subject, thing).relations
    assert (relation.subject, relation.object) == (0, 1)
    assert relation.predicate in predicates


def test_things_far_apart_are_not_on_each_other():
    found = ("cup", 0.9, (10, 10, 40, 50)), ("dining table", 0.8, (400, 380, 600, 470))
    assert "on" not in [relation.predicate for relation in graph_of(scene(), *found).relations]


@given(st.lists(st.tuples(*[st.floats(-0.2, 1.2)] * 4), max_size=6))
def test_any_boxes_give_finite_points_and_a_coarse_depth_grid(boxes):
    output = np.hstack([np.reshape(boxes, (-1, 4)), np.full((len(boxes), 1), 0.9)])
    graph = build_local_graph(scene(), Detections.above(0.5, output, CAMERA, ("cup",)), Relater())
    assert graph.depth_m.shape == (60, 80)
    assert all(np.isfinite(thing.points_m).all() for thing in graph.objects)
