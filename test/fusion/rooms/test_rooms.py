import pytest
from box_worlds import box, cup, fused, simulator, table, views
from tabletops import triplets

from sgg_ros.fusion import Fusion, FusionSettings
from sgg_ros.graph.query import query

ROOMS = [
    {"name": "a", "corners_m": [[0, 0], [8, 0], [8, 6], [0, 6]]},
    {"name": "b", "corners_m": [[8, 0], [12, 0], [12, 6], [8, 6]]},
]


@pytest.fixture
def home():
    things = (
        table(),
        cup(),
        box("refrigerator", 5.6, 5, [0.7, 0.7, 1.8]),
        box("bed", 10.5, 4.5, [1.6, 2, 0.5]),
    )
    return simulator(*things, rooms=ROOMS, doors=[{"position_m": [8, 2]}])


def toured(home, fusion):
    fusion.set_map(home.map)
    return fused(fusion, views(home), views(home, [(9, 1), (10, 1), (11, 1), (11.5, 1.5)], at=(10.5, 4.5)))


def test_rooms_are_named_from_their_contents_and_joined_by_doors(home):
    graph = toured(home, Fusion())
    found = triplets(graph)
    assert found >= {("bed", "in", "bedroom"), ("kitchen", "in", "building"), ("bedroom", "in", "building")}
    assert found & {("kitchen", "door to", "bedroom"), ("bedroom", "door to", "kitchen")}
    assert len(query(graph, "cup on a table in the kitchen")) == 1
    assert not query(graph, "cup in the bedroom")


def test_a_users_name_for_a_room_is_kept_with_the_graph(home, tmp_path):
    (tmp_path / "rooms.yaml").write_text("Anna's room: [10, 2]\n")
    graph = toured(home, Fusion(FusionSettings(room_names=str(tmp_path / "rooms.yaml"))))
    later = Fusion()
    later.restore(graph)
    again = toured(home, later)
    assert [node.label for node in query(again, "bed in anna's room")] == ["bed"]
    assert {room.id for room in again.layer("room")} == {room.id for room in graph.layer("room")}
