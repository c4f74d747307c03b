import math
from dataclasses import replace

import numpy as np
import pytest
from box_worlds import box, cup, perfect_look, simulator, table, views

from sgg_ros.fusion import Fusion
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.search import Search, SearchSettings
from sgg_ros.search.environment.elevation_map import ElevationMap
from sgg_ros.search.environment.people import People, PeopleSettings, Person
from sgg_ros.search.environment.place_grid import PlaceGrid
from sgg_ros.simulation.robot import SimulatedRobot

SPOT = [(4, 1)]


def person(x_m=4, y_m=4):
    return box("person", x_m, y_m, [0.4, 0.4, 1.7])


def seen(*things, at=(4, 4), stamp_s=100.0):
    view = next(views(simulator(*things), SPOT, at))
    return replace(view, graph=replace(view.graph, stamp_s=stamp_s))


def places_m(people):
    return [each.centre_m[:2].round().tolist() for each in people.present]


def test_someone_close_who_has_no_depth_is_not_taken_for_no_one():
    people, view = People(), seen(person(4, 3))
    blind = [replace(thing, points_m=np.empty((0, 3))) for thing in view.graph.objects]
    people.update(replace(view, graph=replace(view.graph, objects=tuple(blind))))
    assert people.has_unplaced
    people.update(seen(stamp_s=103))
    assert not people.has_unplaced


def test_someone_who_walks_is_followed_from_the_first_sight_and_leaves_no_trail():
    people = People()
    for x_m in 3, 4, 5:
        people.update(seen(person(x_m), stamp_s=100 + x_m))
        assert places_m(people) == [[x_m, 4]]
    assert people.nearest(np.array([5, 1])).gap_m(np.array([5, 1])) == pytest.approx(2.8, abs=0.05)
    people.update(seen(stamp_s=106))
    assert not people.present


@pytest.mark.parametrize(
    "unseeing",
    [lambda t: seen(at=(4, 0), stamp_s=t), lambda t: seen(box("box", 4, 2, [2, 0.1, 2]), stamp_s=t)],
)
def test_someone_behind_the_robot_or_hidden_is_remembered_for_a_while(unseeing):
    people = People()
    people.update(seen(person()))
    people.update(unseeing(109))
    assert places_m(people) == [[4, 4]]
    people.update(unseeing(111))
    assert not people.present


def test_a_glimpse_of_a_shoulder_does_not_shrink_a_person():
    people, beside_m = People(), np.array([3.0, 3.8])
    people.update(seen(person()))
    people.update(
        seen(box("person", 4.15, 4, [0.1, 0.4, 1.7]), box("box", 3.9, 3, [0.3, 0.1, 2]), stamp_s=101)
    )
    assert people.nearest(beside_m).gap_m(beside_m) == pytest.approx(0.8, abs=0.05)


def test_a_late_frame_of_the_empty_place_removes_no_one():
    people = People()
    people.update(seen(person()))
    people.update(seen(stamp_s=99))
    assert places_m(people) == [[4, 4]]


def test_the_graphs_people_count_unless_they_are_of_another_day_or_seen_to_have_left():
    def node(id, x_m, y_m, seen_s):
        return Node(id, "object", "person", (x_m, y_m, 0.85), (0.4, 0.4, 1.7), 0.9, seen_s)

    people = People()
    graph = SceneGraph("map", (node(1, 1, 1, 98), node(2, 7, 1, 5), node(3, 6, 1, 9000), node(4, 4, 4, 98)))
    people.update(seen(), graph)
    assert places_m(people) == [[1, 1]]


@pytest.mark.parametrize(("height_m", "elevation_m"), [(0.25, 1.0), (0.5, 1.35)])
def test_a_face_in_a_picture_is_no_one(height_m, elevation_m):
    sim = simulator(box("person", 4, 5.9, [0.2, 0.02, height_m], elevation_m=elevation_m))
    people, view = People(), next(views(sim, [(4, 2)], None))
    people.update(view)
    assert ([thing.label for thing in view.graph.objects], people.present) == (["person"], ())


def test_a_passer_by_leaves_no_obstacle_in_the_terrain():
    def filled(*things):
        terrain = ElevationMap(PlaceGrid(simulator().map))
        terrain.update(seen(*things))
        row, column = terrain.places.fine.cell_of(np.array([4, 3.85]))
        return terrain.filled[row - 2 : row + 3, column - 2 : column + 3].any()

    assert filled(box("box", 4, 4, [0.4, 0.4, 1.7]))
    assert not filled(person())


def test_the_speed_falls_evenly_and_never_to_the_zero_that_nav2_takes_for_no_limit():
    settings = PeopleSettings(clearance_m=1, caution_m=3, slowest_percent=20)
    assert [settings.speed_percent(d) for d in (0, 1, 2, 3, math.inf)] == [20, 20, 60, 100, 100]
    with pytest.raises(ValueError, match="slowest_percent"):
        PeopleSettings(slowest_percent=0)
    with pytest.raises(ValueError, match="more than clearance_m"):
        PeopleSettings(clearance_m=2, caution_m=1)


def searched(target, clearance_m, planner="graph", start=(4, 1)):
    """The outcome, and how near the robot's rim stopped to the person after its first look."""
    sim, stops_m = simulator(table(), cup(), person(3, 2.8), start=start), []
    sim.pose = replace(sim.pose, yaw_rad=math.pi / 2)

    class Robot(SimulatedRobot):
        def go_to(self, viewpoint):
            stops_m.append(viewpoint.xy_m)
            return super().go_to(viewpoint)

    people = People(PeopleSettings(clearance_m=clearance_m, memory_s=600))
    search = Search(target, sim.map, sim.profile, SearchSettings(planner=planner), people=people)
    result = search.run(Robot(sim, lambda: perfect_look(sim), Fusion()))
    gaps_m = np.linalg.norm((np.abs(np.array(stops_m[1:]) - (3, 2.8)) - 0.2).clip(0), axis=1)
    return result.outcome, gaps_m.min() - sim.profile.radius_m


@pytest.mark.parametrize("planner", ["graph", "coverage"])
def test_the_whole_room_is_searched_from_viewpoints_clear_of_a_person(planner):
    outcome, gap_m = searched("banana", 1.5, planner)
    assert outcome == "not_found"
    assert searched("banana", 0, planner)[1] < 1.1 < gap_m  # only the near side of a person is seen


def test_a_viewpoint_is_given_up_when_someone_steps_up_to_it():
    sim, people, arrivals = simulator(table(6.5, 5), cup(6.5, 4.8)), People(), []

    class Robot(SimulatedRobot):
        def go_to(self, viewpoint):
            if is_taken := not arrivals and math.dist(viewpoint.xy_m, sim.pose.xy_m) > 1:
                people.present = (Person(np.append(viewpoint.xy_m, 2.5), np.full(3, 0.4), sim.time_s),)
                arrivals.append(False)
            yield from super().go_to(viewpoint)
            if is_taken:
                arrivals.append(True)

    search = Search("cup", sim.map, sim.profile, SearchSettings(planner="coverage"), people=people)
    assert search.run(Robot(sim, lambda: perfect_look(sim), Fusion())).outcome == "found"
    assert arrivals == [False]


@pytest.mark.parametrize("target", ["cup", "person"])
def test_a_person_and_a_thing_beside_them_are_found_without_crowding_them(target):
    outcome, gap_m = searched(target, 0.8, start=(3.3, 1.5))
    assert (outcome, gap_m > 0.75) == ("found", True)
