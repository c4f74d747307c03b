from collections import Counter
from dataclasses import replace

from saved_homes import FLAT, saved_graph

from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.research import graph_kernels
from sgg_ros.research.room_graph import RoomGraph, room_graphs

ROOMS = [room for room, _ in room_graphs(saved_graph(FLAT))]


def test_a_surface_is_its_furniture_or_else_a_cabinet():
    assert Counter(graph_kernels.triplets(ROOMS[2])) == dict.fromkeys(
        [
            ("bed", "on", "floor"),
            ("teddy bear", "on", "bed"),
            ("cabinet", "on", "floor"),
            ("book", "on", "cabinet"),
        ],
        1,
    )


def test_a_graph_without_rooms_is_one_room():
    graph = saved_graph(FLAT)
    ((room, _),) = room_graphs(replace(graph, nodes=tuple(n for n in graph.nodes if n.layer != "room")))
    assert len(room.things) == sum(len(each.things) for each in ROOMS) == 17


def test_a_small_bare_surface_is_not_taken_for_the_floor():
    ledge = Node(1, "surface", "surface", (0, 0, 0.5), (0.2, 0.2, 0), 1.0)
    ((_, tops),) = room_graphs(SceneGraph(nodes=(ledge, Node(2, "object", "bed", (2, 0, 0), (2, 2, 1), 1.0))))
    assert tops == {}


def test_a_room_is_given_only_its_own_edges(monkeypatch):
    """Otherwise the time grows with the square of the rooms."""
    graph, given, of = saved_graph(FLAT * 10), [], RoomGraph.of
    monkeypatch.setattr(RoomGraph, "of", lambda labels, edges: given.extend(edges) or of(labels, edges))
    assert [room for room, _ in room_graphs(graph)] == ROOMS * 10
    assert len(given) < len(graph.relations)
