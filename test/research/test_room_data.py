import json

import pytest
from saved_homes import FLAT, saved_graph

from sgg_ros.errors import InputError
from sgg_ros.graph.graph_file import save_graph
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.research import graph_kernels
from sgg_ros.research.room_data import rooms_in, saved_homes, scanned_rooms


def test_rescans_are_one_room_and_give_no_label_away(tmp_path):
    shell = {1: "floor", 2: "wall", 3: "wall"}
    relations = [[4, 1, 0, "standing on"], [5, 3, 0, "hanging on"], [4, 5, 0, "same as"]]
    contents = [{4: "sofa", 5: "tv"}, {4: "tv", 5: "sofa"}, {4: "sofa", 5: "tv", 6: "lamp"}]
    parts = [
        {"scan": str(n), "objects": shell | x, "relationships": relations} for n, x in enumerate(contents)
    ]
    (tmp_path / "relationships_validation.json").write_text(json.dumps({"scans": parts}))
    rooms = scanned_rooms(tmp_path)
    assert list(map(len, rooms)) == [2, 1]
    assert set(graph_kernels.triplets(rooms[0][0])) == {
        ("couch", "on", "floor"),
        ("tv", "attached to", "wall"),
    }
    save_graph(saved_graph(FLAT), tmp_path / "home.json")
    assert len(rooms_in(tmp_path)[0]) == 2 + len(FLAT)


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        (SceneGraph(), "no room with anything"),
        (saved_graph([{"bed": ["cup"] * 200}]), "more than 200 objects"),
        (saved_graph([{}] * 501), "more than 500 rooms"),
        (saved_graph([{"x" * 201: []}]), "longer than 200"),
    ],
)
def test_graphs_that_cannot_be_learnt_from_are_refused_by_name(tmp_path, graph, cause):
    save_graph(graph, tmp_path / "home.json")
    with pytest.raises(InputError, match=f"home.json: .*{cause}"):
        saved_homes([tmp_path / "home.json"])
