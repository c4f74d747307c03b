from sgg_ros.search.pomdp.observation_model import DetectionModel
from sgg_ros.sensing.robot_profile import RobotProfile

CAMERA = RobotProfile().camera


def test_larger_things_and_longer_lenses_are_seen_from_further():
    wide = RobotProfile(camera_fov_deg=90).camera
    ranges_m = [
        DetectionModel.of(*case).even_m for case in [("cup", wide), ("cup", CAMERA), ("bottle", CAMERA)]
    ]
    assert ranges_m == sorted(set(ranges_m))
    assert DetectionModel.of("book", CAMERA).even_m < DetectionModel.of("bottle", CAMERA).even_m


def test_a_thing_that_only_a_word_names_needs_a_closer_look():
    """A teapot and a bowl are both 0.22 m."""
    by_word, by_photo, bowl = (
        DetectionModel.of(*case).even_m
        for case in [("teapot", CAMERA), ("teapot", CAMERA, True), ("bowl", CAMERA)]
    )
    assert (by_word < bowl / 2, by_photo) == (True, bowl)
