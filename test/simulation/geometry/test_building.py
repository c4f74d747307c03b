import pytest
import shapely

from sgg_ros.simulation.geometry.building import trapezoids
from sgg_ros.simulation.world import Room


def test_the_floor_of_a_u_shaped_room_is_tiled_exactly():
    room = Room(name="hall", corners_m=[[0, 0], [5, 0], [5, 4], [4, 4], [3, 1], [1, 1], [1, 3], [0, 3]])
    pieces = trapezoids(room)
    assert shapely.is_ccw(shapely.linearrings(pieces)).all()
    assert shapely.area(shapely.polygons(pieces)).sum() == pytest.approx(5 + 2 + 3 * 1.5)
    assert room.contains(pieces.mean(axis=1)).all()
