"""No command overwrites what it reads."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from graph.layered_home import HOME
from saves import SAVES, contents
from tabletops import write_tabletops
from typer.testing import CliRunner

from sgg_ros.cli import app
from sgg_ros.errors import InputError
from sgg_ros.files import DATA
from sgg_ros.graph.graph_file import save_graph
from sgg_ros.perception.relations.checkpoint import Checkpoint
from sgg_ros.sensing.images import write_color

# Each command, and the input to which a link named OUT, or one in a folder of that name, leads.
COMMANDS = [
    ("show g.json --out OUT.html", "OUT.html", "g.json"),
    ("export g.json --out OUT.json", "OUT.json", "g.json"),
    ("detect a.jpg --out OUT", "OUT/a.graph.jpg", "a.jpg"),
    ("world generate --like g.json --out OUT", "OUT", "g.json"),
    ("world import map.yaml --out OUT", "OUT", "map.yaml"),
    ("world import map.yaml --out OUT", "OUT", "map.pgm"),
    ("world export w.yaml --out OUT", "OUT/world.sdf", "w.yaml"),
    ("world export w.yaml --out OUT", "OUT/map.yaml", "w.yaml"),
    ("explore --perception oracle --world w.yaml --out OUT", "OUT", "w.yaml"),
    ("explore --perception oracle --config c.yaml --out OUT", "OUT", "c.yaml"),
    ("explore --perception oracle --config c.yaml --out OUT", "OUT", "rooms.yaml"),
    ("search cup --perception oracle --graph g.json --out OUT", "OUT/result.json", "g.json"),
    ("search cup --perception oracle --world w.yaml --out OUT", "OUT/graph.json", "w.yaml"),
    ("search cup --perception oracle --config c.yaml --out OUT", "OUT/search.png", "rooms.yaml"),
    ("eval search --world w.yaml --out OUT", "OUT/summary.json", "w.yaml"),
    ("train --model oracle --data w.yaml --out OUT", "OUT", "w.yaml"),
    ("train --model freq --data data --out OUT", "OUT", "data/images/train/1.jpg"),
    ("train --model iterative --data data --pretrained g.json --out OUT", "OUT", "g.json"),
]


@pytest.mark.parametrize(("command", "link", "source"), COMMANDS)
def test_an_output_that_leads_to_an_input_is_refused(tmp_path, monkeypatch, command, link, source):
    monkeypatch.chdir(tmp_path)
    save_graph(HOME, "g.json")
    shutil.copy(DATA / "apartment.yaml", "w.yaml")
    SAVES["map"](tmp_path, 0)
    Path("c.yaml").write_text("fusion: {room_names: rooms.yaml}")
    Path("rooms.yaml").write_text("den: [1, 1]")
    for photo in "a.jpg", "data/images/train/1.jpg":
        write_color(np.zeros((32, 32, 3), np.uint8), Path(photo))
    Path(link).parent.mkdir(exist_ok=True)
    Path(link).symlink_to(tmp_path / source)
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"is an input|may be your own|but no run\.json"):
        CliRunner().invoke(app, command.split(), catch_exceptions=False)
    assert contents(tmp_path) == before


def test_train_makes_and_remakes_the_relation_model_that_the_settings_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_tabletops(Path("data"))
    Path("c.yaml").write_text("perception: {relation_model: mine.safetensors}")
    Path("mine.safetensors").write_text("an earlier one")
    command = (
        "train --model motifs --dataset own --data data --epochs 1 --config c.yaml --out mine.safetensors"
    )
    CliRunner().invoke(app, command.split(), catch_exceptions=False)
    assert Checkpoint.read(Path("mine.safetensors")).header.model == "motifs"
