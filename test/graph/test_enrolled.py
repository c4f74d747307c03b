import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from typer.testing import CliRunner

from sgg_ros.cli import app
from sgg_ros.errors import InputError
from sgg_ros.graph.appearance import PhotoSet
from sgg_ros.graph.enrolled import enrol, enrolled_as, enrolled_things, mentioned, remove, things_file
from sgg_ros.sensing.photos import pixels_of


@pytest.fixture(autouse=True)
def _own_store(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "not yet there"))


def test_the_first_format_still_opens():
    things_file().parent.mkdir(parents=True)
    shutil.copy(Path(__file__).parent / "things_v1.json", things_file())
    mug, keys = enrolled_things()
    assert (mug.name, mug.kind, keys.name, keys.kind) == ("Anna's mug", "cup", "Schlüssel", "")
    assert pixels_of(mug.photos[0])[0][8, 8] == pytest.approx((200, 30, 30), abs=4)
    assert pixels_of(keys.photos[0])[1].sum() == 64


@pytest.mark.parametrize("name", ["../../etc/x", "<b>Zoë's</b> 鍵", "007", "salt and pepper", "[red]a"])
def test_a_name_is_only_text(name):
    enrol(PhotoSet(name, (b"photo",)))
    assert enrolled_as(name.upper()) == PhotoSet(name, (b"photo",))
    assert remove(name).name == name
    assert enrolled_things() == []


def test_an_accent_is_the_same_however_it_is_encoded():
    enrol(PhotoSet("caf\u00e9 mug", (b"photo",)))
    assert enrolled_as("cafe\u0301 mug").name == "caf\u00e9 mug"


def test_a_name_that_is_there_gains_photos_and_keeps_its_kind():
    enrol(PhotoSet("my mug", (b"1",), "cup"))
    assert enrol(PhotoSet("My  Mug", (b"1", b"2"))) == PhotoSet("My Mug", (b"1", b"2"), "cup")
    with pytest.raises(InputError, match="at most 8 photos"):
        enrol(PhotoSet("my mug", tuple(bytes([n]) for n in range(7))))
    assert enrolled_as("my mug").photos == (b"1", b"2")
    assert enrolled_as("mug") is None


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("Mugs", "already means any"),
        ("the cup", "already means any"),
        ("cup on a table", "already means any"),
        ("?!", "a letter"),
        ("a\udcff", "valid text"),
        ("a" * 201, "longer"),
    ],
    ids=["label", "article", "query", "signs", "bytes", "long"],
)
def test_a_name_that_could_not_be_searched_for_is_refused(name, cause):
    with pytest.raises(InputError, match=cause):
        enrol(PhotoSet(name, (b"photo",)))


def test_commands_at_the_same_time_lose_nothing():
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(enrol, [PhotoSet(f"key {n}", (b"photo",)) for n in range(8)]))
    assert len(enrolled_things()) == 8
    assert [thing.name for thing in mentioned(enrolled_things(), "cup and my key 3")] == ["key 3"]


_ENTRY = {"name": "my mug", "photos": ["cGhvdG8="]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not JSON"),
        (json.dumps({"format_version": 2}), "newer"),
        (json.dumps({"format_version": 1, "things": [_ENTRY, _ENTRY | {"name": "My mug"}]}), "the same name"),
    ],
)
def test_a_store_that_cannot_be_read_is_not_replaced(text, cause):
    things_file().parent.mkdir(parents=True)
    things_file().write_text(text)
    with pytest.raises(InputError, match=cause):
        enrol(PhotoSet("keys", (b"photo",)))
    assert things_file().read_text() == text


@pytest.mark.parametrize(
    "contents",
    [
        "",
        '{"format_version": 1, "things": [{"na',
        '{"format_version": 2}',
        json.dumps({"format_version": 1, "things": [_ENTRY | {"photos": ["cGhv?dG8="]}]}),
    ],
    ids=["empty", "cut short", "newer", "photo"],
)
def test_a_damaged_store_holds_up_only_what_may_be_in_it(contents):
    things_file().parent.mkdir(parents=True)
    things_file().write_text(contents)
    for text in "Bananas", "the TV remote", "a cup on the table in the kitchen", "cup, book and vase", "":
        assert enrolled_things(text) == []
        assert enrolled_as(text) is None
    for text in "my mug", "red cup", "keys", "book and my mug", None:
        with pytest.raises(InputError, match=r"things\.json"):
            enrolled_things(text)
    with pytest.raises(InputError, match=r"things\.json"):
        remove("my mug")
    assert things_file().read_text() == contents


def test_the_commands_take_plain_labels_past_a_damaged_store(tmp_path):
    things_file().parent.mkdir(parents=True)
    things_file().write_text("{")
    (config := tmp_path / "c.yaml").write_text("search: {time_limit_s: 0.001}")
    search = "search", "--perception", "oracle", "--config", str(config), "--out", str(tmp_path), "--json"
    query = "query", str(Path(__file__).with_name("graph_v1.json")), "--json"
    assert json.loads(CliRunner().invoke(app, [*search, "mugs"]).stdout)["target"] == "cup"
    assert json.loads(CliRunner().invoke(app, [*query, "mugs"]).stdout)[0]["id"] == 3
    for command in search, query:
        assert "things.json: not JSON" in str(CliRunner().invoke(app, [*command, "my mug"]).exception)


def test_a_stored_name_that_is_no_longer_given_out_still_gains_photos():
    enrol(PhotoSet("my cutlery", (b"1",)))
    things_file().write_text(things_file().read_text().replace("my cutlery", "fork and knife"))
    assert enrol(PhotoSet("fork and knife", (b"2",))).photos == (b"1", b"2")
