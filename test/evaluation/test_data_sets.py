import hashlib
import json
import socket
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
from typer.testing import CliRunner

from sgg_ros.cli import app
from sgg_ros.errors import InputError
from sgg_ros.evaluation.data_sets import DataSet, data_set, data_sets

BODY = b"a table, and a cup on it\n" * 1000


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    """Serves its `files` by path. It sends only `share` of each, and lists what was `asked` for."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            body = server.files.get(self.path, b"")
            self.send_response(200 if body else 404)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[: int(server.share * len(body))])
            self.connection.shutdown(socket.SHUT_WR)

    monkeypatch.setenv("SGG_ROS_DATA", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.share, server.asked = {"/toy/a.txt": BODY}, 1, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def toy(mirror):
    sha256 = {"a.txt": hashlib.sha256(BODY).hexdigest()}
    return DataSet(credit="", folder="toy", url=f"{mirror.url}/toy", sha256=sha256)


def test_a_file_is_fetched_once_and_again_only_if_it_was_damaged(mirror, toy, tmp_path):
    assert (toy.fetch(), toy.fetch(), mirror.asked) == (["a.txt"], [], ["/toy/a.txt"])
    (tmp_path / "toy/a.txt").write_bytes(BODY[:-1])
    assert toy.fetch() == ["a.txt"]
    assert (tmp_path / "toy/a.txt").read_bytes() == BODY


@pytest.mark.parametrize(
    ("body", "share", "cause"),
    [(BODY + b"!", 1, "SHA-256"), (BODY, 0.5, ""), (b"", 1, "404")],
    ids=["wrong", "cut", "gone"],
)
def test_a_bad_download_leaves_no_file(mirror, toy, tmp_path, body, share, cause):
    mirror.files["/toy/a.txt"], mirror.share = body, share
    with pytest.raises(InputError, match=f"toy/a.txt: .*{cause}"):
        toy.fetch()
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_without_a_data_folder_files_go_to_the_cache(toy, tmp_path, monkeypatch):
    monkeypatch.delenv("SGG_ROS_DATA")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    toy.fetch()
    assert (tmp_path / "sgg_ros/data/toy/a.txt").read_bytes() == BODY


@pytest.mark.parametrize("name", data_sets())
def test_the_command_fetches_the_public_data_from_a_mirror(public_data, mirror, tmp_path, name):
    folder = data_set(name).folder
    mirror.files = {f"/{folder}/{path.name}": path.read_bytes() for path in (public_data / folder).iterdir()}
    done = CliRunner().invoke(app, ["data", "fetch", name, "--from", mirror.url + "/", "--json"])
    assert set(json.loads(done.stdout)["downloaded"]) == {path.name for path in (tmp_path / folder).iterdir()}


@pytest.mark.parametrize(
    ("name", "cause"), [("housekeep", "only pickles"), ("coco", "there are virtualhome")]
)
def test_what_cannot_be_fetched_says_why(name, cause):
    with pytest.raises(InputError, match=cause):
        data_set(name)
