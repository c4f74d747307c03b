import json

import numpy as np
import pytest
import torch
from tabletops import write_tabletops
from typer.testing import CliRunner

from sgg_ros.cli import app
from sgg_ros.errors import InputError
from sgg_ros.evaluation.relations import Benchmark, comparison
from sgg_ros.evaluation.relations.baseline import LabelFrequencies
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.training.relations.data_sets import DATA_SETS


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.setattr(comparison, "_TIMED_FRAMES", 2)
    threads, data = torch.get_num_threads(), write_tabletops(tmp_path / "data")
    start = ["eval", "models", "--dataset", "own", "--data", str(data), "--out", str(tmp_path / "out")]
    yield lambda *more: CliRunner().invoke(app, [*start, *more], catch_exceptions=False).stdout
    torch.set_num_threads(threads)


def test_the_table_keeps_its_models_and_refuses_to_replace_others(table, tmp_path, monkeypatch):
    asked = "--models", "freq, iterative+energy", "--epochs", "1"
    rows = json.loads(table(*asked, "--json"))["models"]
    own, path = rows["iterative+energy"], tmp_path / "out/iterative+energy.safetensors"
    assert rows["freq"]["recall"] == 50  # the labels are the same for "on" and for "under"
    assert own["size_mb"] == pytest.approx(path.stat().st_size / 1e6, abs=0.01)
    assert own["steps"]["predicate_detection@100"]["last"] == own["recall"]
    monkeypatch.delattr(comparison, "train_relations")
    assert [cell.strip() for cell in table(*asked).splitlines()[3].split("|")[1:3]] == [
        "iterative+energy",
        f"{own['recall']:.1f}",
    ]
    with pytest.raises(InputError, match="trained in another way"):
        table(*asked[:3], "2")


def test_a_slip_in_the_last_name_is_reported_before_any_training(table, tmp_path):
    with pytest.raises(InputError, match="vctree"):
        table("--models", "imp,vctre")
    assert not (tmp_path / "out").exists()


def test_the_interval_on_a_gain_agrees_with_normal_theory(tmp_path):
    images = DATA_SETS["own"].read(write_tabletops(tmp_path, count=200), "train")
    ons, unders = images[::2], images[1::2]
    benchmark = Benchmark(images, ons[:75] + unders[:25], True, PerceptionSettings())
    first, last = (
        benchmark.examine(LabelFrequencies("freq", seen), ["predcls"])["predcls"] for seen in (unders, ons)
    )
    half = 1.96 * 100 * np.std([1] * 75 + [-1] * 25) / 10
    interval = pytest.approx([50 - half, 50 + half], abs=2)
    assert comparison.gain(first, last, 50) == {"first": 25, "last": 75, "gain": 50, "interval": interval}
