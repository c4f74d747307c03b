import math
from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial import KDTree

from sgg_ros.sensing.occupancy import FREE, OCCUPIED, UNKNOWN
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.oracle.visible_parts import VisibleParts
from sgg_ros.simulation.simulator import Simulator


def cell(simulator, x_m, y_m):
    return simulator.map.cells[tuple(simulator.map.cell_of(np.array([x_m, y_m])))]


def room_of(simulator, xy_m):
    return next(r.name for r in simulator.world.rooms if r.contains(np.array(xy_m[:2])))


def test_a_frame_is_due_every_half_metre_and_at_the_stop(hall):
    simulator = hall()
    assert [pose.x_m for pose in simulator.drive(Pose2D(2.2, 2))] == pytest.approx([1.5, 2, 2.2])
    assert (simulator.path_m, simulator.time_s, simulator.frame().stamp_s) == pytest.approx((1.2, 2.4, 2.4))


def test_it_turns_the_short_way_then_drives_at_the_profiles_speeds(hall):
    simulator = hall(RobotProfile(speed_m_s=0.25, turn_rad_s=2))
    poses = [(pose.y_m, math.degrees(pose.yaw_rad)) for pose in simulator.drive(Pose2D(1, 1, -math.pi / 2))]
    np.testing.assert_allclose(poses, [(2, -30), (2, -60), (2, -90), (1.5, -90), (1, -90)])
    assert simulator.time_s == pytest.approx(math.pi / 2 / 2 + 1 / 0.25)


def test_a_drive_to_where_it_stands_gives_one_frame_and_takes_no_time(hall):
    simulator = hall()
    assert list(simulator.drive(simulator.pose)) == [Pose2D(1, 2)]
    assert simulator.time_s == 0


def test_it_moves_only_as_far_as_the_drive_is_read_and_a_new_drive_ends_the_old(hall):
    simulator = hall()
    first = simulator.drive(Pose2D(5, 2))
    assert simulator.pose == Pose2D(1, 2)
    assert next(first) == simulator.pose == Pose2D(1.5, 2)
    list(simulator.drive(Pose2D(2, 2)))
    assert list(first) == []
    assert (simulator.pose, simulator.path_m) == (Pose2D(2, 2), pytest.approx(1))


@pytest.mark.parametrize("goal", [(3, 1), (5.8, 0.8), (8, 1.5), (3, 3.6), (50, 50), (math.nan, 1)])
def test_nothing_moves_for_a_goal_in_furniture_behind_walls_or_outside(sample, goal):
    assert sample.drive(Pose2D(*goal)) is None
    assert (sample.pose, sample.time_s) == (sample.world.start.pose, 0)


def test_a_low_robot_passes_under_a_shelf_that_stops_a_tall_one(hall):
    shelf = {"size_m": [0.5, 4, 0.02], "position_m": [3, 2], "elevation_m": 0.8}
    assert hall(things=[shelf]).drive(Pose2D(5, 2)) is None
    assert hall(RobotProfile(camera_height_m=0.25), things=[shelf]).drive(Pose2D(5, 2)) is not None


def test_it_rolls_over_a_rug_but_not_over_a_kerb(hall):
    assert hall(things=[{"size_m": [1, 4, 0.02], "position_m": [3, 2]}]).drive(Pose2D(5, 2)) is not None
    assert hall(things=[{"size_m": [1, 4, 0.06], "position_m": [3, 2]}]).drive(Pose2D(5, 2)) is None


def test_the_map_shows_what_a_low_lidar_would(sample):
    places = {
        "under the table": (5.8, 0.8, FREE),
        "table leg": (5.12, 0.37, OCCUPIED),
        "doorway": (4, 2.2, FREE),
        "wall": (3.95, 0.5, OCCUPIED),
        "side of the crate": (2.7, 1, OCCUPIED),
        "in the crate": (3, 1, UNKNOWN),
        "locked room": (8, 1.5, UNKNOWN),
        "outside": (3, 3.6, UNKNOWN),
    }
    assert [name for name, (x_m, y_m, state) in places.items() if cell(sample, x_m, y_m) != state] == []


def test_seeds_give_repeatable_starts_that_can_be_reached(sample):
    starts = [Simulator(sample.world, sample.profile, seed).pose for seed in [*range(1, 13), 1]]
    assert len(set(starts)) == 12
    assert all(sample.drive(start) is not None for start in starts)


def test_the_robot_never_overlaps_furniture_or_walls(apartment):
    # Checked against points on the triangles themselves, not against the grid that it plans on.
    random = np.random.default_rng(0)
    triangles_m = apartment.scene.mesh.triangles_m
    areas = np.linalg.norm(np.cross(*(triangles_m[:, 1:] - triangles_m[:, :1]).swapaxes(0, 1)), axis=1)
    faces = random.choice(len(areas), 600_000, p=areas / areas.sum())
    points_m = np.einsum("nc,ncx->nx", random.dirichlet([1, 1, 1], len(faces)), triangles_m[faces])
    obstacles = KDTree(points_m[(points_m[:, 2] > 0.03) & (points_m[:, 2] < 1.2), :2])

    route = [apartment.pose]
    for _ in range(60):
        route += apartment.drive(apartment.random_pose(random))
    # Between two frames it may have turned a corner, unless its heading is unchanged.
    straight = [(a, b) for a, b in pairwise(route) if abs(a.yaw_rad - b.yaw_rad) < 1e-9]
    visited_m = np.vstack([[p.xy_m for p in route], *(np.linspace(a.xy_m, b.xy_m, 20) for a, b in straight)])
    assert apartment.path_m > 200
    assert obstacles.query(visited_m)[0].min() >= apartment.profile.radius_m


def test_every_room_of_the_apartment_can_be_reached(apartment):
    random = np.random.default_rng(0)
    rooms = {room_of(apartment, apartment.random_pose(random).xy_m) for _ in range(200)}
    assert rooms == {"kitchen", "living room", "bedroom", "bathroom", "study"}
    assert apartment.world.floor_area_m2 == pytest.approx(10 * 7.5)


def test_the_one_banana_is_life_size_in_the_kitchen_and_hidden_from_the_start(apartment):
    (banana,) = [thing for thing in apartment.truth if thing.label == "banana"]
    assert 0.17 < max(banana.size) < 0.23
    assert room_of(apartment, banana.position) == "kitchen" != room_of(apartment, apartment.pose.xy_m)
    assert not {"scissors", "pizza"} & {thing.label for thing in apartment.truth}
    sightings = VisibleParts(apartment.scene, apartment.profile.camera)
    for yaw_rad in np.linspace(0, math.tau, 12):
        list(apartment.drive(Pose2D(*apartment.pose.xy_m, yaw_rad)))
        assert "banana" not in [sighting.kind for sighting in sightings.at(apartment.map_from_camera)]


def test_every_small_thing_in_the_apartment_has_a_clear_view(apartment):
    random, sightings = np.random.default_rng(0), VisibleParts(apartment.scene, apartment.profile.camera)
    small = {i for i, body in enumerate(apartment.scene.bodies) if body.thing.label and max(body.size) < 0.45}
    assert len(small) >= 13
    for _ in range(300):
        apartment.pose = apartment.random_pose(random)
        seen = sightings.at(apartment.map_from_camera)
        small -= {s.body for s in seen if s.visible > 0.9 and s.points_m[:, 2].max() < 2.5}
    assert small == set()
