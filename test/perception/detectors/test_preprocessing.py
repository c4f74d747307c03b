"""A detector sees the pixels that its own image processor would give it, and its boxes fit the image."""

import numpy as np
import pytest
import torch
import transformers
from perception.detectors.test_own_detectors import PHOTO, saved

from sgg_ros.perception import Perception
from sgg_ros.perception.detectors.model_card import ModelCard
from sgg_ros.perception.detectors.networks import load_network
from sgg_ros.perception.detectors.torch_detector import TorchDetector
from sgg_ros.perception.settings import PerceptionSettings

WITHIN = {"max_height": 128, "max_width": 128}
PADDED = {"do_pad": True, "pad_size": {"height": 128, "width": 128}}
FORMS = {
    "the guide's": {"size": WITHIN, **PADDED},
    "normalised": {"size": WITHIN, **PADDED, "do_normalize": True},
    "oblong": {"size": {"max_height": 90, "max_width": 120}, **PADDED},
    "fixed": {"size": {"height": 96, "width": 128}},
    "fixed and padded": {"size": {"height": 64, "width": 100}, **PADDED},
    "edges and padded": {"size": {"shortest_edge": 80, "longest_edge": 125}, **PADDED},
    "not padded": {"size": WITHIN, **PADDED, "do_pad": False},
}
SHAPES = (480, 640), (360, 640), (480, 271), (45, 70), (300, 300)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    saved("rt-detr", path := tmp_path_factory.mktemp("model"))
    return path


def annotated(processor, color, box):
    """What the processor makes of an image and an x0, y0, x1, y1 box, for training."""
    thing = {"bbox": [*box[:2], *(box[2:] - box[:2])], "category_id": 0, "area": 1, "iscrowd": 0}
    inputs = processor(images=color, annotations={"image_id": 0, "annotations": [thing]}, return_tensors="pt")
    centre, size = inputs["labels"][0]["boxes"].numpy().reshape(2, 2)
    return inputs["pixel_values"], np.hstack([centre - size / 2, centre + size / 2])


@pytest.mark.parametrize("form", FORMS)
def test_pixels_and_boxes_are_those_that_the_model_was_trained_on(folder, form):
    (processor := transformers.RTDetrImageProcessor(**FORMS[form])).save_pretrained(folder)
    network = load_network(ModelCard.of(str(folder)), 640)
    on_device, canvas = TorchDetector(network, "cpu", optimize=False)._on_canvas, network.canvas
    # Unpadded, RT-DETR runs only on sides that are multiples of 32.
    for height, width in SHAPES[::4] if form == "not padded" else SHAPES:
        color, shares = PHOTO.color[:height, :width].copy(), np.array([0.2, 0.3, 0.7, 0.9])
        expected, box = annotated(processor, color, shares * (width, height, width, height))
        for images in torch.tensor(canvas.draw(color)[None]), on_device(torch.tensor(color[None])):
            assert ((network._pixels(images) - expected) / network.scale).abs().max() < 1.01  # of 255
        assert canvas.unpadded(box[None], height, width)[0] == pytest.approx(shares, abs=1e-5)


@pytest.mark.parametrize("runtime", ["OpenVINO", "torch"])
def test_a_detector_from_the_guide_gives_boxes_in_the_image(tmp_path, monkeypatch, runtime):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    model, _ = saved("rt-detr", tmp_path)
    (processor := transformers.RTDetrImageProcessor(**FORMS["the guide's"])).save_pretrained(tmp_path)
    color = PHOTO.color[200:272, 200:328].copy()
    with torch.no_grad():
        output = model(**processor(images=color, return_tensors="pt"))
    expected = processor.post_process_object_detection(output, 0.0, [(128, 128)])[0]["boxes"][0].numpy()

    settings = PerceptionSettings(model=str(tmp_path), device="cpu", optimize=runtime != "torch")
    (found,) = (detector := Perception(settings).detector).detect([color])
    assert detector.runtime.startswith(runtime)
    assert found[found[:, 4:].max(axis=1).argmax(), :4] * (128, 72, 128, 72) == pytest.approx(expected, abs=2)


def test_an_unpadded_rt_detr_takes_a_camera_of_any_shape(folder):
    transformers.RTDetrImageProcessor(size=WITHIN).save_pretrained(folder)
    detector = TorchDetector(load_network(ModelCard.of(str(folder)), 640), "cpu", optimize=False)
    assert detector.detect([PHOTO.color[:360]])[0].shape == (12, 7)
