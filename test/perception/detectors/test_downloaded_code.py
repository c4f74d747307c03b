"""A model's folder is data: nothing in it runs, and loading it asks nothing of the network."""

import json
import socket

import pytest
import torch
import transformers

from sgg_ros.errors import InputError
from sgg_ros.perception import Perception
from sgg_ros.perception.settings import PerceptionSettings

TINY = {"d_model": 32, "encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 8, "decoder_ffn_dim": 8}
OWN_CODE = {
    "AutoConfig": "own.Config",
    "AutoImageProcessor": "own.Processor",
    "AutoModelForObjectDetection": "own.Model",
}


@pytest.fixture(autouse=True)
def attempts(monkeypatch):
    """Of unpickling, and of reaching a host."""
    made = []

    def refuse(*arguments, **options):
        made.append(arguments)
        raise RuntimeError("not allowed")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(torch, "load", refuse)
    yield
    assert made == []


@pytest.fixture
def folder(tmp_path):
    backbone = transformers.TimmBackboneConfig(backbone="test_resnet", out_indices=[1, 2, 3, 4])
    config = transformers.DetrConfig(backbone_config=backbone, id2label={0: "nut", 1: "bolt"}, **TINY)
    transformers.DetrForObjectDetection(config).save_pretrained(tmp_path)
    transformers.DetrImageProcessor().save_pretrained(tmp_path)
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    yield tmp_path
    assert not (tmp_path / "ran").exists()


def change(path, **keys):
    path.write_text(json.dumps(json.loads(path.read_text()) | keys))


def labels(folder):
    return Perception(PerceptionSettings(model=str(folder), device="cpu", optimize=False)).labels


def test_a_known_kind_of_model_runs_without_the_code_that_it_brings(folder):
    change(folder / "config.json", auto_map=OWN_CODE)
    change(folder / "preprocessor_config.json", auto_map=OWN_CODE)
    assert labels(folder) == ("nut", "bolt")


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"model_type": "own", "auto_map": OWN_CODE}, "custom code"),
        ({"attn_implementation": "someone/kernel"}, "code to download"),
        ({"backbone_config": {"_attn_implementation_internal": "flash_attention_2"}}, "code to download"),
        ({"transformers_weights": "adapter_model.bin"}, "adapter_model.bin is a pickle"),
    ],
)
def test_a_model_that_needs_its_own_code_is_refused(folder, keys, cause):
    change(folder / "config.json", **keys)
    with pytest.raises(InputError, match=cause):
        labels(folder)


def test_pickled_weights_are_refused_whole_or_as_a_shard(folder):
    torch.save({}, folder / "pytorch_model.bin")
    (folder / "model.safetensors").rename(folder / "aside")
    with pytest.raises(InputError, match=r"no \*\.safetensors"):
        labels(folder)

    (folder / "aside").rename(folder / "first.safetensors")
    shards = {"metadata": {}, "weight_map": {"a": "first.safetensors", "b": "pytorch_model.bin"}}
    (folder / "model.safetensors.index.json").write_text(json.dumps(shards))
    with pytest.raises(InputError, match=r"pytorch_model\.bin is a pickle"):
        labels(folder)


def test_transformers_fetches_no_kernels_of_its_own_accord(folder):
    detector = Perception(PerceptionSettings(model=str(folder), device="cpu", optimize=False)).detector
    assert not detector._network.model.use_kernels


def test_a_detr_that_transformers_4_saved_loads_offline(folder):
    backbone = {"backbone": "test_resnet", "backbone_kwargs": {"in_chans": 3, "out_indices": [1, 2, 3, 4]}}
    change(folder / "config.json", backbone_config=None, use_timm_backbone=True, **backbone)
    assert labels(folder) == ("nut", "bolt")


def test_a_first_run_offline_gives_up_after_one_try_and_sends_no_telemetry(monkeypatch):
    hosts = []

    def no_network(host, *arguments, **options):
        hosts.append(host)
        raise socket.gaierror("no network")

    monkeypatch.setattr(socket, "getaddrinfo", no_network)
    with pytest.raises(InputError, match="nor a model that can be downloaded"):
        labels("someone/never-fetched")
    assert len(hosts) <= 1  # none under HF_HUB_OFFLINE
