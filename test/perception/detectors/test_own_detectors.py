"""Tiny detectors with random weights: what they find is noise, but it must be their own noise."""

import hashlib
import json
import logging
import time

import huggingface_hub
import numpy as np
import pytest
import torch
import transformers
from damage import swapped, truncated, zeroed
from safetensors.torch import save_file
from tabletops import write_tabletops
from torchvision.models.detection import fasterrcnn_mobilenet_v3_large_fpn

from sgg_ros.errors import InputError
from sgg_ros.evaluation.relations import Benchmark
from sgg_ros.files import DATA
from sgg_ros.graph.local_graph import LocalObject
from sgg_ros.graph.vocabulary import Vocabulary
from sgg_ros.perception import Perception
from sgg_ros.perception.detectors import openvino_cache, openvino_export
from sgg_ros.perception.detectors.model_card import ModelCard
from sgg_ros.perception.detectors.networks import load_network
from sgg_ros.perception.detectors.openvino_detector import OpenVinoDetector
from sgg_ros.perception.detectors.torch_detector import TorchDetector
from sgg_ros.perception.relations import Relater
from sgg_ros.perception.relations.loading import load_model
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.sensing.images import read_photo
from sgg_ros.training.relations.data_sets import DATA_SETS
from sgg_ros.training.relations.trainer import Recipe, train_relations

LABELS = ["hex nut", "Sofa", "widget"]
PHOTO = read_photo(DATA / "calibration/check_0.jpg")
TINY = {
    "id2label": dict(enumerate(LABELS)),
    "encoder_in_channels": [16, 32, 64],
    "encoder_hidden_dim": 32,
    "encoder_ffn_dim": 32,
    "d_model": 32,
    "decoder_in_channels": [32] * 3,
    "decoder_ffn_dim": 32,
    "decoder_layers": 2,
    "num_queries": 12,
}


def tiny(kind):
    stages = {
        "hidden_sizes": [8, 16, 32, 64],
        "depths": [1] * 4,
        "out_indices": [2, 3, 4],
        "embedding_size": 8,
    }
    if kind == "rt-detr":
        backbone = transformers.RTDetrResNetConfig(**stages)
        return transformers.RTDetrForObjectDetection(
            transformers.RTDetrConfig(backbone_config=backbone, **TINY)
        )
    backbone = transformers.HGNetV2Config(
        stem_channels=[3, 8, 8],
        stage_in_channels=[8, 8, 16, 32],
        stage_mid_channels=[8] * 4,
        stage_out_channels=stages["hidden_sizes"],
        stage_num_blocks=[1] * 4,
        stage_numb_of_layers=[1] * 4,
        **stages,
    )
    return transformers.DFineForObjectDetection(transformers.DFineConfig(backbone_config=backbone, **TINY))


def saved(kind, folder):
    torch.manual_seed(0)
    model = tiny(kind)
    for name, weights in model.named_parameters():
        if weights.dim() > 1:  # the usual start is so small that every query would tie
            torch.nn.init.kaiming_normal_(
                weights, nonlinearity="linear" if "backbone" not in name else "relu"
            )
    processor = transformers.RTDetrImageProcessor(size={"height": 128, "width": 128})
    model.eval().save_pretrained(folder)
    processor.save_pretrained(folder)
    return model, processor


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.mark.parametrize("kind", ["rt-detr", "d-fine"])
def test_a_transformers_folder_gives_what_transformers_does(kind, tmp_path):
    model, processor = saved(kind, tmp_path / "model")
    color = np.ascontiguousarray(PHOTO.color[200:328, 200:328])
    with torch.no_grad():
        output = model(**processor(images=color, return_tensors="pt"))
    expected = processor.post_process_object_detection(output, 0.0, [(1, 1)])[0]

    perception = Perception(PerceptionSettings(model=str(tmp_path / "model"), min_score=0.01, device="cpu"))
    (found,) = perception.detector.detect([color])
    query, label = np.unravel_index(found[:, 4:].argmax(), found[:, 4:].shape)
    assert perception.detector.runtime.startswith("OpenVINO")
    assert label == expected["labels"][0]
    assert found[query, 4 + label] == pytest.approx(float(expected["scores"][0]), abs=0.02)
    assert found[query, :4] == pytest.approx(expected["boxes"][0].numpy(), abs=0.02)
    assert {thing.label for thing in perception.perceive(PHOTO).objects} <= set(LABELS)
    assert Vocabulary(perception.labels).resolve("a couch") == "Sofa"


@pytest.mark.parametrize("kind", ["rt-detr", "d-fine"])
def test_a_stream_on_torch_gives_the_same_once_its_network_is_recorded(kind, tmp_path):
    """These write their sizes into a tensor in place."""
    saved(kind, tmp_path)
    detector = TorchDetector(load_network(ModelCard.of(str(tmp_path)), 128), "cpu", optimize=True)
    first, *_, last = (np.sort(detector.detect([PHOTO.color])[0], axis=0) for _ in range(4))
    assert last == pytest.approx(first, abs=0.01)
    assert detector.recorded or kind == "d-fine"  # which some releases of torch cannot record


def test_a_form_that_disagrees_is_not_used_and_a_damaged_cache_is_made_again(tmp_path, monkeypatch):
    saved("rt-detr", tmp_path / "model")
    settings = PerceptionSettings(model=str(tmp_path / "model"), device="cpu")
    monkeypatch.setattr(openvino_export, "_MIN_DETECTIONS", 10**6)
    with monkeypatch.context() as patch:
        patch.setattr(openvino_export, "_scores_the_same", lambda *_: False)
        assert Perception(settings).detector.runtime == "torch fp32 on cpu"
    (verdict,) = tmp_path.glob("cache/**/verdict.json")
    verdict.write_text("{")
    logging.root.setLevel(logging.WARNING)
    assert Perception(settings).detector.runtime == "OpenVINO fp32"
    assert logging.root.level == logging.WARNING


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """A tiny detector's card, and its export."""
    saved("rt-detr", folder := tmp_path_factory.mktemp("model"))
    network = load_network(card := ModelCard.of(str(folder)), 640)
    return card, openvino_export._export(network, PHOTO.color[:128, :128].copy()), network.canvas


def test_a_prepared_detector_is_made_again_after_any_damage_to_its_files(exported, tmp_path, monkeypatch):
    card, model, canvas = exported
    made = []
    verdict = openvino_cache.ExportRecord(precision="fp32", canvas=canvas)
    monkeypatch.setattr(openvino_export, "prepare", lambda *_: made.append(1) or (model, verdict))
    (expected,), _ = (openvino_cache.prepared_detector(card, px).detect([PHOTO.color]) for px in (640, 320))
    cases = [
        (zeroed, "model.bin"),
        (truncated, "model.bin"),
        (zeroed, "model.xml"),
        (swapped, "verdict.json"),
    ]
    for count, (damage, name) in enumerate(cases, 3):
        damage(*tmp_path.glob(f"cache/**/{name}"))
        for _ in range(2):
            assert np.array_equal(
                openvino_cache.prepared_detector(card, 640).detect([PHOTO.color])[0], expected
            )
        assert len(made) == count


@pytest.mark.parametrize(
    ("slow", "precision"), [(["fp32"], "int8"), (["int8"], "fp32"), (["int8", "fp32"], None)]
)
def test_a_form_is_kept_only_if_it_is_quicker_on_this_machine(exported, monkeypatch, slow, precision):
    card, model, _ = exported

    def detect(detector, colors):
        time.sleep(0.06 * (detector.runtime.split()[1] in slow))
        return [np.ones((30, 5)) * (0, 0, 1, 1, 1)] * len(colors)

    monkeypatch.setattr(OpenVinoDetector, "detect", detect)
    monkeypatch.setattr(TorchDetector, "runtime", "torch original")
    monkeypatch.setattr(TorchDetector, "detect", lambda *given: time.sleep(0.02) or detect(*given))
    for step in "_export", "_quantize":
        monkeypatch.setattr(openvino_export, step, lambda *_: model)
    assert openvino_export.prepare(card, 640)[1].precision == precision


def test_damaged_weights_in_the_hubs_cache_are_downloaded_again_or_refused(tmp_path, monkeypatch):
    saved("rt-detr", tmp_path / "snapshot")
    whole = (weights := tmp_path / "snapshot/model.safetensors").read_bytes()
    weights.symlink_to(blob := weights.rename(tmp_path / hashlib.sha256(whole).hexdigest()))
    zeroed(blob)
    card = ModelCard.of(str(weights.parent))
    with pytest.raises(InputError, match=r"model\.safetensors: it is damaged"):
        load_network(card, 640)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *_, **__: blob.write_bytes(whole))
    load_network(card, 640)
    assert weights.read_bytes() == whole


def test_a_model_that_could_not_be_exported_is_tried_again_only_on_another_torch(tmp_path, monkeypatch):
    saved("rt-detr", tmp_path / "model")
    card, tries = ModelCard.of(str(tmp_path / "model")), []
    monkeypatch.setattr(openvino_export, "_quickest", lambda *_: tries.append(1))
    for torch_version, expected in ("2.5.1", 1), ("2.5.1", 1), ("2.9.0", 2):
        for module in openvino_export, openvino_cache:
            monkeypatch.setattr(module, "version", {"torch": torch_version}.get)
        assert (openvino_cache.prepared_detector(card, 640), len(tries)) == (None, expected)


def test_faster_rcnn_weights_give_what_torchvision_does(tmp_path):
    torch.manual_seed(0)
    model = fasterrcnn_mobilenet_v3_large_fpn(
        weights_backbone=None, num_classes=4, min_size=160, max_size=160
    )
    save_file(model.state_dict(), tmp_path / "own.safetensors", {"labels": json.dumps(LABELS)})
    color = np.ascontiguousarray(PHOTO.color[::4, ::4])
    with torch.no_grad():
        (expected,) = model.eval()([torch.from_numpy(color).permute(2, 0, 1) / 255])

    settings = PerceptionSettings(model=str(tmp_path / "own.safetensors"), input_size_px=160, device="cpu")
    perception = Perception(settings)
    (found,) = perception.detector.detect([color])
    assert perception.labels == tuple(LABELS)
    assert len(found) > 0
    assert found[:, :4] * (160, 120, 160, 120) == pytest.approx(expected["boxes"].numpy(), abs=0.01)
    assert (found[:, 4:].argmax(axis=1) + 1).tolist() == expected["labels"].tolist()

    square = torch.from_numpy(PHOTO.color[None, :160, :160].copy())
    with torch.no_grad():
        own = model.backbone(model.transform(square.permute(0, 3, 1, 2) / 255)[0].tensors)["0"]
    ours = load_network(ModelCard.of(settings.model), 160).feature_maps(square)[0]
    assert (ours - own).abs().max() < 1e-3 * own.abs().max()


@pytest.mark.parametrize(
    ("name", "cause"),
    [("own.pth", "pickle.*save_file"), ("own.safetensors", "not the weights"), (".", "config.json")],
)
def test_a_file_that_is_no_detector_is_refused_by_name(tmp_path, name, cause):
    (tmp_path / "own.safetensors").write_text("text")
    with pytest.raises(InputError, match=cause):
        ModelCard.of(str(tmp_path / name))


def test_region_features_tell_what_boxes_cannot(tmp_path):
    saved("rt-detr", path := tmp_path / "model")
    out, data = tmp_path / "relations.safetensors", write_tabletops(tmp_path / "data", 16, by_color=True)
    settings = PerceptionSettings(model=str(path), device="cpu", optimize=False, relation_model=str(out))
    recipe = Recipe(model="default", appearance=True, epochs=20, batch_size=8, options={"width": 32})
    train_relations(recipe, DATA_SETS["own"], data, out, settings)

    training, test = (DATA_SETS["own"].read(data, split) for split in ("train", "test"))
    scores = Benchmark(training, test[:2], True, settings).score_model(load_model(settings))
    assert scores["predcls"]["recall"] == scores["sgcls"]["recall"] == 100  # boxes alone give 50
    assert scores["sgdet"]["recall"] == 0  # the detector's boxes are noise
    frame, boxes = read_photo(test[0].path), test[0].boxes.tolist()
    objects = [LocalObject(id, {label: 1.0}, boxes[id]) for id, label in enumerate(test[0].labels)]
    best = Relater(settings).relate(objects, frame.camera, frame.color)[0]
    assert (best.subject, best.predicate, best.object) == (1, "on", 0)
    with pytest.raises(InputError, match="the oracle has none"):
        Relater(settings, has_images=False)
    saved("d-fine", tmp_path / "other")
    with pytest.raises(InputError, match="another detector's features"):
        Relater(settings.model_copy(update={"model": str(tmp_path / "other")}))
