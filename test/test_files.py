import json
import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest
import saves

from sgg_ros.errors import InputError
from sgg_ros.files import check_output, replacing, replacing_together, write_json


def run_saves(*command, names):
    here = Path(__file__).parent
    environment = os.environ | {"PYTHONPATH": f"{here}:{here.parent}"}
    done = subprocess.run([*command, *names], env=environment, stdout=subprocess.PIPE, timeout=300)
    assert json.loads(done.stdout) == dict.fromkeys(names, True)


def test_kill_9_during_a_save_leaves_whole_files_and_the_next_save_tidies_up(tmp_path):
    names = [name for name in saves.SAVES if name != "ply"]  # each child would load Open3D
    run_saves(sys.executable, saves.__file__, "kills", tmp_path, names=names)


@pytest.mark.parametrize("stop", ["os._exit(9)", "raise KeyboardInterrupt"])
@pytest.mark.parametrize("moves", range(6))
def test_a_stop_between_a_reports_moves_mixes_nothing_and_the_next_save_completes_it(tmp_path, stop, moves):
    old, new = {"a": "old", "b": "old", "stale": "old"}, {"a": "new", "b": "new"}
    for name, text in old.items():
        (tmp_path / name).write_text(text)
    script = f"""
from sgg_ros.files import *
counts = iter(range(99))
def stop(event, _):
    if event == "os.rename" and next(counts) == {moves}:
        {stop}
with replacing_together(Path(sys.argv[1]), dropping=["stale"]) as drafts:
    (drafts / "a").write_text("new"), (drafts / "b").write_text("new")
    sys.addaudithook(stop)
"""
    assert subprocess.run([sys.executable, "-c", "import sys" + script, tmp_path]).returncode
    assert len({path.read_text() for path in tmp_path.glob("[!.]*")}) <= 1
    write_json(1, tmp_path / "other")
    after = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert after == (old if moves < 4 else new) | {"other": "1\n"}


def test_a_full_disk_leaves_the_last_good_files(tmp_path):
    mount = 'mount -t tmpfs -o size=2m tmpfs "$0" && exec "$@"'
    on_a_small_disk = "unshare", "--map-root-user", "--mount", "sh", "-c", mount, tmp_path
    if subprocess.run([*on_a_small_disk, "true"]).returncode:
        pytest.skip("this user may not mount a disk; the test of a quota stands in")
    run_saves(*on_a_small_disk, sys.executable, saves.__file__, "full", tmp_path, names=saves.SAVES)


@pytest.mark.parametrize("name", saves.SAVES)
def test_a_quota_that_is_a_byte_too_small_leaves_the_last_good_files(tmp_path, monkeypatch, name):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))  # so that it is put back
    saves.SAVES[name](tmp_path, 1)
    largest = max(map(len, saves.contents(tmp_path).values()))
    saves.SAVES[name](tmp_path, 0)
    old, limits = saves.contents(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (largest - 1, limits[1]))
    try:
        with pytest.raises(InputError, match="cannot write"):
            saves.SAVES[name](tmp_path, 1)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert saves.contents(tmp_path) == old


def test_the_draft_of_a_save_under_way_is_not_cleared(tmp_path):
    save = "from sgg_ros.files import *; write_json(2, Path('b.json'))"
    with replacing(tmp_path / "a.json") as draft:
        draft.write_text("1")
        subprocess.run([sys.executable, "-c", save], cwd=tmp_path, check=True)
    assert saves.contents(tmp_path) == {Path("a.json"): b"1", Path("b.json"): b"2\n"}


@pytest.mark.parametrize("is_one_of_several", [False, True])
@pytest.mark.parametrize("name", ["private.json", "link.json"])
def test_a_save_keeps_the_mode_and_writes_through_a_link(tmp_path, name, is_one_of_several):
    (private := tmp_path / "private.json").touch(0o600)
    (tmp_path / "link.json").symlink_to(private)
    if is_one_of_several:
        with replacing_together(tmp_path) as drafts:
            write_json(1, drafts / name)
    else:
        write_json(1, tmp_path / name)
    assert (private.read_text(), private.stat().st_mode & 0o777) == ("1\n", 0o600)
    assert (tmp_path / "link.json").is_symlink()


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        *(
            (name, "this is an input")
            for name in ("in.json", "soft", "hard", "here/in.json", "new/../in.json")
        ),
        ("here", "not a plain file"),
        ("in.json/out.json", "cannot write in"),
        ("loop", "symbolic links"),
        ("x" * 300, "too long"),
    ],
    ids=lambda text: text[:20],
)
def test_an_output_that_would_do_harm_or_fail_is_refused_beforehand(tmp_path, name, cause):
    (source := tmp_path / "in.json").touch()
    (tmp_path / "hard").hardlink_to(source)
    for link, target in ("soft", source), ("here", tmp_path), ("loop", "loop"):
        (tmp_path / link).symlink_to(target)
    with pytest.raises(InputError, match=cause):
        check_output(tmp_path / name, [None, tmp_path / "soft"])
