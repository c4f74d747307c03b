import json
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
import trimesh
from graph.layered_home import AWKWARD, HOME
from typer.testing import CliRunner

from sgg_ros.cli import app
from sgg_ros.errors import InputError
from sgg_ros.graph.exports import export_graph
from sgg_ros.graph.graph_file import save_graph
from sgg_ros.graph.scene_graph import SceneGraph


@pytest.fixture
def exported(tmp_path):
    def export(suffix, graph=HOME):
        export_graph(graph, tmp_path / f"my café{suffix}")
        return tmp_path / f"my café{suffix}"

    return export


def test_graphml_holds_every_node_and_edge(exported):
    network = nx.read_graphml(exported(".graphml"), node_type=int)
    assert dict(network.nodes(data="label")) == {node.id: node.label for node in HOME.nodes}
    edges = {(edge.subject, edge.object, edge.predicate) for edge in HOME.relations}
    assert set(network.edges(data="predicate")) == edges
    assert (network.nodes[5]["x"], network.nodes[5]["color"]) == (1.5, "red")
    assert json.loads(network.nodes[1]["outline"])[2] == [4, 4]


def test_a_control_character_leaves_graphml_readable(exported):
    graph = SceneGraph(nodes=(replace(HOME.nodes[5], label="a\0b"),))
    assert nx.read_graphml(exported(".graphml", graph)).nodes["5"]["label"] == "a\ufffdb"


@pytest.mark.parametrize("suffix", [".graphml", ".dot", ".ply", ".json"])
def test_no_export_holds_an_escape_code_or_fails_on_half_a_character(exported, suffix):
    graph = SceneGraph(nodes=(replace(HOME.nodes[5], label="cup\x1b[2J\ud800"),))
    text = exported(suffix, graph).read_bytes().partition(b"end_header")[0]
    assert b"cup" in text
    assert b"\x1b" not in text


@pytest.mark.parametrize("suffix", [".ply", ".json"])
def test_an_id_that_a_format_would_change_is_refused(exported, suffix):
    with pytest.raises(InputError, match=f"cannot hold node {2**60}"):
        exported(suffix, SceneGraph(nodes=(replace(HOME.nodes[5], id=2**60),)))


def test_dot_quotes_labels(exported):
    lines = exported(".dot").read_text("utf-8").splitlines()
    assert r'  11 [label="\"; x \\N &amp;amp; café\\", shape=ellipse];' in lines
    assert '  5 -> 4 [label="on"];' in lines


def test_graphviz_draws_labels_as_typed(exported):
    svg = subprocess.run(["dot", "-Tsvg", exported(".dot")], capture_output=True, check=True).stdout
    texts = {text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text")}
    assert set("\n".join(AWKWARD).splitlines()) <= texts


def test_ply_has_points_boxes_and_labels(exported):
    import open3d as o3d

    path = exported(".ply")
    cloud = o3d.t.io.read_point_cloud(str(path)).point
    cup_m = cloud.positions.numpy()[cloud.node.numpy()[:, 0] == 5]
    np.testing.assert_allclose(cup_m[0], (1.51, 2.01, 0.81))
    np.testing.assert_allclose([cup_m.min(0), cup_m.max(0)], [(1.45, 1.95, 0.75), (1.55, 2.05, 0.85)])
    assert len(trimesh.load(path).vertices) == len(cloud.positions)
    header = path.read_bytes().partition(b"\nend_header\n")[0].decode().splitlines()
    names = [json.loads(line.split(" ", 3)[3]) for line in header if line.startswith("comment node")]
    assert names[-4:] == [f"object: {label}" for label in AWKWARD]


def test_spark_dsg_loads_the_layers_labels_and_edges(exported):
    dsg = pytest.importorskip("spark_dsg")
    graph = dsg.DynamicSceneGraph.load(str(exported(".json")))
    assert {n.id.category_id: n.attributes.name for n in graph.nodes} == {n.id: n.label for n in HOME.nodes}
    assert graph.num_edges() == len(HOME.relations) - 1  # the two ways through the door are one edge
    assert graph.get_layer(dsg.DsgLayers.ROOMS).num_nodes() == 2
    cup, table = dsg.NodeSymbol("O", 5), dsg.NodeSymbol("O", 4)
    node = graph.get_node(cup)
    assert node.get_parent() == dsg.NodeSymbol("R", 1).value
    np.testing.assert_allclose(node.attributes.bounding_box.min, (1.45, 1.95, 0.75), rtol=1e-6)
    assert graph.get_labelspace(2, 0).get_category(node.attributes.semantic_label) == "cup"
    assert graph.get_edge(cup, table).info.metadata.get()["relations"][0]["predicate"] == "on"
    assert dsg.DynamicSceneGraph.load(str(exported(".json", SceneGraph()))).num_nodes() == 0


@pytest.mark.parametrize("suffix", [".graphml", ".DOT", ".PLY", ".json"])
@pytest.mark.parametrize("nodes", [(), HOME.nodes[4:6]])
def test_graphs_of_nothing_or_only_objects_are_valid(exported, suffix, nodes):
    assert exported(suffix, SceneGraph(nodes=nodes)).stat().st_size


def test_an_unknown_extension_lists_the_known(exported):
    with pytest.raises(InputError, match=r"\.graphml, \.dot"):
        exported(".csv")


def test_the_command_exports_but_never_over_its_input(tmp_path):
    graph, out = str(tmp_path / "g.json"), tmp_path / "g.graphml"
    save_graph(HOME, graph)
    assert CliRunner().invoke(app, ["export", graph, "--out", str(out)]).exit_code == 0
    assert len(nx.read_graphml(out)) == len(HOME.nodes)
    assert "is an input" in str(CliRunner().invoke(app, ["export", graph, "--out", graph]).exception)
