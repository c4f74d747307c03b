"""Labels and file names reach the terminal as text, never as markup or escape codes."""

import io
import json
import subprocess
import sys
from dataclasses import replace

import pytest
from graph.layered_home import HOME
from typer.testing import CliRunner

from sgg_ros.cli import app
from sgg_ros.graph.graph_file import save_graph
from sgg_ros.progress import console, progress

TYPED = "[/red]:cup:\x1b]0;title\x07\r\x9b2J\u202eé"
SHOWN = "[/red]:cup:\ufffd]0;title\ufffd\ufffd\ufffd2J\ufffdé"


@pytest.fixture
def graph(tmp_path):
    save_graph(replace(HOME, nodes=(replace(HOME.nodes[5], label=TYPED),), relations=()), tmp_path / "g.json")
    return str(tmp_path / "g.json")


@pytest.mark.parametrize("command", [("query", "things"), ("query", "what is there"), ("describe",)])
def test_results_show_a_label_as_text(graph, command):
    shown = CliRunner().invoke(app, [command[0], graph, *command[1:]]).stdout
    assert SHOWN in shown
    assert "\x1b" not in shown


def test_json_holds_the_label_itself(graph):
    document = CliRunner().invoke(app, ["query", graph, "things", "--json"]).stdout
    assert document.rstrip().isprintable()
    assert json.loads(document)[0]["label"] == TYPED


def test_commentary_and_progress_show_it_as_text(monkeypatch):
    monkeypatch.setattr(console(), "_file", screen := io.StringIO())
    monkeypatch.setattr(console(), "_width", 200)
    console().print(TYPED)
    with progress() as bars:
        bars.add_task(TYPED)
        console().print(bars.get_renderable())
    assert screen.getvalue().count(SHOWN) == 2


def test_errors_and_warnings_show_a_files_name_as_text(tmp_path):
    script = "import atexit, logging, sys; from sgg_ros.cli import main\n"
    script += "atexit.register(logging.warning, sys.argv[2]); main()"
    done = subprocess.run(
        [sys.executable, "-c", script, "show", TYPED], capture_output=True, encoding="utf-8"
    )
    assert done.stderr.splitlines() == [f"sgg-ros: {SHOWN}: No such file or directory", f"sgg-ros: {SHOWN}"]
