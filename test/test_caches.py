"""Each cache, after each kind of damage, gives what it gave before."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from damage import DAMAGES
from tabletops import write_tabletops

from sgg_ros.cache import read_cached, write_cached
from sgg_ros.simulation import furniture
from sgg_ros.training.relations.appearance import with_features
from sgg_ros.training.relations.data_sets import DATA_SETS

LOOPS = """
from sgg_ros.arrays import compiled

@compiled
def doubled(number):
    return 2 * number

@compiled
def halved(number):
    return number / 2

print(doubled(4.0), halved(4.0), sum(doubled.stats.cache_hits.values()))
"""


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.mark.parametrize("damage", DAMAGES)
def test_damaged_furniture_is_converted_again(tmp_path, damage):
    def triangles():
        furniture._materials.cache_clear()
        return [furniture.load_model(model).triangles_m for model in ("Scopia#cup", "Scopia#bowlWithFruits")]

    before = triangles()
    damage(*tmp_path.glob("cache/**/*.npz"))
    assert all(map(np.array_equal, triangles(), before))


@pytest.mark.parametrize("damage", DAMAGES)
def test_damaged_region_features_are_taken_again(tmp_path, damage):
    class Backbone:
        digest, calls = "any", 0

        def features(self, color, boxes):
            self.calls += 1
            return np.tile(boxes, 256)

    images = DATA_SETS["own"].read(write_tabletops(tmp_path, 4, by_color=True), "train")[:2]
    backbone = Backbone()
    with_features(images, backbone)
    damage(*tmp_path.glob("cache/**/*.npy"))
    for image in with_features(images, backbone) + with_features(images, backbone):
        assert np.array_equal(image.features, np.tile(image.boxes, 256).astype(np.float16))
    assert backbone.calls == 4


def test_damaged_compiled_loops_are_compiled_again_and_then_kept(tmp_path):
    def run():
        variables = {"PYTHONPATH": str(Path(__file__).parents[1]), "NUMBA_CACHE_DIR": str(tmp_path)}
        return subprocess.check_output([sys.executable, script], env=os.environ | variables, text=True)

    (script := tmp_path / "loops.py").write_text(LOOPS)
    assert run() == "8.0 2.0 0\n"
    for damage, files in zip(DAMAGES, ("*.nbi", "*.nbc", "*.nbc"), strict=True):
        damage(*tmp_path.rglob(files))
        assert run() == "8.0 2.0 0\n"
    assert run() == "8.0 2.0 1\n"


def test_a_cache_that_cannot_be_written_stops_nothing(tmp_path):
    (tmp_path / "file").touch()
    write_cached(b"contents", tmp_path / "file/entry")
    assert read_cached(tmp_path / "file/entry") is None
