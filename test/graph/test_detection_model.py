import pytest
from box_worlds import perfect_look
from small_flat import flat

from sgg_ros.fusion import Fusion
from sgg_ros.graph.detection_model import DetectionModel
from sgg_ros.search import RunningSearch, Search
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


def test_only_a_thing_that_a_new_word_names_needs_a_closer_look():
    """A teapot and a bowl are both 0.22 m, and exploring is for things of unknown size."""
    sim = flat()

    def even_m(target):
        robot = SimulatedRobot(sim, lambda: perfect_look(sim), Fusion())
        (belief,) = RunningSearch(Search(target, sim.map, sim.profile), robot).beliefs.unfound
        return belief.detection.even_m

    assert even_m("teapot") == pytest.approx(even_m("bowl") * 27 / 62)
    assert even_m(ANYTHING) == pytest.approx(even_m("bowl") * 0.15 / 0.22)
