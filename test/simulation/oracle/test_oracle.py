import math

import numpy as np
import pytest

from sgg_ros.files import read_json
from sgg_ros.graph.local_graph import LocalGraph, LocalObject
from sgg_ros.perception.attributes import colors_at, middle_pixels
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.sensing.poses import Pose2D, transform
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.oracle import Oracle
from sgg_ros.simulation.oracle.detector_errors import DetectorErrors
from sgg_ros.simulation.oracle.visible_parts import VisibleParts
from sgg_ros.training.oracle_rates import fit_oracle, grade, random_views

TV = {"label": "tv", "size_m": [0.05, 0.8, 0.5], "position_m": [3, 2], "elevation_m": 0.7, "color": "red"}


def reports(oracle):
    return [(thing.label, thing.score, thing.box) for thing in oracle.local_graph().objects]


def share_with(label, simulator):
    graphs = [Oracle(simulator, seed).local_graph() for seed in range(100)]
    return np.mean([label in [thing.label for thing in graph.objects] for graph in graphs])


def test_its_points_lie_on_the_thing_and_its_depth_is_the_cameras(hall):
    simulator = hall(things=[TV])
    graph = Oracle(simulator).local_graph()
    tv = next(thing for thing in graph.objects if thing.label == "tv")
    points_m = transform(simulator.map_from_camera, tv.points_m)
    assert len(points_m) == 32
    assert (np.abs(points_m - (3, 2, 0.95)) <= np.array([0.025, 0.4, 0.25]) + 1e-4).all()
    assert np.median(np.abs(graph.depth_m - simulator.frame().depth_m[4::8, 4::8])) < 0.02
    assert [thing.id for thing in graph.objects] == list(range(len(graph.objects)))


@pytest.mark.parametrize(("paint", "name"), [("red", "red"), ("#2040c0", "blue"), ("white", "white")])
def test_it_names_a_things_colour_as_perception_does_in_the_image(hall, paint, name):
    simulator = hall(things=[TV | {"color": paint}])
    tv = next(thing for thing in Oracle(simulator).local_graph().objects if thing.label == "tv")
    assert colors_at(simulator.frame().color, middle_pixels(np.array([tv.box]))) == [name]
    assert tv.attributes == {"color": name}


def test_a_screen_before_half_of_a_thing_hides_half_of_it(hall):
    simulator = hall(things=[TV, {"size_m": [0.02, 1, 2], "position_m": [2.5, 2.5]}])
    tv = VisibleParts(simulator.scene, simulator.profile.camera).at(simulator.map_from_camera)[0]
    assert tv.visible == pytest.approx(0.5, abs=0.12)
    assert tv.box[0] >= 319


def test_it_misses_what_is_far_away_or_hidden(hall):
    cup = {"label": "cup", "size_m": [0.08, 0.08, 0.1], "elevation_m": 0.8, "position_m": [2.2, 2]}
    assert share_with("cup", hall(things=[cup])) > 0.8
    assert share_with("cup", hall(things=[{**cup, "position_m": [5.8, 2]}])) < 0.6
    assert share_with("cup", hall(things=[cup, {"size_m": [0.02, 1, 2], "position_m": [1.8, 2]}])) < 0.05


def test_staring_gains_nothing_but_another_cell_or_seed_does(hall):
    simulator = hall(things=[TV])
    oracle = Oracle(simulator)

    def score_at(x_m, oracle=oracle):
        simulator.pose = Pose2D(x_m, 2.1)
        return next(score for label, score, _ in reports(oracle) if label == "tv")

    assert reports(oracle) == reports(oracle)
    assert score_at(1.1) == score_at(1.4) != score_at(1.6)
    assert score_at(1.1) != score_at(1.1, Oracle(simulator, seed=1))


def test_a_false_box_keeps_its_bearing_while_the_robot_turns(hall):
    simulator = hall()
    oracle = next(oracle for seed in range(200) if reports(oracle := Oracle(simulator, seed)))
    label, score, (x0, _, x1, _) = reports(oracle)[0]
    simulator.pose = Pose2D(1, 2, math.copysign(0.1, 320 - (x0 + x1) / 2))
    (box,) = [box for *what, box in reports(oracle) if what == [label, score]]
    assert 35 < abs(box[0] + box[2] - x0 - x1) / 2 < 70  # 0.1 rad at a focal length of 466 px


def test_a_world_without_things_and_a_small_image_work(hall):
    graph = Oracle(hall(RobotProfile(image_width=160, image_height=90))).local_graph()
    assert graph.depth_m.shape == (45, 80)


def test_fitting_recovers_a_detector_that_sees_only_large_things(hall, tmp_path):
    def perceive(frame):
        rows, columns = np.nonzero((frame.color[..., 0] > 100) & (frame.color[..., 1] < 40))
        objects = ()
        if len(rows) > (110 * frame.camera.width / 640) ** 2:
            objects = (LocalObject(0, {"tv": 0.7}, (columns.min(), rows.min(), columns.max(), rows.max())),)
        return LocalGraph(frame.stamp_s, frame.frame_id, frame.camera, objects, (), None)

    simulator = hall(things=[{**TV, "size_m": [0.5, 0.5, 0.5], "position_m": [4.5, 2]}])
    fit_oracle(simulator.world, perceive, 80, 0, tmp_path / "rates.json")
    errors = DetectorErrors(**read_json(tmp_path / "rates.json"))
    sightings = VisibleParts(simulator.scene, simulator.profile.camera)
    chances = []
    for pose in Pose2D(3.4, 2), Pose2D(0.5, 2):
        simulator.pose = pose
        chances.append(errors.found.of(*sightings.at(simulator.map_from_camera)))
    assert chances[0] > 0.8 > 0.4 > chances[1]
    assert (errors.false_boxes, errors.wrong_labels, set(errors.found_scores[-1])) == ([], {}, {0.7})


def rates(simulator, look, views, seed):
    outcomes, false = [], []
    for sightings in random_views(simulator, views, seed):
        of_things, of_nothing = grade(look().objects, sightings)
        outcomes += of_things
        false += of_nothing

    def found(where):
        return np.mean([bool(o.found) for o in outcomes if o.sighting.labelled and where(o.sighting)])

    return {
        "found, under 30 px": found(lambda s: s.side_px < 30),
        "found, 30 px or more": found(lambda s: s.side_px >= 30),
        "found, mostly hidden": found(lambda s: s.visible < 0.5),
        "mean score": np.mean([o.found.score for o in outcomes if o.found]),
        "wrong labels a view": sum(len(o.mislabels) for o in outcomes) / views,
        "doubles a view": sum(len(o.doubles) for o in outcomes) / views,
        "false boxes a view": len(false) / views,
    }


@pytest.mark.long
def test_it_errs_at_the_real_detectors_rates_on_views_it_was_not_fitted_to(apartment):
    from sgg_ros.perception import Perception

    perception, views, seed = (
        Perception(PerceptionSettings(survey="never")),
        150,
        DetectorErrors.shipped().seed + 1,
    )
    real = rates(apartment, lambda: perception.perceive(apartment.frame()), views, seed)
    oracles = [rates(apartment, Oracle(apartment, luck).local_graph, views, seed) for luck in range(20)]
    for name, rate in real.items():
        # The real detector should pass for one more run of the oracle.
        runs = [oracle[name] for oracle in oracles]
        print(f"{name}: real {rate:.3f}, oracle {np.mean(runs):.3f} ± {np.std(runs):.3f}")
        assert rate == pytest.approx(np.mean(runs), abs=3.5 * np.std(runs)), name


@pytest.mark.long
def test_the_real_detector_finds_the_banana_in_most_clear_views_within_two_metres(apartment):
    from sgg_ros.perception import Perception

    perception, found = Perception(), []
    for sightings in random_views(apartment, 1500, seed=3):
        bananas = [s for s in sightings if s.kind == "banana" and s.visible >= 0.5]
        if bananas and np.linalg.norm(bananas[0].points_m.mean(axis=0)) < 2:
            (outcome,), _ = grade(perception.perceive(apartment.frame()).objects, bananas)
            found.append(outcome.found is not None)
    print(f"{sum(found)} of {len(found)}")
    assert len(found) > 15
    assert np.mean(found) > 0.7
