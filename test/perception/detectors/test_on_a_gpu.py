"""What only CUDA can show. The rest of that path is tested on the CPU."""

import pytest
import torch

from sgg_ros.files import DATA
from sgg_ros.perception.detectors.agreement import count_matches
from sgg_ros.perception.detectors.model_card import ModelCard
from sgg_ros.perception.detectors.networks import load_network
from sgg_ros.perception.detectors.torch_detector import TorchDetector
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.sensing.images import read_photo

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="torch finds no GPU")
COLORS = [read_photo(path).color for path in sorted(DATA.glob("calibration/check_*.jpg"))]


def network():
    return load_network(ModelCard.of(PerceptionSettings().model), 640)


def assert_finds_the_same(found, original, colors):
    matched, total = count_matches(TorchDetector(original, "cuda", optimize=False).detect(colors), found)
    assert matched >= 0.95 * total > 10


def test_each_shape_and_batch_is_replayed_with_its_own_pixels():
    detector, colors, found = TorchDetector(network(), "cuda", optimize=True), [], []
    for first, second in zip(COLORS, COLORS[::-1], strict=True):
        for batch in [first, second], [second], [first[60:-60].repeat(2, axis=0).repeat(2, axis=1)]:
            colors += batch
            found += detector.detect(batch)
    assert detector.runtime == "torch fp16 on cuda"
    assert set(detector.recorded) == {(2, 480, 640, 3), (1, 360, 640, 3)}
    assert_finds_the_same(found, network(), colors)


def with_a_huge_variance(stem):
    stem.bn1.running_var.add_(1e-5).mul_(1e8)
    stem.bn1.weight *= 1e4


def with_huge_activations(stem):
    stem.conv1.weight *= 3e4
    stem.bn1.running_mean *= 3e4
    stem.bn1.running_var.add_(1e-5).mul_(900)
    stem.bn1.weight /= 1e3


@pytest.mark.parametrize("rescale", [with_a_huge_variance, with_huge_activations])
def test_a_network_that_overflows_in_fp16_runs_in_fp32(rescale):
    """In fp32, the rescaled network computes what it did before."""
    rescaled = network()
    rescale(rescaled.backbone.model)
    detector = TorchDetector(rescaled, "cuda", optimize=True)
    found = [detector.detect([color])[0] for color in COLORS]
    assert detector.runtime == "torch fp32 on cuda"
    assert_finds_the_same(found, network(), COLORS)
