from dataclasses import replace

import pytest
from box_worlds import perfect_look
from small_flat import flat

from sgg_ros.fusion import Fusion
from sgg_ros.graph.detection_model import DetectionModel, evidence_of, from_afar
from sgg_ros.graph.vocabulary import labels_meeting
from sgg_ros.search import RunningSearch, Search, SearchSettings
from sgg_ros.search.exploration import ANYTHING
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.robot import SimulatedRobot

CAMERA = RobotProfile().camera


def test_larger_things_and_longer_lenses_are_seen_from_further():
    wide = RobotProfile(camera_fov_deg=90).camera
    ranges_m = [
        DetectionModel.of(*case).even_m for case in [("cup", wide), ("cup", CAMERA), ("bottle", CAMERA)]
    ]
    assert ranges_m == sorted(set(ranges_m))
    assert DetectionModel.of("book", CAMERA).even_m < DetectionModel.of("bottle", CAMERA).even_m


def test_a_look_counts_only_for_what_was_run_on_it_and_by_that_models_range():
    """A teapot and a bowl are both 0.22 m."""
    sim = flat()

    def after_a_look(target, looked_for):
        robot = SimulatedRobot(sim, lambda: replace(perfect_look(sim), looked_for=looked_for), Fusion())
        search = RunningSearch(Search(target, sim.map, sim.profile, SearchSettings(time_limit_s=1)), robot)
        search.run()
        (belief,) = search.beliefs.unfound
        return belief.detection.even_m, belief.location.strength.any()

    bowl_m, _ = after_a_look("bowl", {"bowl": 27})
    assert after_a_look("teapot", {"teapot": 62}) == (pytest.approx(bowl_m * 27 / 62), True)
    assert after_a_look("teapot", None) == (pytest.approx(bowl_m), True)
    assert not after_a_look("teapot", {"bowl": 27})[1]
    assert after_a_look(ANYTHING, {"bowl": 27}) == (pytest.approx(bowl_m * 0.15 / 0.22), True)


@pytest.mark.parametrize(("score", "evidence"), [(0, 0), (0.5, 0.4), (0.6, 0.65), (1, 3.6)])
def test_a_score_is_worth_more_the_higher_it_is(score, evidence):
    assert evidence_of(score) == pytest.approx(evidence)


def test_two_distant_detections_are_worth_little_more_than_one_and_a_third_never_hurts():
    assert 3.6 < from_afar([3.6, 3.6]) < from_afar([3.6, 0.1, 3.6]) < 4.2


def test_a_need_is_met_in_any_detectors_wording():
    assert labels_meeting("something to sit on", ["sofa", "cup", "chair"]) == ["sofa", "chair"]
    assert labels_meeting("lamp", ["floor lamp", "lamp", "cup"]) == ["floor lamp", "lamp"]
    assert labels_meeting("floor lamp", ["lamp"]) == []
    assert labels_meeting("couch", ["sofa", "couch"]) == ["couch"]
