from dataclasses import replace

import cv2
import numpy as np
import pytest
import shapely
import yaml
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image
from room_scores import score_rooms
from scipy import ndimage

from sgg_ros.fusion.rooms.segmentation import segment_rooms
from sgg_ros.sensing.map_file import read_map
from sgg_ros.sensing.occupancy import FREE, OCCUPIED, UNKNOWN, OccupancyMap
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.homes import generate_home
from sgg_ros.simulation.simulator import Simulator
from sgg_ros.simulation.world import load_world


@pytest.fixture(scope="module")
def world():
    return load_world(None)


@pytest.fixture(scope="module")
def apartment(world):
    return Simulator(world, RobotProfile()).map


def true_rooms(world, occupancy):
    centres_m = occupancy.centre_of(np.moveaxis(np.indices(occupancy.cells.shape), 0, -1))
    inside = [room.contains(centres_m) for room in world.rooms]
    return np.select(inside, range(len(inside)), -1)


def score(world, occupancy, true_cells):
    names = [room.name for room in world.rooms]
    return score_rooms(segment_rooms(occupancy).cells, true_cells, names, occupancy.free)


def room_at(rooms, occupancy, xy_m):
    return rooms.cells[tuple(occupancy.cell_of(np.array(xy_m)))]


def drawn(free_m, blocked_m=()):
    """A map of 30 m by 12 from rectangles of x0, y0, x1, y1."""
    cells = np.full((240, 600), UNKNOWN, np.int8)
    for boxes_m, value in ((free_m, FREE), (blocked_m, OCCUPIED)):
        for x0, y0, x1, y1 in np.rint(np.array(boxes_m) / 0.05).astype(int):
            cells[y0:y1, x0:x1] = value
    return OccupancyMap(cells, 0.05, Pose2D(0, 0))


def test_the_apartment_has_its_five_rooms(world, apartment):
    result = score(world, apartment, true_rooms(world, apartment))
    assert result.found == 5
    assert min(result.ious.values()) > 0.95


def test_each_door_joins_the_rooms_on_its_two_sides(world, apartment):
    rooms = segment_rooms(apartment)
    assert len(rooms.doors) == len(world.doors)
    for true in world.doors:
        door = min(rooms.doors, key=lambda door: np.linalg.norm(door.position_m - true.position_m))
        assert door.position_m == pytest.approx(true.position_m, abs=0.15)
        assert door.width_m == pytest.approx(true.width_m, abs=0.15)
        assert set(door.rooms) == {room_at(rooms, apartment, np.add(true.position_m, d)) for d in (-0.3, 0.3)}


def test_every_thing_lies_in_its_own_room(world, apartment):
    rooms = segment_rooms(apartment)
    positions_m = np.array([thing.position_m for thing in world.things])
    for true in world.rooms:
        room = room_at(rooms, apartment, true.outline_m.mean(axis=0))
        things_m = positions_m[true.contains(positions_m)]
        assert {room_at(rooms, apartment, xy_m) for xy_m in things_m} == {room}
        outline_m = rooms.outlines_m[room].astype(np.float32)
        assert min(cv2.pointPolygonTest(outline_m, xy_m, True) for xy_m in things_m.tolist()) > -0.1
        area_m2 = true.area_m2
        found = shapely.Polygon(rooms.outlines_m[room])
        assert found.exterior.is_ccw
        assert found.area == pytest.approx(area_m2, rel=0.15)


@pytest.mark.parametrize("angle_deg", [10, 30, 45])
def test_walls_may_run_at_any_angle(world, apartment, angle_deg):
    cells, true_cells = (
        ndimage.rotate(grid, angle_deg, order=0, cval=-1)
        for grid in (apartment.cells, true_rooms(world, apartment))
    )
    result = score(world, replace(apartment, cells=cells), true_cells)
    assert (result.found, result.missed) == (5, [])


@pytest.mark.parametrize("step", [2, 3, 4])
def test_a_coarse_map_has_the_same_rooms(world, apartment, step):
    rows, columns = np.array(apartment.cells.shape) // step
    free = apartment.free[: rows * step, : columns * step].reshape(rows, step, columns, step).all(axis=(1, 3))
    coarse = OccupancyMap(np.where(free, FREE, OCCUPIED), 0.05 * step, apartment.origin)
    result = score(world, coarse, true_rooms(world, coarse))
    assert (result.found, result.missed) == (5, [])


@pytest.mark.parametrize("seed", range(3))
def test_speckle_and_rough_walls_change_no_room(world, apartment, seed):
    luck = np.random.default_rng(seed).random(apartment.cells.shape)
    by_wall = ndimage.binary_dilation(apartment.cells == OCCUPIED)
    cells = np.where(luck < np.where(by_wall, 0.4, 0.01), OCCUPIED, apartment.cells)
    result = score(world, replace(apartment, cells=cells), true_rooms(world, apartment))
    assert (result.found, result.missed) == (5, [])


def test_doors_and_outlines_turn_with_the_origin():
    plan = drawn([(1, 1, 4, 4), (4.1, 1, 8, 4), (4, 2, 4.1, 3)])
    rooms = segment_rooms(replace(plan, origin=Pose2D(10, 20, np.pi / 2)))
    assert rooms.doors[0].position_m == pytest.approx([7.5, 24.05], abs=0.1)
    assert np.vstack(rooms.outlines_m).min(axis=0) == pytest.approx([6, 21], abs=0.1)


def test_two_doors_may_join_the_same_rooms():
    rooms = segment_rooms(drawn([(1, 1, 4, 7), (4.1, 1, 8, 7), (4, 2, 4.1, 3), (4, 5, 4.1, 6)]))
    assert [door.rooms for door in rooms.doors] == [(0, 1), (0, 1)]


def test_a_corridor_is_one_room_past_its_doors():
    offices = [(x, y, x + 2.4, y + 3) for x in (1, 3.5, 6, 8.5) for y in (1, 5.5)]
    doors = [(x + 0.3, 4, x + 1.2, 5.5) for x, *_ in offices[::2]]
    rooms = segment_rooms(drawn([(1, 4.1, 10.9, 5.4), *offices, *doors]))
    assert (len(rooms.outlines_m), len(rooms.doors)) == (9, 8)


@pytest.mark.parametrize("angle_deg", [0, 25, 90])
def test_a_long_corridor_runs_on_past_open_bays(angle_deg):
    offices = [(1, 1, 4, 4.9), (2, 4.9, 3, 5), (4.1, 1, 7, 4.9), (5, 4.9, 6, 5)]
    bays = [(8, 6.6, 14, 11), (18, 1, 24, 5)]
    plan = drawn([(1, 5, 29, 6.6), *offices, *bays])
    true_cells = np.full(plan.cells.shape, -1)
    for index, box_m in enumerate([(1, 5, 29, 6.6), *offices[::2], *bays]):
        true_cells[drawn([box_m]).free] = index
    cells, true_cells = (ndimage.rotate(g, angle_deg, order=0, cval=-1) for g in (plan.cells, true_cells))
    rooms = segment_rooms(replace(plan, cells=cells))
    assert min(score_rooms(rooms.cells, true_cells, "abcde", cells == FREE).ious.values()) > 0.85
    assert (len(rooms.outlines_m), len(rooms.doors)) == (5, 4)


def test_a_crack_in_the_wall_does_not_join_a_small_room():
    rooms = segment_rooms(drawn([(1, 1, 3, 3.5), (3.1, 1, 8, 5), (3, 1.3, 3.1, 2.1), (3, 3.1, 3.1, 3.2)]))
    assert (len(rooms.outlines_m), len(rooms.doors)) == (2, 1)


def test_a_row_of_desks_does_not_split_a_hall():
    desks = [(5, y, 5.2, y + 1.2) for y in (2.2, 4.6, 7)]
    assert len(segment_rooms(drawn([(1, 1, 10, 9.4)], desks)).outlines_m) == 1


@pytest.mark.parametrize("furniture_m", [(2.6, 1, 4.2, 3.2), (3, 1.6, 4, 3.4)], ids=["bed", "island"])
def test_furniture_does_not_split_a_room(furniture_m):
    assert len(segment_rooms(drawn([(1, 1, 6, 4)], [furniture_m])).outlines_m) == 1


def test_the_back_of_a_counter_belongs_to_the_room_it_stands_in():
    plan = drawn([(1, 1, 4, 5), (4.1, 1, 8, 5), (4, 3.8, 4.1, 4.7)], [(3.3, 1, 4, 3)])
    rooms = segment_rooms(plan)
    assert room_at(rooms, plan, (3.9, 2)) == room_at(rooms, plan, (2, 2)) != room_at(rooms, plan, (6, 2))


@pytest.mark.parametrize(
    ("shape", "cell", "count"), [((0, 0), FREE, 0), ((80, 90), UNKNOWN, 0), ((80, 90), FREE, 1)]
)
def test_a_blank_map_has_one_room_or_none(shape, cell, count):
    rooms = segment_rooms(OccupancyMap(np.full(shape, cell), 0.05, Pose2D(0, 0)))
    assert (len(rooms.outlines_m), rooms.doors) == (count, [])
    assert (rooms.cells == count - 1).all()


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=30)), st.sampled_from([0.01, 0.2, 0.5, 2]))
def test_any_map_gives_rooms_that_agree_with_their_cells(free, resolution_m):
    rooms = segment_rooms(OccupancyMap(np.where(free, FREE, OCCUPIED), resolution_m, Pose2D(0, 0)))
    indices = set(range(len(rooms.outlines_m)))
    assert set(rooms.cells.ravel()) - {-1} == indices
    assert all(len(outline_m) >= 3 for outline_m in rooms.outlines_m)
    assert all(len(set(door.rooms) & indices) == 2 for door in rooms.doors)


def test_one_found_room_matches_only_one_true_room():
    true_cells = np.array([[0, 0, 1, 1, 2, 2, 2, -1, 2]])
    cells = np.array([[0, 0, 0, 0, -1, 1, 1, 1, 0]])
    result = score_rooms(cells, true_cells, ["a", "b", "c"], np.arange(9)[None] < 8)
    assert sorted(result.ious.values()) == [0, 0.5, 0.5]
    assert result.matched_share == pytest.approx(2 / 3)


@pytest.mark.long
def test_the_rooms_of_generated_homes():
    results = []
    for home in map(generate_home, range(1000, 1030)):
        occupancy = Simulator(home, RobotProfile()).map
        results.append(score(home, occupancy, true_rooms(home, occupancy)))
    rooms, found = sum(len(each.ious) for each in results), sum(each.found for each in results)
    print(f"{rooms} rooms, {found - rooms} extra")
    assert [name for each in results for name in each.missed] == []
    assert found <= 1.05 * rooms


def test_the_named_rooms_of_a_real_office(public_data):
    folder = public_data / "maps/office"
    occupancy = read_map(folder / "3ne.yaml")
    names = yaml.safe_load((folder / "locations.yaml").read_bytes())["locations"]
    indices = np.asarray(Image.open(folder / "locations.pgm"), int)[::-1]
    true_cells = np.where(indices < len(names), indices, -1)
    result = score_rooms(segment_rooms(occupancy).cells, true_cells, names, occupancy.free)
    assert result.matched_share > 0.76
    # The lidar never saw into the first three, and the map has no wall between the last two.
    not_on_the_map = {"l3_402", "l3_404", "l3_412", "l3_426", "l3_428"}
    assert len(set(result.missed) - not_on_the_map) <= 0.15 * (len(names) - len(not_on_the_map))
