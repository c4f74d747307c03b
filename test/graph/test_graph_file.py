import json
import os
from dataclasses import replace
from pathlib import Path

import networkx
import pytest

from sgg_ros.errors import InputError
from sgg_ros.files import MAX_JSON_BYTES
from sgg_ros.graph.graph_file import MAX_EDGES, MAX_NODES, load_graph, save_graph, to_networkx

VERSION_1 = Path(__file__).with_name("graph_v1.json")


def test_a_version_1_file_opens_whole(tmp_path):
    graph = load_graph(VERSION_1)
    assert graph.nodes[0].attributes == {"color": "red"}
    assert graph.points_m[3].tolist() == [[0.95, 2, 0.75], [1.05, 2.05, 0.85]]
    save_graph(graph, tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text()) == json.loads(VERSION_1.read_text())


def test_networkx_reads_the_file():
    graph = networkx.node_link_graph(json.loads(VERSION_1.read_text()), edges="edges")
    assert list(to_networkx(load_graph(VERSION_1)).edges(data=True)) == list(graph.edges(data=True))
    assert list(graph.edges(data="predicate")) == [(3, 7, "in")]


@pytest.mark.parametrize("key", ["edges", "links"])
def test_a_file_that_networkx_saved_is_the_same(tmp_path, key):
    network = networkx.node_link_graph(json.loads(VERSION_1.read_text()), edges="edges")
    (tmp_path / "g.json").write_text(json.dumps(networkx.node_link_data(network, edges=key)))
    assert load_graph(tmp_path / "g.json") == load_graph(VERSION_1)


@pytest.mark.parametrize(
    ("entry", "most"), [('{"id":1,"layer":""},', MAX_NODES), ('{"predicate":1},', MAX_EDGES)]
)
def test_too_large_a_graph_is_refused_before_the_rest_is_parsed(tmp_path, entry, most):
    (tmp_path / "g.json").write_text("[" + entry * (most + 1) + "no longer JSON")
    with pytest.raises(InputError, match=r"g\.json: .* limit of 100,000 nodes or 1,000,000 edges"):
        load_graph(tmp_path / "g.json")


def test_too_large_a_file_is_neither_read_nor_written(tmp_path):
    save_graph(graph := load_graph(VERSION_1), path := tmp_path / "g.json")
    with pytest.raises(InputError, match="limit of 100,000 nodes"):
        save_graph(replace(graph, nodes=graph.nodes * MAX_NODES), path)
    assert load_graph(path) == graph
    os.truncate(path, MAX_JSON_BYTES + 1)
    with pytest.raises(InputError, match="limit of 500 MB"):
        load_graph(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_a_windows_editor_is_the_same(tmp_path, encoding):
    (tmp_path / "g.json").write_text(VERSION_1.read_text(), encoding, newline="\r\n")
    assert load_graph(tmp_path / "g.json") == load_graph(VERSION_1)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format_version": 1', '"format_version": 2', "format_version 2 needs a newer sgg_ros"),
        ('"target": 7', '"target": 8', "node 8"),
        ('"score": 1.0', '"score": NaN', "edges.0.score"),
        ('"id": 7', '"id": 3', "same id"),
        ("[1.0, 2.0, 0.8]", "[NaN, 2.0, 0.8]", "nodes.0.position.0"),
        ("[1.0, 2.0, 0.8]", "[1e308, 2.0, 0.8]", "node 3 has a number beyond"),
        (
            '"layer": "object"',
            '"layer": "objects"',
            "node 3 has the layer 'objects', which is none of building",
        ),
        ('"confidence": 0.9', '"confidence": 90', "node 3 has a confidence outside 0 to 1"),
        ('"size": [', '"size": [-', "node 3 has a negative size"),
        ('"outline": []', '"outline": [[0, 0], [0, 1], [1e300, 0]]', "node 3 has a number beyond"),
        ('"score": 1.0', '"score": -1', "edges.0.score"),
        ('"frame_id"', '"finds": [{"label": "", "position": [0, 0, 0]}], "frame_id"', "a find needs a label"),
        ("0.95, 2.0, 0.75,", "0.95,", "points"),
        ('"graph"', '"other"', "not a scene graph"),
        ("]\n}", "", "not JSON"),
    ],
)
def test_a_bad_file_names_its_cause(tmp_path, old, new, cause):
    (tmp_path / "g.json").write_text(VERSION_1.read_text().replace(old, new))
    with pytest.raises(InputError, match=f"g.json: .*{cause}"):
        load_graph(tmp_path / "g.json")


@pytest.mark.parametrize(("change", "cause"), [({"layer": "room"}, "only objects"), ({"id": 2**63}, "an id")])
def test_a_departed_node_is_checked_too(tmp_path, change, cause):
    graph = load_graph(VERSION_1)
    departed = replace(graph.nodes[0], **{"id": 99} | change)
    save_graph(replace(graph, departed=(departed,)), tmp_path / "g.json")
    with pytest.raises(InputError, match=cause):
        load_graph(tmp_path / "g.json")


def test_a_save_that_fails_leaves_the_last_good_file(tmp_path):
    graph = load_graph(VERSION_1)
    save_graph(graph, tmp_path / "g.json")
    with pytest.raises(TypeError):
        save_graph(replace(graph, frame_id=object()), tmp_path / "g.json")
    assert load_graph(tmp_path / "g.json") == graph
    assert [path.name for path in tmp_path.iterdir()] == ["g.json"]
