import json
import re
from dataclasses import replace

import pytest
from browser import in_browser
from graph.layered_home import AWKWARD, HOME
from typer.testing import CliRunner

from sgg_ros.cli import app
from sgg_ros.errors import InputError
from sgg_ros.graph.graph_file import save_graph
from sgg_ros.graph.local_graph import Relation
from sgg_ros.graph.query import query
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.views.graph_page import write_graph_page

QUERIES = [
    *("cup", "Mugs", "the sofa", "gray cup", "orange", "orange orange", "banana", "kitchens", "surface"),
    *("red cup on a table in the kitchen", "cups in the living room", "cup near a red cup", "constructor"),
    *("cup near table", "cup above table", "cup behind table", "red and grey cup", "cup sitting on table"),
    *("table under cup", "table above an orange", "cup on surface part of table", "cup in building"),
    *(
        "kitchen door to living room",
        "cup on unicorn",
        "room",
        "things on the table",
        "red thing",
        "cup on",
        *AWKWARD[:3],
    ),
]


def test_show_writes_one_page_in_which_labels_are_only_data(tmp_path):
    save_graph(HOME, tmp_path / "home.json")
    assert CliRunner().invoke(app, ["show", str(tmp_path / "home.json")]).exit_code == 0
    page = (tmp_path / "home.html").read_text("utf-8")
    data, _ = re.findall(r"<script[^>]*>(.*?)</script>", page, re.S)
    assert "<" not in data
    assert set(AWKWARD) <= {node["label"] for node in json.loads(data)["nodes"]}
    assert "default-src 'none'" in page
    assert not re.search(r"https?:|src=|href=", page)


def page_of(graph, folder):
    write_graph_page(graph, "home", folder / "page.html")
    return folder / "page.html"


def answer(text):
    try:
        return [f"{node.label} {node.id} " for node in query(HOME, text)]
    except InputError:
        return []


@pytest.mark.long
def test_the_search_box_answers_as_query_does(tmp_path):
    texts = json.dumps(QUERIES).replace("<", "\\u003c")
    script = f"""return [document.title, {texts}.map((text) => {{
        element("search").value = text;
        element("search").dispatchEvent(new Event("input"));
        for (const row of element("list").children) {{ row.click(); scene.draw(); }}
        if (element("status").textContent.includes("in their name")) return [];
        return [...element("list").children].map((row) => row.firstChild.data);
    }})]"""
    title, answers = in_browser(page_of(HOME, tmp_path), script)
    assert title == "home"
    assert dict(zip(QUERIES, answers, strict=True)) == {text: answer(text) for text in QUERIES}
    assert answer("red cup on a table in the kitchen") == ["cup 5 "]


def test_markup_in_any_field_is_shown_as_typed(tmp_path):
    markup = "</script><img onerror=document.title=1 src=x><b>&amp;$data"
    node = Node(
        2**60 + 1, markup, markup, (0, 0, 0), (1, 1, 1), 1.0, attributes={"color": markup, markup: "a"}
    )
    graph = SceneGraph(markup, (node,), (Relation(node.id, markup, node.id, 1.0),))
    write_graph_page(graph, markup, tmp_path / "page.html")
    script = """element("list").firstChild.click();
        scene.draw();
        const texts = ["title", "list", "layers", "details"].map((id) => element(id).textContent);
        return [document.querySelectorAll("img, b").length, document.title, ...texts]"""
    elements, tab, title, rows, layers, details = in_browser(tmp_path / "page.html", script)
    assert (elements, tab, title, rows) == (0, markup, markup, f"{markup} {node.id} {markup}")
    assert markup in layers
    assert details.splitlines()[-1] == f"{markup} {node.id} {markup} {markup} {node.id}"


@pytest.mark.long
def test_an_empty_graph_is_shown(tmp_path):
    script = 'scene.draw(); return element("status").textContent'
    assert in_browser(page_of(SceneGraph(), tmp_path), script) == "0 of 0 nodes"


@pytest.mark.long
def test_two_thousand_objects_are_drawn_quickly(tmp_path):
    nodes = [replace(HOME.nodes[4 + n % 6], id=n, position=(n % 50, n // 50, 0.5)) for n in range(2000)]
    graph = SceneGraph("map", tuple(nodes), tuple(Relation(n, "next to", n + 1, 1) for n in range(1999)))
    # Reading a pixel makes the browser finish painting.
    script = """return Array.from({length: 21}, () => {
        const start = performance.now();
        scene.draw();
        element("scene").getContext("2d").getImageData(0, 0, 1, 1);
        return performance.now() - start;
    })"""
    times_ms = sorted(in_browser(page_of(graph, tmp_path), script))
    print(f"a frame takes {times_ms[10]:.0f} ms, at best {times_ms[0]:.0f}")
    assert times_ms[0] < 50
