from dataclasses import replace

import numpy as np
import pytest
from box_worlds import box, simulator, table, views
from hypothesis import given, settings
from hypothesis import strategies as st

from sgg_ros.graph.local_graph import LocalObject
from sgg_ros.search.belief.location import Belief
from sgg_ros.search.environment.elevation_map import Terrain
from sgg_ros.search.environment.place_grid import Places
from sgg_ros.search.pomdp.observation_model import Sensor, miss_chance
from sgg_ros.search.viewpoints.lattice import Viewpoints
from sgg_ros.search.viewpoints.visibility import Viewshed
from sgg_ros.sensing.robot_profile import RobotProfile

CAMERA = RobotProfile().camera


def believer(sim):
    terrain = Terrain(Places(sim.map))
    belief = Belief("cup", terrain, Sensor.of("cup", CAMERA))

    def see(stream):
        for view in stream:
            terrain.update(view)
            belief.update(view)

    return terrain, belief, see


def cell(places, x_m, y_m):
    return places.at(np.array([x_m, y_m]))


def test_a_look_lowers_the_belief_only_where_it_could_see_and_staring_adds_nothing():
    sim = simulator(table(), box(None, 4.55, 3.4, [0.7, 0.1, 1.5]))
    terrain, belief, see = believer(sim)
    see(views(sim, [(4, 2)]))
    once = miss_chance(belief.strength)
    assert once[cell(terrain.places, 3.5, 3.9), 4] < 0.5
    assert once[cell(terrain.places, 4.7, 3.9), 4] == once[cell(terrain.places, 4, 1), 0] == 1
    see(views(sim, [(4, 2)] * 3))
    assert miss_chance(belief.strength) == pytest.approx(once, abs=1e-6)


@settings(max_examples=10)
@given(st.lists(st.tuples(st.floats(0.5, 7.5), st.floats(0.5, 3)), min_size=1, max_size=5))
def test_the_belief_is_a_distribution_however_often_it_is_biased(spots):
    sim = simulator(table())
    terrain, belief, see = believer(sim)
    without_depth = (LocalObject(0, {"cup": 1}, (0, 0, 1, 1)),)
    see(replace(view, graph=replace(view.graph, objects=without_depth)) for view in views(sim, spots))
    first, second = belief.biased_by(terrain.support), belief.biased_by(5 * terrain.support)
    assert first.places.sum() + first.absent == pytest.approx(1)
    assert first.absent >= 0.1
    assert first.places == pytest.approx(second.places)


def test_the_map_alone_suggests_cabinets_and_tables_but_not_walls():
    legs = [box(None, x, y, [0.05, 0.05, 0.7]) for x in (3.5, 4.5) for y in (2.6, 3.4)]
    places = Places(simulator(box(None, 2, 5.6, [1.2, 0.6, 0.8]), *legs).map)
    likely = places.furniture[[cell(places, 2, 5.6), cell(places, 4, 3)]]
    unlikely = places.furniture[[cell(places, 5, 6.1), cell(places, 6, 3)]]
    assert likely.min() > 0.4 > 0.05 > unlikely.max()


def test_depth_finds_a_table_that_the_map_lacks_and_rules_out_a_wardrobe():
    sim = simulator(table(), box(None, 5.5, 5.6, [1, 0.6, 2]))
    terrain, _, see = believer(sim)
    on_table, wardrobe = cell(terrain.places, 4, 3.9), cell(terrain.places, 5.5, 5.35)
    assert terrain.support[on_table, 4] < 0.05 < terrain.support[wardrobe, 1:].sum()
    see(views(sim))
    assert (terrain.support[on_table, 4], terrain.support[wardrobe].sum()) == (1, 0)
    assert terrain.points_m[on_table, 4, 2] == pytest.approx(0.75 + 0.07, abs=0.01)


def test_larger_things_and_longer_lenses_are_seen_from_further():
    wide = RobotProfile(camera_fov_deg=90).camera
    ranges_m = [Sensor.of(*case).even_m for case in [("cup", wide), ("cup", CAMERA), ("bottle", CAMERA)]]
    assert ranges_m == sorted(set(ranges_m))
    assert Sensor.of("book", CAMERA).even_m < Sensor.of("bottle", CAMERA).even_m


@pytest.mark.parametrize(
    ("point_m", "is_seen"),
    [((3, 4, 0.8), True), ((4, 4.3, 0.1), False), ((4, 4.3, 1.1), True), ((3.6, 2.3, 0.05), False)],
)
def test_the_sensor_model_knows_occlusion_and_the_edge_of_the_picture(point_m, is_seen):
    sim = simulator(box(None, 4, 3.7, [0.8, 0.3, 0.9]))
    terrain, _, see = believer(sim)
    see(views(sim))
    viewshed = Viewshed(terrain, Viewpoints(sim.map, terrain.places, sim.profile, sim.pose), sim.profile)
    assert viewshed.seen_from(np.array([4, 2, 1.2]), np.array([point_m])).tolist() == [is_seen]


@pytest.mark.parametrize(("takes_in_the_floor", "counted"), [(False, 1), (True, 0)])
def test_furniture_whose_box_takes_in_the_floor_before_it_is_no_candidate(takes_in_the_floor, counted):
    sim = simulator(box("refrigerator", 4, 5.6, [0.8, 0.6, 1.8]))
    (view,) = views(sim, [(4, 2)])
    (thing,) = view.graph.objects
    if takes_in_the_floor:
        thing = replace(thing, box=(*thing.box[:3], CAMERA.height))
    terrain = Terrain(Places(sim.map))
    belief = Belief("refrigerator", terrain, Sensor.of("refrigerator", CAMERA))
    for each in terrain, belief:
        each.update(replace(view, graph=replace(view.graph, objects=(thing,))))
    assert len(belief.candidates.open) == counted


def test_a_return_to_an_earlier_spot_does_not_count_its_look_again():
    sim = simulator(table())
    _, belief, see = believer(sim)
    see(views(sim, [(3, 2), (5, 2)] * 2))  # by the second time, the terrain has settled
    once = belief.strength.copy()
    see(views(sim, [(3, 2), (5, 2)] * 3))
    assert belief.strength == pytest.approx(once, abs=0.01)
