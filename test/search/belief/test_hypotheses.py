from dataclasses import replace

import pytest
from box_worlds import box, simulator, views

from sgg_ros.graph.detection_model import DetectionModel
from sgg_ros.search.belief.hypotheses import Hypotheses
from sgg_ros.search.environment.elevation_map import ElevationMap
from sgg_ros.search.environment.place_grid import PlaceGrid
from sgg_ros.sensing.robot_profile import RobotProfile

CAMERA = RobotProfile().camera


@pytest.mark.parametrize(("takes_in_the_floor", "counted"), [(False, 1), (True, 0)])
def test_furniture_whose_box_takes_in_the_floor_before_it_is_no_hypothesis(takes_in_the_floor, counted):
    sim = simulator(box("refrigerator", 4, 5.6, [0.8, 0.6, 1.8]))
    (view,) = views(sim, [(4, 2)])
    (thing,) = view.graph.objects
    if takes_in_the_floor:
        thing = replace(thing, box=(*thing.box[:3], CAMERA.height))
    terrain = ElevationMap(PlaceGrid(sim.map))
    hypotheses = Hypotheses("refrigerator", DetectionModel.of("refrigerator", CAMERA), terrain)
    for each in terrain, hypotheses:
        each.update(replace(view, graph=replace(view.graph, objects=(thing,))))
    assert len(hypotheses.open) == counted
