import pytest
from graph.layered_home import HOME

from sgg_ros.errors import InputError
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.nodes.storage.graph_store import GraphStore


def test_an_empty_graph_does_not_replace_a_saved_one(tmp_path):
    store = GraphStore(str(tmp_path))
    store.save(HOME, "home.json")
    with pytest.raises(InputError, match="was kept"):
        store.save(SceneGraph(), "home.json")
    assert len(store.load("home.json").nodes) == len(HOME.nodes)
