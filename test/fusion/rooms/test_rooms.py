from dataclasses import replace

import numpy as np
import pytest
from box_worlds import box, cup, fused, simulator, table, views
from tabletops import triplets

from sgg_ros.fusion import Fusion, FusionSettings
from sgg_ros.graph.query import query
from sgg_ros.graph.vocabulary import ROOMS as KINDS
from sgg_ros.pipeline import map_frames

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


def test_images_name_a_room_that_its_contents_do_not_and_the_name_is_kept():
    home, fusion = simulator(rooms=ROOMS, doors=[{"position_m": [8, 2]}]), Fusion()
    fusion.set_map(home.map)
    assert {room.label for room in fusion.graph().layer("room")} == {"room"}
    office = {kind: 0.7 if kind == "office" else 0.05 for kind in KINDS}
    seen = views(home, [(9, 1), (10, 1), (11, 1)], at=(10.5, 4.5))
    graph = fused(fusion, (replace(view, graph=replace(view.graph, room_kinds=office)) for view in seen))
    assert {(room.label, room.position[0] > 8) for room in graph.layer("room")} == {
        ("room", False),
        ("office", True),
    }
    fusion.restore(graph)
    assert {room.label for room in fused(fusion, views(home)).layer("room")} == {"room", "office"}


def test_a_recording_without_a_map_gets_its_rooms_from_depth(home):
    spots = [(2, 2), (6, 2), (2.5, 5), (7, 4), (10, 2), (9, 4)]
    turns = np.exp(1j * np.arange(0, 6.2, 0.7))
    seen = [
        next(views(home, [(x, y)], at=(x + turn.real, y + turn.imag))) for x, y in spots for turn in turns
    ]
    frames = ((view.graph, view.map_from_camera) for view in seen)
    graph = map_frames(frames, lambda graph, _: graph, Fusion(), rooms_from_depth=True)
    sizes_m = {room.label: room.size[:2] for room in graph.layer("room")}
    assert sizes_m == {"kitchen": pytest.approx((8, 6), abs=0.4), "bedroom": pytest.approx((4, 6), abs=0.4)}
