import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from typer.main import get_command

from sgg_ros.cli import app
from sgg_ros.errors import InputError
from sgg_ros.evaluation.bench import samples
from sgg_ros.evaluation.bench.clip import read_clip, write_clip
from sgg_ros.evaluation.bench.commands import COMMANDS, Command, commands
from sgg_ros.evaluation.bench.measure import Row, Timing, run_command, time_command
from sgg_ros.evaluation.bench.setup import BenchSetup
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.sensing.camera import Camera
from sgg_ros.sensing.frame import Frame
from sgg_ros.simulation.world import load_world


def test_a_row_holds_medians_percentiles_and_their_ratio():
    ours = Timing.of(np.arange(101) / 1000)
    assert (ours.median_ms, ours.p95_ms) == (50, 95)
    assert Row("case", ours, Timing.of([0.2])).speedup == 4


def test_a_commands_memory_is_its_own_and_its_failure_is_no_timing():
    ballast = np.ones(40_000_000)
    program = "import time; held = b'x' * 100 * 2**20; time.sleep(0.3)"
    assert 100 < time_command([sys.executable, "-c", program], 1).peak_mb < ballast.nbytes / 2**20 / 2
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        time_command([sys.executable, "-c", "1 / 0"], 1)


def test_a_clip_of_another_shape_keeps_its_geometry(tmp_path):
    camera, depth_m = Camera.from_fov(640, 480, 1.2), np.full((480, 640), 2, np.float32)
    depth_m[200, 100] = 1
    frame = Frame(0, "camera", camera, np.zeros((480, 640, 3), np.uint8), depth_m)
    (wide,) = read_clip(write_clip([frame], 1280, 720, tmp_path))
    assert wide.color.shape == (720, 1280, 3)
    assert wide.camera.rays()[wide.depth_m == 1].mean(axis=0) == pytest.approx(
        camera.rays()[200, 100], abs=1e-4
    )


def test_a_commands_cpu_time_takes_in_its_workers_and_leaves_out_waiting():
    worker = "import time\nwhile time.process_time() < 0.3: pass"
    usage = run_command(["sh", "-c", '"$0" -c "$1"; sleep 0.3', sys.executable, worker])
    assert 0.3 <= usage.cpu_s < usage.wall_s


def test_every_command_that_works_offline_is_timed():
    groups = get_command(app).commands
    lines = {f"{name} {each}".strip() for name in groups for each in getattr(groups[name], "commands", [""])}
    untimed = {line for line in lines if not any(command.line.startswith(line) for command in COMMANDS)}
    assert untimed == {"bench", "data fetch", "things list", "things remove"}


def test_only_the_chosen_command_is_timed_at_both_sizes_and_no_frame_is_rendered(tmp_path):
    setup = BenchSetup(PerceptionSettings(), tmp_path, only=("export --out g.dot",))
    usual, tenfold = commands(setup)
    assert (usual.case, tenfold.case) == (
        "export --out g.dot (objects: 1,000)",
        "export --out g.dot (objects: 10,000)",
    )
    assert tenfold.notes["memory_ratio"] == pytest.approx(tenfold.ours.peak_mb / usual.ours.peak_mb, abs=0.1)
    assert "frames" not in vars(setup)
    with pytest.raises(InputError, match="--only exprot"):
        next(commands(replace(setup, only=("exprot",))))


def test_a_command_that_fails_has_its_message_in_place_of_a_time(tmp_path, monkeypatch):
    monkeypatch.setattr("sgg_ros.evaluation.bench.commands.COMMANDS", [Command("show gone.json")])
    (row,) = commands(BenchSetup(PerceptionSettings(), tmp_path))
    assert (row.ours, row.notes) == (None, {"failed": "sgg-ros: gone.json: No such file or directory"})


def test_perception_starts_without_the_libraries_of_the_other_stages():
    program = (
        "import sys, sgg_ros.views.photo, sgg_ros.perception.photo_cache;"
        "from sgg_ros.cli.terminal import perception_settings; perception_settings(None);"
        "print(*{'scipy', 'numba', 'pomdp_py', 'open3d', 'torch'} & set(sys.modules), end='')"
    )
    assert subprocess.check_output([sys.executable, "-c", program]) == b""


@pytest.mark.long
def test_every_timed_command_runs(tmp_path):
    assert [row for row in commands(BenchSetup(PerceptionSettings(), tmp_path)) if row.ours is None] == []


def test_a_sample_world_of_each_timed_size_has_that_many_rooms(tmp_path):
    usual = {command.usual for command in COMMANDS if command.unit.startswith("rooms")}
    for rooms in usual | {10 * size for size in usual}:
        assert len(load_world(samples.world(tmp_path, rooms)).rooms) == rooms
