import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from sgg_ros.perception import Perception
from sgg_ros.perception.detectors import model_card
from sgg_ros.perception.detectors.agreement import count_matches
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.sensing.images import read_photo

QUICK = PerceptionSettings(survey="never")


@pytest.fixture(scope="module")
def photos(public_data):
    return [read_photo(path) for path in sorted(public_data.glob("kitchen/*.color.jpg"))]


@pytest.fixture(scope="module")
def original():
    return Perception(PerceptionSettings(optimize=False, device="cpu", survey="never")).detector


def test_the_quick_path_keeps_the_confident_detections_of_real_frames(photos, original):
    colors = [photo.color for photo in photos[::3]]
    matched, total = count_matches(
        [original.detect([color])[0] for color in colors], Perception(QUICK).detector.detect(colors)
    )
    assert total > 250
    assert matched / total >= 0.97


def test_a_class_without_a_name_is_no_label():
    assert model_card._trained({0: "", 1: "cup"}) == {1: "cup"}


def test_only_trained_classes_are_labels():
    labels = Perception(QUICK).labels
    assert len(labels) == 80
    assert {"N/A", "plate", "window"}.isdisjoint(labels)


def test_a_still_camera_rests_the_detector_until_a_small_thing_changes(photos, monkeypatch):
    perception, batches = Perception(QUICK), []
    detect = perception.detector.detect
    monkeypatch.setattr(
        perception.detector, "detect", lambda colors: batches.extend(colors) or detect(colors)
    )
    frame = photos[0]
    first = perception.perceive(frame)
    noisy = (
        (frame.color + np.random.default_rng(0).normal(0, 4, frame.color.shape)).clip(0, 255).astype(np.uint8)
    )
    again = perception.perceive(replace(frame, color=noisy, stamp_s=1.0))
    assert (len(batches), again.stamp_s) == (1, 1.0)
    assert [thing.box for thing in again.objects] == [thing.box for thing in first.objects]

    noisy[300:308, 400:420] = (230, 210, 40)  # a banana, five metres off
    perception.perceive(replace(frame, color=noisy))
    assert len(batches) == 2


def test_photos_are_each_detected_and_never_wait_for_a_recording(photos, monkeypatch):
    from sgg_ros.perception.detectors import openvino_cache, torch_detector

    monkeypatch.setattr(openvino_cache, "prepared_detector", lambda *_: None)
    monkeypatch.setattr(torch_detector, "CudaGraph", lambda network, _: network)
    settings = PerceptionSettings(input_size_px=160, device="cpu", survey="never")
    for is_stream in True, False:
        perception = Perception(settings, is_stream)
        for photo in photos[:40:10]:
            perception.perceive(photo)
        assert len(perception.detector.recorded) == is_stream
        monkeypatch.setattr(perception.detector, "detect", lambda colors: [np.zeros((1, 84))] * len(colors))
        assert bool(perception.perceive(photo).objects) == is_stream


def test_a_variance_too_large_for_fp16_keeps_a_network_in_fp32():
    from sgg_ros.perception.detectors.networks import load_network
    from sgg_ros.perception.detectors.torch_detector import _fits_in_half

    network = load_network(model_card.ModelCard.of(PerceptionSettings().model), 160)
    assert _fits_in_half(network)
    network.backbone.model.bn1.running_var[0] = 70_000
    assert not _fits_in_half(network)


def test_each_camera_of_a_batch_gets_its_own_graph(photos):
    frames = [replace(photos[0], frame_id="left"), replace(photos[60], frame_id="right")]
    alone = [Perception(QUICK).perceive(frame) for frame in frames]
    perception = Perception(QUICK)
    perception.perceive(frames[0])
    for one, other in zip(alone, perception.perceive_all(frames), strict=True):
        assert (one.frame_id, [o.box for o in one.objects]) == (
            other.frame_id,
            [o.box for o in other.objects],
        )


def test_a_prepared_detector_starts_without_torch_or_any_connection(photos):
    Perception(PerceptionSettings(device="cpu"))
    program = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(9))
from sgg_ros.perception import Perception, PerceptionSettings
print(Perception(PerceptionSettings(device="cpu")).detector.runtime)
print([name for name in ("torch", "openvino_telemetry") if sys.modules.get(name)])
"""
    output = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert output.splitlines() == ["OpenVINO int8", "[]"]


def test_the_gpu_path_replays_the_model_with_nothing_that_a_cuda_graph_forbids(photos, original):
    import torch

    from sgg_ros.perception.detectors.model_card import ModelCard
    from sgg_ros.perception.detectors.networks import load_network
    from sgg_ros.perception.detectors.torch_detector import TorchDetector

    network = load_network(ModelCard.of(PerceptionSettings().model), 160)
    detector, eager = (
        TorchDetector(network, "cpu", optimize=True),
        TorchDetector(network, "cpu", optimize=False),
    )
    for index in range(5):
        colors = [photos[index].color, photos[50 + index].color]
        assert np.allclose(detector.detect(colors), eager.detect(colors), atol=1e-3)
    assert np.allclose(detector.detect(colors[1:]), eager.detect(colors[1:]), atol=1e-3)
    (replay,) = detector.recorded.values()
    operations = " ".join(
        str(node.target) for node in replay.module.graph.nodes if node.op == "call_function"
    )
    assert operations.count("_rectified") == 49  # ResNet-50's convolutions, but for its four shortcuts
    for syncing in "item", "nonzero", "lift_fresh", "_local_scalar", "arange", "assert":
        assert f"aten.{syncing}" not in operations.replace("aten._assert", "aten.assert")

    images = torch.from_numpy(photos[0].color[None, ::4, ::4].copy())
    whole = network(images).numpy()
    matched, total = count_matches(whole, network.half()(images).numpy(), above=0.7)
    assert matched == total > 0
